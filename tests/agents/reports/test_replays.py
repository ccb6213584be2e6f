"""A game as one page, in a real browser."""

import os
from pathlib import Path

import pytest

from tests.support.commands import ROOT, refusal, yatzy, yatzy_json
from tests.support.web import call_in_node
from yatzy_agents import duel, evaluate

NAMES = ["</script><img src=x onerror=\"document.title='run'\">", "مینا {{ 7 * 7 }}"]
SHOWN = ".frame:not([hidden])"


def recorded(seats, rules=None, steps=None):
    batches, asked = [], {"recorded_games": 1, "rules": rules}
    if seats == 1:
        evaluate("heuristic", 2, on_batch=batches.append, **asked)
    else:
        duel("heuristic", "optimal", 4, on_batch=batches.append, **asked)
    record = batches[0].records[0]
    record.players, record.steps = NAMES[:seats], record.steps[:steps]
    record.save("game.json")
    return record


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 360, "height": 640})
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    assert (errors, [url for url in requests if not url.endswith("page.html")]) == ([], [])
    page.close()


@pytest.mark.parametrize(
    ("seats", "rules"),
    [(2, None), (1, None), (2, "scandinavian"), (1, {"boxes": ["sixes", "chance"]})],
)
def test_replay__steps_through_every_move_on_a_phone(page, seats, rules):
    record = recorded(seats, rules)
    decisions = yatzy_json("review", "game.json", "--replay", "page.html")["decisions"]
    page.goto(Path("page.html").resolve().as_uri())
    frame = page.locator(SHOWN)
    assert frame.locator("th").all_inner_texts()[1:] == NAMES[:seats]
    assert page.title().startswith("Replay")

    for number, step in enumerate(record.steps[:6]):
        assert frame.locator(".dice").get_attribute("aria-label").split() == list(
            map(str, step.dice)
        )
        assert frame.locator(".kept").count() == len(step.move.keep or ())
        assert str(step.move).replace("_", " ") in frame.inner_text()
        page.keyboard.press("ArrowRight") if number % 2 else page.click("text=Next →")
    page.click("text=← Back")
    assert page.input_value("input") == str(min(len(record.steps), 6) - 1)

    page.click(".curve", position={"x": 0, "y": 20})
    if faults := [each for each in decisions[1:] if each["loss"] >= 2]:
        while f"Loss\n{faults[0]['loss']:.2f}" not in frame.inner_text():
            assert page.get_attribute("text=Next mistake", "aria-disabled") == "false"
            page.keyboard.press("m")
        assert "Better\nnone" not in frame.inner_text()
    if folder := os.environ.get("YATZY_SCREENSHOTS"):
        page.screenshot(
            path=Path(folder, f"replay-{seats}-{len(record.steps)}.png"), full_page=True
        )
    page.evaluate((ROOT / "tests/node_modules/axe-core/axe.min.js").read_text())
    violations = page.evaluate("axe.run('.replay').then((all) => all.violations)")
    assert [each["id"] for each in violations] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.click(
        ".curve", position={"x": page.locator(".curve").bounding_box()["width"] - 1, "y": 20}
    )
    totals = [str(card.total) for card in record.replay().cards]
    assert frame.locator("tr").last.locator("td").all_inner_texts() == ["total", *totals]
    assert "The game is over" in frame.inner_text()


def test_replay__draws_the_graph_in_a_notebooks_sandbox_and_says_whose_chance_it_is(page):
    record = recorded(2)
    record.players, record.against_seat = ["robot", "Mina"], 0
    page.set_viewport_size({"width": 900, "height": 900})
    page.set_content(record._repr_html_())
    frame = page.frame_locator("iframe")
    assert frame.locator("figcaption").inner_text().startswith("The chance of winning of Mina")
    assert frame.locator(".legend span span").all_inner_texts()[0] == "Mistakes of Mina"
    assert "Wins\nrobot: " in frame.locator(SHOWN).inner_text()
    assert frame.locator("html").evaluate("(all) => all.scrollHeight <= innerHeight")
    heights = frame.locator(".course").get_attribute("points").split()
    robots, own = (card.total for card in record.replay().cards)
    end = 0 if own > robots else 100 if own < robots else 50
    assert (len(heights), heights[-1]) == (len(record.steps) + 1, f"100.0,{end}.0")


def course_of(*decisions, totals=(200, 100)):
    """For the first seat. Each decision is its seat, its roll's luck, and what else it has."""
    plain = {"grade": "best", "cost": 0, "expected_total": 250}
    review = {"finished": True, "optimum": 250, "players": [{"total": each} for each in totals]}
    review["decisions"] = [plain | {"seat": s, "luck": luck} | rest for s, luck, rest in decisions]
    return call_in_node(ROOT / "agents/yatzy_agents/reports/graph.js", "courseOf", review, 0)


def chance(before, after=None, against="champion", **rest):
    chances = {"best_win_chance": before, "win_chance": before if after is None else after}
    return chances | {"win_chance_against": against} | rest


@pytest.mark.full
def test_graph__marks_mistakes_and_the_roll_that_moved_the_game_most_to_its_winner():
    decisions = [
        (0, 0, chance(0.5, 0.2, grade="blunder")),
        (1, 40, chance(0.9)),
        (0, 9, chance(0.7)),
        (1, -20, chance(0.2, 0.1, grade="mistake")),
    ]
    won, lost = (course_of(*decisions, totals=totals) for totals in ((200, 100), (100, 200)))
    assert won["heights"] == pytest.approx([0.2, 0.1, 0.7, 0.9, 1])
    assert [(each["place"], each["isOwn"]) for each in won["marks"]] == [(0, True), (3, False)]
    assert (won["decisive"], lost["decisive"]) == (2, 1)
    assert "decisive" not in course_of(*decisions, totals=(100, 100))
    wasted = (0, 50, chance(0.95, 0.4, grade="blunder"))
    assert course_of((0, 0, chance(0.5)), wasted, (0, 5, chance(0.6)))["decisive"] == 2


@pytest.mark.full
def test_graph__mixes_no_chances_that_assume_different_opponents():
    own = [(0, 1, chance(each, against="easy")) for each in (0.6, 0.9)]
    found = course_of(own[0], (1, -5, chance(0.5)), (1, -30, chance(0.4)), own[1])
    assert found["heights"] == pytest.approx([0.6, 0.7, 0.8, 0.9, 1])
    assert found["decisive"] == 2
    blunder = (1, -3, chance(0.5, cost=30))  # most of the swing around it is no roll's doing
    assert course_of((0, 0, chance(0.5, against="easy")), own[0], blunder, own[1])["decisive"] == 1


@pytest.mark.full
def test_graph__shows_the_expected_lead_of_a_review_for_points():
    found = course_of((0, 12, {"expected_total": 262}), (1, -8, {"expected_total": 242}))
    assert (found["measure"], found["heights"], found["decisive"]) == ("lead", [12, 20, 20], 1)


@pytest.mark.parametrize("steps", [0, 5])
def test_replay__of_an_unfinished_game_says_where_it_ends(steps):
    recorded(2, steps=steps)
    assert (
        yatzy("review", "game.json", "--replay", "page.html", "--against", "points").returncode == 0
    )
    page = Path("page.html").read_text()
    assert (page.count('class="frame'), "The record ends here" in page) == (steps + 1, True)
    assert "expected lead" in page


def test_report__of_one_game_holds_its_moves_and_no_output_replaces_the_game():
    record = recorded(1)
    yatzy_json("review", "game.json", "--report", "page.html")
    assert Path("page.html").read_text().count('class="frame') == len(record.steps) + 1
    assert "would replace the record" in refusal("review", "game.json", "--replay", "game.json")
    Path("other.json").touch()
    assert "would replace the record" in refusal("review", "game.json", "--replay", "other.json")
    assert "one record" in refusal("review", ".", "--replay", "page.html")
