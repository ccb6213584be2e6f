import os
import shutil
from importlib import metadata

from tests.support.commands import YATZY, run, yatzy
from yatzy_agents.players.loading import SHIPPED


def test_version__is_the_packages():
    assert yatzy("--version").stdout == f"yatzy-env {metadata.version('yatzy-env')}\n"


def test_persian_name__is_printed_in_any_code_page():
    shutil.copy(SHIPPED / "value.onnx", "ربات.onnx")
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "\\u0631" in run(*YATZY, "evaluate", "ربات.onnx", "--games", 2, env=variables)
