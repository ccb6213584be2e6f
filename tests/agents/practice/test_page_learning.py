"""What the page teaches, and how it counts drills."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support.commands import ROOT
from tests.support.pages import DESKTOP, PHONE, TALL, finished
from tests.support.samples import LONG_SHOT
from tests.support.server import Seat, ThreadServer
from tests.support.tabs import MY_TURN
from yatzy_agents.coaching.grades import graded_hint
from yatzy_env import BOXES

pytestmark = pytest.mark.full
SOUND, DAY = ("best", "good"), 25 * 3600


def test_first_visit__leads_through_a_turn_and_every_lesson(server, open_tab):
    tab, lessons = open_tab(server.url), server.http.get("/api/v1/lessons").json()
    tab.look("first-visit")
    tab.press("#first-turn", "#throw", "#roll")
    assert tab.text("dialog h2") == tab.say("guideAgain")
    tab.press("#tryAgain")
    for name in ("turn", "boxes", "bonuses", "joker", "moves"):
        for place, exercise in enumerate(lessons[name], 1):
            count, lesson = len(lessons[name]), tab.say(f"lesson.{name}")
            title = tab.say("exercise", lesson=lesson, place=place, count=count)
            assert tab.text("main h2") == title
            if is_shown := place == 1:
                tab.look(f"lesson-{name}")
            verdict = tab.say("right")
            if "choices" in exercise:
                total, choice = exercise["answer"]["total"], exercise["choices"][0]
                verdict = verdict if choice == total else tab.say("wrong", total=total)
                tab.press(f"#answer-{choice}")
            else:
                tab.make(next(each["move"] for each in exercise["moves"] if each["play"]))
            if name == "turn":
                continue
            assert tab.text("dialog h2") == verdict
            assert name == "joker" or "joker" not in tab.text("dialog").lower()
            if is_shown and name in ("joker", "moves"):
                tab.look(f"answer-{name}")
            tab.press("#next")
        if name == "turn":
            tab.look("lesson-end")
        tab.press("[href=#learn]" if name == "moves" else "#next-lesson")
    assert tab.text("main").count(tab.say("done")) == 5
    tab.look("lessons")


def test_guided_turn__says_why_its_box_beats_more_points(server, open_tab):
    tab = open_tab(f"{server.url}/#learn/turn/2")
    found = re.search(r"gives 22, but 20 in Fives .* bonus from (\d+)% to (\d+)%", tab.text("main"))
    assert int(found[1]) < int(found[2])
    tab.press("#language")
    tab.look("guided-score")


def test_lesson__goes_on_after_the_rules_and_from_the_list(server, open_tab):
    tab = open_tab(server.url + "/#learn/bonuses")
    tab.press("#answer-47", "#next")
    for way in (("[href=#rules]", ".back"), ("[href=#learn]", "[href=#learn/bonuses]")):
        tab.press(*way)
        assert tab.text("main h2") == "The bonuses: 2 of 3"
    tab.go("#learn/boxes/16")
    tab.press("#answer-25")
    assert "Five alike is no full house" in tab.text("dialog")


def test_review__opens_with_the_graph_and_the_three_worst_moves(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.sit(seat := finished(server, level="beginner"))
    decisions = seat.get("/review").json()["decisions"]
    assert tab.all("main section", "id") == ["course", "decisions", "split"]
    assert tab.text("#course h2") == tab.say("graph.chance")
    for number, kind in enumerate(("own", "other")):
        faults = [each for each in decisions if each["seat"] == number and "cards" in each]
        marked = [each for each in faults if each["grade"] != "for_the_win"]
        assert len(tab.find(f".curve .mark.{kind}")) == len(marked)
    assert len(tab.find(".curve .decisive")) == len(tab.find("#decisive"))
    assert len(tab.find(".faults li")) == 3
    tab.look("review", TALL)
    tab.press("#language")
    tab.look("review", DESKTOP)


def test_review__lists_every_costly_decision_and_they_return_as_drills(server, open_tab):
    tab = open_tab(server.url)
    tab.sit(seat := finished(server, level="beginner"))
    decisions = seat.get("/review").json()["decisions"]
    costly = [each for each in decisions if each["seat"] == 0 and each["grade"] not in SOUND]
    costly.sort(key=lambda each: -each["loss"])
    tab.press("#all-faults")
    assert tab.all(".faults li", "class") == [each["grade"] for each in costly]
    assert len(tab.find(f"#decision-{costly[0]['step']} .filled")) == 2 * (costly[0]["round"] - 1)

    costly = [each for each in costly if each["grade"] in ("mistake", "blunder")]
    tab.press(f"#decision-{costly[0]['step']} .retry")
    tab.look("retry")
    tab.make(costly[0]["move"])
    assert tab.text("dialog h2") == tab.say(f"notBest.{costly[0]['grade']}")
    tab.look("retry-wrong")
    tab.press("#tryAgain")
    tab.make(costly[0]["play"])
    tab.press("#next")
    assert tab.all("[data-sought]", "id") == [f"decision-{costly[0]['step']}"]

    for outcome in ("again", "learned"):
        tab.press("[href=#learn]", "[href=#drill]")
        for place, drill in enumerate(costly[:3]):
            assert tab.text("main h2") == tab.say("drillTitle", count=3 - place)
            tab.make(drill["play"])
            assert tab.text("#counted") == tab.say(f"drill.{outcome}")
            tab.press("#next")
        assert tab.text("#note p") == tab.say("noDrills")
        tab.jump(DAY)
    tab.reload()
    assert tab.text("#note p") == tab.say("noDrills")


def test_review__praises_only_when_true_and_gives_each_move_its_own_figure(server, open_tab):
    seat, tab = finished(server), open_tab(server.url)
    review = seat.get("/review").json()
    fault = next(each for each in review["decisions"] if each["seat"] == 0 and "cards" in each)
    tab.sit(seat)

    def shown(*decisions):
        review["decisions"] = [fault | {"win_chance_is_exact": True} | each for each in decisions]
        tab.route("/review", {"status": 200, "json": review})
        tab.reload()
        return tab.text("#decisions").partition("The card")[0]

    assert "Well played" in shown()
    ones, twos, threes = ({"score": box} for box in BOXES[:3])
    trade = {"grade": "for_the_win", "cost": 22, "move": ones, "play": ones, "best": twos}
    text = shown(trade | {"win_chance": 0.3, "play_win_chance": 0.3})
    assert "A trade for the win: 22 points" in text
    assert not re.search("Well played|Better|%", text)
    tiny = {"win_chance": 0.00001, "play_win_chance": 0.0002, "loss_unit": "points"}
    assert "%" not in shown(tiny)
    chances = {"win_chance": 0.0004, "play_win_chance": 0.2, "best_win_chance": 0.21}
    text = shown(chances | {"move": ones, "best": twos, "play": threes})
    assert "Better: Score Threes" in text
    assert "Twos" not in text
    assert "under 0.1% after your move, and 20% after “Score Threes”" in text
    assert "3.2% less chance" in shown({"loss": 3.2, "loss_unit": "percent"})


def test_lost_points__are_told_against_the_move_that_brings_them(server, open_tab):
    tab, seat = open_tab(server.url), Seat(server)
    tab.sit(seat)
    warned = seat.game | {"warning": graded_hint(LONG_SHOT, None, ["en", "fa"])}
    tab.route("/moves", {"status": 200, "json": json.loads(json.dumps(warned))})
    tab.make({"score": "four_of_a_kind"})
    assert "37.6 points below “Score Large straight”" in tab.text("dialog")


def with_hints(server, count):
    seat = Seat(server)
    for turn in range(13):
        if turn < count:
            seat.get("/hint")
        seat.score_best()
    return seat


def test_copied_hints__stay_out_of_progress_and_match(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.sit(with_hints(server, 13))
    assert tab.text("#hinted") == tab.say("hintedText")
    tab.go("#history")
    assert tab.say("hinted") in tab.text("[href^=#review]")
    assert not tab.find("#trend")
    tab.press("h1 a", "#level-match")
    assert tab.text("#opponent") == tab.say("noMatchYet")


def test_review__explains_the_charge_for_hints_that_the_list_counts(server, open_tab):
    tab = open_tab(server.url)
    tab.sit(finished(server))
    assert not tab.find("#charged")
    tab.sit(seat := with_hints(server, 3))
    review = seat.get("/review").json()
    lost, played = review["points_lost"][0], -review["players"][0]["skill"]
    assert tab.text("#charged") == tab.say("charged", lost=lost, played=played)
    tab.go("#history")
    assert tab.say("lost", lost=lost) in tab.text(f"#open-{seat.game['id']}")


def with_drills(server, tab):
    """A game that ends elsewhere, so that its review is never opened. Returns its decisions."""
    tab.sit(seat := Seat(server, level="beginner"))
    for _ in range(13):
        seat.score_best()
    tab.reload("#learn")
    assert tab.say("due", count=3) in tab.text("[href=#drill]")
    own = (each for each in seat.get("/review").json()["decisions"] if each["seat"] == 0)
    return seat.game["id"], sorted(own, key=lambda each: -each["loss"])


def rights(tab, game):
    return [each["right"] for each in tab.saved("game", game)["drills"]]


def test_drill__keeps_its_place_and_a_copied_answer_is_not_learned(server, open_tab):
    tab = open_tab(server.url)
    game, (worst, *_) = with_drills(server, tab)
    tab.press("[href=#drill]")
    address = f"#drill/{game}/{worst['step']}"
    assert tab.get("hash") == address
    tab.make(worst["move"])
    tab.press("#tryAgain", "#language")
    assert tab.text("main h2") == tab.say("drillTitle", count=3)
    tab.look("drill", PHONE)
    tab.reload()
    tab.make(worst["play"])
    assert (tab.get("hash"), rights(tab, game)) == (address, [0, 0, 0])
    assert tab.text("dialog h2") == tab.say("rightUncounted")
    tab.look("uncounted")
    tab.press("#next")
    assert tab.text("main h2") == tab.say("drillTitle", count=2)

    for is_copied, expected in ((False, 1), (True, 1), (False, 2)):
        tab.jump(DAY)
        if is_copied:
            tab.go(f"#review/{game}")
        tab.go(address)
        tab.make(worst["play"])
        assert rights(tab, game)[0] == expected
        assert tab.text("dialog h2") == tab.say("rightUncounted" if is_copied else "right")
        tab.press("#next")
        assert tab.get("hash") not in (address, "#drill")


def test_drill_that_was_closed_before_next__returns_unmarked(server, open_tab):
    tab = open_tab(server.url)
    game, (worst, *_) = with_drills(server, tab)
    tab.press("[href=#drill]")
    tab.make(worst["play"])
    for taps in ([], ["#die-0", ".offer"]):
        tab.reload()
        tab.press(*taps)
        tab.jump(DAY)
        tab.reload()
        assert (tab.find("[aria-pressed=true]"), rights(tab, game)[0]) == ([], 1)
        tab.jump(-DAY)


def test_drills__come_back_after_a_start_on_an_empty_store(server, open_tab):
    tab = open_tab(server.url)
    game, _ = with_drills(server, tab)
    tab.store({f"yatzy.v1.copy.{game}": None})  # as in a room
    tab.route("/decisions/", {"status": 404, "json": {"code": "no_game"}})
    tab.route("/summaries", {"status": 200, "json": {"games": [{"id": game, "code": "no_game"}]}})
    tab.press("[href=#drill]")
    assert tab.text("#note p") == tab.say("noDrills")
    tab.mend_link()
    tab.press("[href=#learn]")
    assert tab.say("due", count=3) in tab.text("[href=#drill]")


def test_progress__calls_a_decline_a_decline(server, open_tab):
    tab = open_tab(server.url + "/#history")
    for losses, trend in (([20, 20, 40, 40], "losing more"), ([20, 20, 21, 20], "No clear gain")):
        for number, lost in enumerate(losses):
            game = {"id": f"old{number}", "began": number, "level": "easy"}
            game["result"] = {"own": 1, "other": 2, "lost": lost}
            tab.store({f"yatzy.v1.game.old{number}": json.dumps(game)})
        assert trend in tab.text("#trend")


def frozen_storage(path):
    """With a time just after its last game began."""
    kept = json.loads(Path(path).read_bytes())
    began = max(json.loads(text)["began"] for key, text in kept.items() if ".game." in key)
    return {"stored": kept, "now": began + 60_000}


def test_storage_of_e2fffaa__keeps_its_games_drills_draft_and_rematch(open_tab):
    frozen = shutil.copytree(ROOT / "tests/released/e2fffaa/page", "data")
    with ThreadServer(frozen) as server:
        tab = open_tab(server.url, **frozen_storage("data/local-storage.json"))
        assert (tab.all("#name", "value"), tab.all("#level-hard", "checked")) == (["Mina"], [True])
        tab.press("[href=#learn]")
        assert tab.say("done") in tab.text("[href=#learn/turn]")
        tab.press("[href=#drill]")
        assert tab.find(MY_TURN)
        tab.press("[href=#history]")
        assert len(tab.find("#games li")) == 4
        tab.press("[href=#game/pRYDgNPWWpxX5-rm]")
        assert (tab.kept, tab.all("#box-ones", "aria-pressed")) == (["die-1"], [True])
        tab.press("[href=#history]", "[href=#review/3XN2aOzVMauheIZl]", "#again", "#throw", "#roll")
        assert tab.step == 1
        tab.close()


@pytest.mark.parametrize(
    "path", ["0fa7f7d/page/local-storage.json", "new-formats/local-storage-with-views.json"]
)
def test_frozen_storage__plays_on_and_reviews_with_the_server_away(server, open_tab, path):
    away = [{"pattern": "/api/", "fate": "failed", "times": None}]
    frozen = frozen_storage(ROOT / "tests/released" / path)
    tab = open_tab(f"{server.url}/#history", routes=away, **frozen)
    entries = [json.loads(text) for key, text in frozen["stored"].items() if ".game." in key]
    assert len(tab.find("#games li")) == len(entries) == 4
    for entry in entries:
        tab.go(f"#game/{entry['id']}")
        if entry["level"] or "views" in path:
            assert tab.text("#total-own") == str(entry["own"])
        if entry["status"] == "finished":
            assert tab.find(f"#decision-{entry['drills'][0]['step']}")
        elif entry["level"]:
            assert tab.kept == ["die-1"]
            tab.press(*["#on-device"] * (not entry.get("device")), "#roll")
            assert tab.step == entry["step"] + 1
