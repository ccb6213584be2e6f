"""In a real kernel."""

import nbclient
import nbformat
import pytest
from jupyter_client import AsyncKernelManager

from tests.support.commands import ROOT

pytestmark = pytest.mark.full


class Client(nbclient.NotebookClient):
    """It also keeps the outputs that a later one replaces."""

    def __init__(self, notebook):
        super().__init__(notebook, AsyncKernelManager(transport="ipc", ip="kernel"))
        self.owns_km, self.updates = True, []

    def process_message(self, message, cell, index):
        if message["msg_type"] == "update_display_data":
            self.updates.append(message["content"]["data"]["text/plain"])
        return super().process_message(message, cell, index)


def test_tutorial__runs_and_every_cell_shows_something_readable():
    notebook = nbformat.read(ROOT / "examples/tutorial.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    (training,) = (cell for cell in cells if "yatzy_agents.train" in cell.source)
    notebook.cells.append(again := nbformat.v4.new_code_cell(training.source))
    (client := Client(notebook)).execute()
    results = [x.data for cell in cells for x in cell.outputs if x.output_type == "execute_result"]
    assert len(results) == len(cells) - 1
    assert all(each.keys() & {"text/html", "image/png"} for each in results)
    assert max(len(each["text/plain"]) for each in results) < 300
    assert results[-1]["text/html"].startswith("<iframe")
    assert again.outputs[-1].data == training.outputs[-1].data
    assert any("runs/lab/shaped/seed-2" in text and "%" in text for text in client.updates)
    left = [x for cell in cells for x in cell.outputs if x.output_type == "display_data"]
    assert {each.data["text/plain"] for each in left} == {""}  # no bar stays behind


def test_progress__shows_how_many_games_are_played():
    slow = """if True:
        import time, yatzy_agents
        greedy = yatzy_agents.load("greedy")
        class Slow:
            def act(self, rows):
                time.sleep(0.05)
                return greedy.act(rows)
        yatzy_agents.evaluate(Slow(), 256);
    """
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(slow)])
    (client := Client(notebook)).execute()
    assert any("playing" in text and "50%" in text for text in client.updates)


def test_error__shows_the_lines_of_the_cells_and_no_others():
    bot = "import yatzy_agents\nclass Bot:\n    def act(self, rows):\n        return 1 / 0"
    call, whole = "yatzy_agents.evaluate(Bot, 2, 0)", "%env YATZY_TRACEBACK=1"
    cells = list(map(nbformat.v4.new_code_cell, (bot, call, whole, call)))
    (client := Client(nbformat.v4.new_notebook(cells=cells))).allow_errors = True
    short, long = (cell.outputs[-1].traceback for cell in client.execute().cells[1::2])
    assert short[:-1] == [f"line 1 of its cell: {call}", "line 4 of its cell: return 1 / 0"]
    assert short[-1].startswith("AgentError: agent Bot raised ZeroDivisionError")
    assert "scores.py" in "".join(long)
