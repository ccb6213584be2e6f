"""No place is lost, and drills are made and counted truly."""

import json
import re
import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.support.commands import ROOT
from tests.support.pages import (
    MY_TURN,
    SMALL,
    TALL,
    finished,
    give_seat,
    in_module,
    look,
    make,
    press,
    say,
    start,
    stored,
)
from tests.support.samples import FINISHED, FOURS_OPEN
from tests.support.server import Seat, ThreadServer
from yatzy_env import Card


def with_drills(server, page):
    """A game that ends elsewhere, so that its review is never opened. Returns its drills."""
    give_seat(page, seat := Seat(server, level="beginner"))
    page.wait_for_selector(MY_TURN)
    page.goto(server.url + "/healthz")
    for _ in range(13):
        seat.score_best()
    decisions = seat.get("/review").json()["decisions"]
    page.goto(server.url + "/#learn")
    expect(page.locator("[href='#drill']")).to_contain_text(say(page, "due", count=3))
    return seat, sorted((each for each in decisions if each["seat"] == 0), key=lambda d: -d["loss"])


def rights(page, seat):
    drills = in_module(page, "storage", "m.seatIn(given).drills", seat.game["id"])
    return [each["right"] for each in drills]


def test_drill__keeps_its_place_and_a_copied_answer_is_not_learned(server, visit):
    page = visit(server.url, SMALL, fake_clock=True)
    seat, (worst, *_) = with_drills(server, page)
    press(page, "[href='#drill']")
    page.wait_for_url(address := f"{server.url}/#drill/{seat.game['id']}/{worst['step']}")
    make(page, worst["move"])
    press(page, "#tryAgain", "#language")
    expect(page.locator("main h2")).to_have_text(say(page, "drillTitle", count=3))
    look(page, "drill")
    page.reload()
    make(page, worst["play"])
    assert (page.url, rights(page, seat)) == (address, [0, 0, 0])
    press(page, "#next")
    expect(page.locator("main h2")).to_have_text(say(page, "drillTitle", count=2))

    for is_copied, expected in ((False, 1), (True, 1), (False, 2)):
        page.clock.fast_forward("25:00:00")
        if is_copied:
            page.goto(f"{server.url}/#review/{seat.game['id']}")
            page.wait_for_selector("#decisions")
        page.goto(address)
        page.reload()  # or the move could begin on the board of the drill before
        make(page, worst["play"])
        assert rights(page, seat)[0] == expected
        press(page, "#next")
        expect(page).not_to_have_url(re.compile(f"/{worst['step']}$|#drill$"))


def test_drills__come_back_after_a_start_on_an_empty_store(server, visit):
    page = visit(server.url, SMALL)
    seat, _ = with_drills(server, page)
    in_module(page, "storage", "m.keepCopy(given, null)", seat.game["id"])  # as in a room
    gone = {"status": 404, "json": {"code": "no_game", "detail": ""}}
    page.context.route("**/decisions/*", lambda route: route.fulfill(**gone))
    lacking = {"games": [{"id": seat.game["id"], "code": "no_game"}]}
    page.context.route("**/summaries", lambda route: route.fulfill(json=lacking))
    press(page, "[href='#drill']")
    expect(page.locator("#note p")).to_have_text(say(page, "noDrills"))
    page.context.unroute_all()
    press(page, "[href='#learn']")
    expect(page.locator("[href='#drill']")).to_contain_text(say(page, "due", count=3))


def test_lesson__goes_on_after_the_rules_and_from_the_list(server, visit):
    page = visit(server.url + "/#learn/bonuses", TALL)
    press(page, "#answer-47", "#next")
    for way in (("[href='#rules']", ".back"), ("[href='#learn']", "[href='#learn/bonuses']")):
        expect(page.locator("main h2")).to_have_text("The bonuses: 2 of 3")
        press(page, *way)
    expect(page.locator("main h2")).to_have_text("The bonuses: 2 of 3")
    look(page, "lesson-card")
    page.goto(server.url + "/#learn/boxes/14")
    press(page, "#answer-25")
    expect(page.locator("dialog")).to_contain_text("five alike is no full house")


def test_review__stays_where_it_is_when_the_language_changes(server, visit):
    page = visit(server.url, SMALL)
    give_seat(page, finished(server), "review")
    press(page, ".retry >> nth=2", "#leave")
    page.wait_for_function("() => scrollY > 500")
    page.evaluate("scrollTo(0, 0)")
    press(page, "#language")
    expect(page.locator("#decisions h2")).to_have_text(say(page, "mistakes"))
    assert page.evaluate("scrollY") == 0
    page.evaluate("scrollTo(0, 700)")
    page.wait_for_function("() => history.state.scroll === 700")
    page.reload()
    page.wait_for_function("() => scrollY === 700")


def test_back__closes_a_dialog_and_only_then_leaves_the_screen(server, visit):
    page = visit(server.url)
    start(page)
    table = page.url
    press(page, "#more", "#close", "#hint")
    page.wait_for_selector("dialog")
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    page.wait_for_selector(f"main:not([aria-busy]) {MY_TURN}")
    assert page.url == table
    press(page, "#more")
    page.reload()
    page.wait_for_function("() => !history.state.isDialog")
    page.go_back()
    page.wait_for_selector("#start")


def test_tutor__judges_the_last_turn_by_the_move_that_it_advises(server, visit):
    page = visit(server.url, SMALL)
    page.check("#tutor")
    start(page, "champion")
    cards = [Card.from_dict(each).columns for each in (FOURS_OPEN, FINISHED)]
    stored(server, page.url.rpartition("/")[2], cards=cards, dice=[2, 2, 5, 5, 5])
    page.reload()
    for keep, grade, chance in (([2], "mistake", "80.7%"), ([5, 5, 5], "blunder", "73.3%")):
        page.wait_for_selector(f"main:not([aria-busy]) {MY_TURN}")
        make(page, {"keep": keep})
        expect(page.locator("dialog h2")).to_have_text(say(page, f"warning.{grade}"))
        expect(page.locator("dialog")).to_contain_text(
            f"{chance} after your move, and 83.9% after “Roll all five”"
        )
        expect(page.locator("dialog h3")).to_contain_text("Roll all five")
        look(page, f"tutor-{grade}")
        press(page, "#rethink")


def test_progress__calls_a_decline_a_decline(server, visit):
    page = visit(server.url + "/#history", SMALL)
    for losses, trend in (([20, 20, 40, 40], "losing more"), ([20, 20, 21, 20], "No clear gain")):
        for number, lost in enumerate(losses):
            facts = {
                "began": number,
                "level": "easy",
                "result": {"own": 1, "other": 2, "lost": lost},
            }
            in_module(page, "storage", "m.remember(...given)", [f"old{number}", facts])
        expect(page.locator("#trend")).to_contain_text(trend)


def test_storage_of_e2fffaa__keeps_its_games_drills_draft_and_rematch(visit):
    frozen = shutil.copytree(ROOT / "tests/released/e2fffaa/page", "data")
    kept = json.loads(Path(frozen, "local-storage.json").read_text())
    entries = [json.loads(text) for key, text in kept.items() if ".game." in key]
    with ThreadServer(frozen) as server:
        page = visit(server.url + "/healthz", SMALL, fake_clock=True)
        page.clock.set_system_time(max(each["began"] for each in entries) / 1000 + 60)
        page.evaluate("(kept) => Object.assign(localStorage, kept)", kept)
        page.goto(server.url)
        expect(page.locator("#name")).to_have_value("Mina")
        expect(page.locator("#level-hard")).to_be_checked()
        press(page, "[href='#learn']")
        expect(page.locator("[href='#learn/turn']")).to_contain_text(say(page, "done"))
        press(page, "[href='#drill']")
        page.wait_for_selector(MY_TURN)
        press(page, "[href='#history']")
        expect(page.locator("#games li")).to_have_count(4)
        press(page, ".game:has-text('strength 150')")
        expect(page.locator(".die[aria-pressed=true]")).to_have_id("die-1")
        expect(page.locator("#box-ones")).to_have_attribute("aria-pressed", "true")
        press(page, "[href='#history']", "[href^='#review']:has-text('Omid')", "#again", "#roll")
        page.wait_for_selector(f'{MY_TURN}[data-step="1"]')
