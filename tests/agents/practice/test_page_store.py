"""In whatever order things arrive, the page's store ends at the truth of each game's backend."""

import shutil
from pathlib import Path

import pytest

from tests.support.commands import ROOT
from tests.support.web import call_in_node

pytestmark = pytest.mark.full
ANY_ORDER, STATIC = "tests/agents/practice/any_order.mjs", "agents/yatzy_agents/practice/static"
STEPS = 600


@pytest.mark.parametrize(
    "seeds", [range(8), pytest.param(range(8, 60), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_store__ends_at_the_truth_in_any_order(server, seeds):
    found = call_in_node(ROOT / ANY_ORDER, "run", server.url, list(seeds), STEPS)
    assert found["failure"] is None, found["failure"]
    assert min(found["counts"].values()) > 0, found["counts"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "sound", "broken"),
    [
        ("state/learning.js", "lead > 0 || isSame(known, asked)", "lead > 0"),
        ("backends/storage.js", "written ? [written]", "written ? []"),
    ],
    ids=["no-news-at-one-revision", "deaf-to-other-tabs"],
)
def test_any_order__finds_a_store_that_is_broken(server, script, sound, broken):
    for folder in (STATIC, "agents/yatzy_agents/web_robot", "agents/yatzy_agents/reports"):
        shutil.copytree(ROOT / folder, folder)
    shutil.copytree((ROOT / ANY_ORDER).parent, Path(ANY_ORDER).parent)
    Path(STATIC, script).write_text((ROOT / STATIC / script).read_text().replace(sound, broken))
    found = call_in_node(Path(ANY_ORDER).absolute(), "run", server.url, list(range(8)), STEPS)
    assert "and its backend" in found["failure"] or "never come to rest" in found["failure"]
