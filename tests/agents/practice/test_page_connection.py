"""On a bad link, nothing that was done is denied, and nothing is done later by itself."""

import contextlib
import sqlite3

import pytest
from playwright.sync_api import expect

from tests.support.commands import wait_until
from tests.support.pages import (
    MY_TURN,
    SMALL,
    arrange,
    game_id,
    give_seat,
    look,
    press,
    roll,
    say,
    start,
    stored,
)
from tests.support.server import Seat, ThreadServer, full_room


def lose_replies(page, pattern, times):
    """The server gets the requests. Returns the list of their statuses."""
    statuses = []

    def lose(route):
        statuses.append(route.fetch().status)
        route.abort()

    page.context.route(pattern, lose, times=times)
    return statuses


def says_nothing_failed(page):
    page.wait_for_selector("main:not([aria-busy])")
    expect(page.locator("#trouble")).to_be_empty()


#: Once is mended by the second try, and twice by looking at the game.
LOSSES = pytest.mark.parametrize("times", [1, 2])


@LOSSES
def test_lost_reply__to_each_action_against_the_robot(server, visit, times):
    page = visit(server.url, SMALL)
    start(page)
    for step in (1, 2):
        statuses = lose_replies(page, "**/moves", times)
        roll(page)
        says_nothing_failed(page)
        assert (statuses, len(stored(server, game_id(page))["steps"])) == ([200] * times, step)
    lose_replies(page, "**/take-back", times)
    press(page, "#takeBack", "#takeIt")
    page.wait_for_selector(f'{MY_TURN}[data-step="1"]')
    says_nothing_failed(page)
    assert stored(server, game_id(page))["take_backs"] == 1
    lose_replies(page, "**/hint?*", 1)
    press(page, "#hint", "#close")
    lose_replies(page, "**/resign", times)
    press(page, "#more", "#resign", "#resignIt")
    expect(page.locator("#ending")).to_have_text(say(page, "ending.resignedByYou"))


def count_games(server):
    with contextlib.closing(sqlite3.connect(server.data / "yatzy.sqlite3")) as database:
        return database.execute("SELECT count(*) FROM games").fetchone()[0]


def test_lost_reply__to_a_new_game_or_room__makes_only_one(server, visit):
    page, before = visit(server.url), count_games(server)
    page.context.route("**/robot.json", lambda route: None)  # so the device cannot step in
    lose_replies(page, "**/games", 1)
    start(page)
    press(page, "h1 a")
    lose_replies(page, "**/rooms", 2)
    press(page, "#make-room")
    expect(page.locator("#trouble")).not_to_be_empty()
    press(page, "#make-room")
    page.wait_for_selector("#link")
    assert count_games(server) == before + 2


@LOSSES
def test_lost_reply__to_each_action_in_a_room(tmp_path, visit, times):
    with ThreadServer(tmp_path / "data", away_after=1) as server:
        page, (host, guest) = visit(server.url, SMALL, fake_clock=True), full_room(server)
        page.context.route("**/changes", lambda route: None)  # so only the action can tell
        for seat in (host, guest, host):
            seat.score_best()
        wait_until(lambda: host.look()["presence"] == "left")
        give_seat(page, host)

        def done_once(route, *buttons):
            statuses = lose_replies(page, f"**/{route}", times)
            revision = host.look()["revision"]
            press(page, *buttons)
            wait_until(lambda: page.evaluate("1") and len(statuses) == times)
            assert (statuses, host.look()["revision"]) == ([200] * times, revision + 1)

        def shows(state):
            expect(page.locator("#offer")).to_have_attribute("data-state", state)
            says_nothing_failed(page)

        done_once("claim", "#claim", "#claimIt")
        expect(page.locator("#verdict")).to_have_text(say(page, "outcome1"))
        done_once("offer", "#again")
        shows("open")
        done_once("withdraw", "#withdraw")
        shows("withdrawn")
        for number, route, button in ((2, "decline", "#decline"), (3, "accept", "#again")):
            guest.post("/offer", number=number)
            page.reload()
            shows("open")
            done_once(route, button)
            if route == "decline":
                shows("declined")
        page.wait_for_url(f"**/#game/{host.game['rematch']}")
        host = Seat.again(server, host.token, {"id": host.game["rematch"]})
        done_once("cancel", "#more", "#cancelGame", "#cancelIt")
        expect(page.locator("main h2")).to_have_text(say(page, "cancelled"))
        says_nothing_failed(page)


def test_roll_that_cannot_be_sent__locks_the_board_and_is_not_made_later(server, visit):
    page, held = visit(server.url, SMALL, "fa"), []
    start(page)
    press(page, "#die-1")
    page.context.route("**/api/**", lambda route: held.append(route))
    press(page, "#roll")
    expect(page.locator("#slow")).to_have_text(say(page, "slow"), timeout=5000)
    look(page, "slow")
    page.context.route("**/api/**", lambda route: route.abort())
    held.pop().abort()
    expect(page.locator("#trouble p")).to_have_text(say(page, "reconnecting"))
    expect(page.locator("#message")).to_have_text(say(page, "cutOff"))
    expect(page.locator(".offer:enabled, #roll:enabled, .die:enabled")).to_have_count(0)
    banners, totals = (page.locator(each).bounding_box() for each in ("#notices", ".scoreboard"))
    assert totals["y"] >= banners["y"] + banners["height"]
    look(page, "trouble")
    page.context.unroute_all()
    expect(page.locator("#trouble p")).to_have_text(say(page, "error.not_sent"))
    look(page, "not-sent")
    expect(page.locator("#die-1")).to_have_attribute("aria-pressed", "true")
    assert stored(server, game_id(page))["steps"] == []
    roll(page)


def test_swallowed_reply__hides_the_players_turn_for_under_twenty_seconds(server, visit):
    page, (host, guest), held = visit(server.url, fake_clock=True), full_room(server), []
    page.context.route("**/changes", lambda route: held.append(route), times=1)
    give_seat(page, guest)
    page.wait_for_selector('.table[data-mine="false"]')
    host.score_best()
    assert held
    page.clock.fast_forward(19_000)
    expect(page.locator("#skip:enabled, #roll:enabled")).to_be_visible(timeout=5000)


def test_swallowed_reply_to_a_move__is_overtaken_by_the_rooms_news(server, visit):
    page, (host, _) = visit(server.url), full_room(server)
    give_seat(page, host)
    page.context.route("**/moves", lambda route: route.fetch(), times=1)
    roll(page)
    press(page, "#roll")
    page.wait_for_selector(f'{MY_TURN}[data-step="2"]', timeout=10_000)


def test_take_back__restores_the_dice_as_they_lay_and_says_what_it_undid(server, visit):
    page = visit(server.url, SMALL)
    start(page)
    arrange(server, page, dice=[1, 2, 3, 6, 6])
    press(page, "#die-4")
    roll(page)
    press(page, "#die-0")

    def hand():
        return page.locator(".die").evaluate_all("all => all.map((die) => die.ariaLabel)")

    before = hand()
    roll(page)
    press(page, "#takeBack", "#takeIt")
    page.wait_for_selector(f'{MY_TURN}[data-step="1"]')
    assert hand() == before
    press(page, "#takeBack")
    expect(page.locator("#last")).to_have_text("Taken back: Keep 6")
    page.reload()
    expect(page.locator(".die[aria-pressed=true]")).to_have_id("die-4")
