"""Results in Python: their text, tables, frames and plots."""

import html
import json
import pickle
import re
import sys
from pathlib import Path

import pandas
import pytest

import yatzy_agents
from tests.support.commands import ROOT, refusal, yatzy, yatzy_json
from yatzy_agents.cluster.sweeps import sweep
from yatzy_env import Position, YatzyError

RUN = ROOT / "tests/released/d90e66a/training/finished"
NAME = "<b>$x$ ماهی"


def records(games=2):
    return yatzy_agents.duel((NAME, "greedy"), "heuristic", 6, recorded_games=games).records


#: A call, and the command that does the same.
CALLS = {
    "evaluate greedy --games 20": lambda: yatzy_agents.evaluate("greedy", 20),
    "evaluate greedy --games 6 --endgame 1": lambda: yatzy_agents.evaluate_endgame("greedy", 1, 6),
    "duel greedy random --games 6": lambda: yatzy_agents.duel("greedy", "random", 6),
    "tournament greedy random --games 6": lambda: yatzy_agents.tournament(["greedy", "random"], 6),
    "hint --dice 11666 --lang en": lambda: yatzy_agents.hint(Position("11666"), languages=["en"]),
    "review games/0.json": lambda: yatzy_agents.review("games/0.json"),
    "review games": lambda: yatzy_agents.review_players("games"),
    "review --by strength games": lambda: yatzy_agents.review_players("games", by="strength"),
    f"compare {RUN} ppo": lambda: yatzy_agents.compare([RUN, "ppo"]),
}


@pytest.fixture
def games():
    Path("games").mkdir()
    for number, record in enumerate(records()):
        record.save(f"games/{number}.json")


@pytest.mark.parametrize("command", CALLS, ids=lambda command: command[:12])
def test_result__is_one_line_and_shows_what_its_command_shows(command, games):
    result = pickle.loads(pickle.dumps(CALLS[command]()))
    assert len(repr(result)) < 160
    assert json.loads(json.dumps(result.to_dict())) == yatzy_json(*command.split())
    page, printed = result._repr_html_(), yatzy(*command.split()).stdout
    cells = [html.unescape(each) for each in re.findall("<bdi>(.*?)</bdi>", page)]
    timed = command.startswith("tournament")
    words = {word for cell in cells for word in cell.split()}  # a terminal folds long cells
    missing = [x for x in words if x not in printed and not (timed and x.startswith("0."))]
    assert (len(cells) > 8, missing) == (True, [])
    assert "<b>" not in page
    assert len(result.to_frame()) >= 1
    if hasattr(result, "plot"):
        assert result.plot()._repr_png_().startswith(b"\x89PNG")


def test_results_of_work_on_files__are_one_line_and_have_frames():
    tiny = {"steps": 2048, "evaluations": 1, "eval_games": 10, "rules": {"boxes": ["chance"]}}
    grid = {"sweep": {"seeds": [0], "grid": {"learning_rate": [1e-3, 1e-2]}}}
    swept = sweep(tiny | grid, "grid", export=False, workers=1)
    assert sorted(swept.to_frame()["settings.learning_rate"]) == [1e-3, 1e-2]
    assert "Trials" in swept._repr_html_()
    assert type(swept.to_dict()["comparison"]) is dict
    written = yatzy_agents.dataset("greedy", "games.npz", 2)
    advised = yatzy_agents.recommend_strength(records(), player="heuristic")
    assert (written.to_frame().games[0], advised.to_frame().games[0]) == (2, 2)
    assert max(len(repr(each)) for each in (swept, written, advised)) < 160


def test_dict_result__is_still_its_json():
    hint = yatzy_agents.hint(Position("11666"))
    assert json.loads(json.dumps(hint)) == hint == yatzy_json("hint", "--dice", 11666)
    assert str(hint) == "<Hint: keep 6 6 6; expected total 265.1; of 24 moves>"


def test_frames__hold_numbers_and_join_up():
    results = [yatzy_agents.evaluate(name, 20) for name in ("greedy", "heuristic")]
    frame = pandas.concat(each.to_frame() for each in results).set_index("agent")
    ends = frame.loc["heuristic", ["adjusted_ci95_low", "adjusted_ci95_high"]]
    assert tuple(ends) == results[1].adjusted.ci95
    lost = frame.filter(like="loss_by_box.").sum(axis=1)
    assert list(lost) == pytest.approx(list(frame.optimum - frame.adjusted_mean))
    moves = yatzy_agents.hint(Position("11666")).to_frame()
    assert list(moves[moves.play].move) == ["keep 6 6 6"]
    record, _ = records()
    assert list(record.to_frame().move) == [str(step.move) for step in record.steps]


def test_tournament_frame__has_a_row_for_a_forfeit_too():
    class Broken:
        def act(self, rows):
            raise RuntimeError("no move")

    result = yatzy_agents.tournament(["greedy", "random", Broken()], 6, recorded_games=1)
    frame = result.to_frame()
    assert list(frame.agent) == ["greedy", "random", "Broken"]
    assert list(frame.elo.isna()) == list(frame.forfeit.notna()) == [False, False, True]
    assert "forfeited: Broken" in repr(result)
    assert [len(each.records) for each in result.duels[:1]] == [1]


def test_parts_of_a_result__have_short_reprs():
    batches = []
    result = yatzy_agents.evaluate("greedy", 20, recorded_games=1, on_batch=batches.append)
    (record,) = batches[0].records
    parts = record, record.replay(), batches[0], result.adjusted, result.costliest_game
    assert max(len(repr(each)) for each in parts) < 80
    assert "Position(dice=(" in repr(result.costliest[0])
    assert result.records == []


def test_record__shows_a_replay_that_steps_inside_a_page(browser):
    page = browser.new_page()
    page.set_content(f"<main>{records()[0]._repr_html_()}</main>")
    replay = page.frame_locator("iframe")
    replay.get_by_role("button", name="Next →").click()
    assert replay.get_by_role("slider").input_value() == "1"
    assert replay.get_by_text(NAME).count() > 0
    assert page.frames[1].evaluate("document.documentElement.scrollHeight <= innerHeight")


@pytest.mark.parametrize(
    "command",
    ["evaluate greedy", "duel greedy random", "tournament greedy random", f"compare {RUN}"],
    ids=lambda command: command[:8],
)
def test_report__without_matplotlib_names_the_extra_before_any_game(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    line = refusal(*command.split(), "--report", "out.html", "--csv", "out.csv")
    assert 'pip install ".[plots]"' in line
    assert not list(Path().iterdir())


def test_without_matplotlib_or_pandas__tables_and_replays_work(monkeypatch, games):
    for name in ("matplotlib", "pandas"):
        monkeypatch.setitem(sys.modules, name, None)
    for flag in ("--replay", "--report"):
        assert yatzy("review", "games/0.json", flag, "out.html").returncode == 0
    result = yatzy_agents.evaluate("greedy", 20)
    assert "luck-adjusted" in result._repr_html_()
    with pytest.raises(YatzyError, match=r"\.\[plots\]"):
        result.plot()
    with pytest.raises(YatzyError, match="pip install pandas"):
        result.to_frame()
