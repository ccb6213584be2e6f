"""A change of language drops nothing that the player has asked for."""

import contextlib
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.commands import wait_until, yatzy_json
from tests.support.pages import (
    MY_TURN,
    finished,
    game_id,
    give_seat,
    in_module,
    press,
    say,
    stored,
)
from tests.support.server import full_room
from tests.support.web import static_host


@contextlib.contextmanager
def held(page, pattern):
    """The next such request goes out only when the block ends."""
    routes = []
    page.context.route(pattern, lambda route: routes.append(route), times=1)
    yield
    wait_until(lambda: page.title() and routes)  # Playwright sees requests only during a call
    routes[0].fallback()


def switch_during(page, pattern, *taps, redrawn):
    """The screen, which has the control `redrawn`, changes its language without waiting."""
    before = page.get_attribute("html", "lang")
    with held(page, pattern):
        press(page, *taps, "#language")
        expect(page.locator("html")).not_to_have_attribute("lang", before)
        page.wait_for_selector(redrawn)


def test_practice__starts_moves_and_ends(server, visit):
    page = visit(server.url)
    switch_during(page, "**/games", "#start", redrawn="#start")
    page.wait_for_selector(MY_TURN)
    switch_during(page, "**/moves", "#roll", redrawn=".table")
    page.wait_for_selector(f'{MY_TURN}[data-step="1"]')
    switch_during(page, "**/hint?*", "#hint", redrawn=".table")
    expect(page.locator("#close")).to_have_text(say(page, "close"))
    press(page, "#close")
    switch_during(page, "**/resign", "#more", "#resign", "#resignIt", redrawn=".table")
    expect(page.locator("#ending")).to_have_text(say(page, "ending.resignedByYou"))


def test_review__downloads_and_plays_again(server, visit):
    page = visit(server.url)
    give_seat(page, seat := finished(server), "review")
    with page.expect_download() as download:
        switch_during(page, "**/record", "#download", redrawn="#decisions")
    assert json.loads(Path(download.value.path()).read_text()) == seat.get("/record").json()
    switch_during(page, "**/games", "#again", redrawn="#again")
    page.wait_for_selector(MY_TURN)


def test_room__is_made_joined_and_removed(server, visit):
    host = visit(server.url)
    switch_during(host, "**/rooms", "#make-room", redrawn="#make-room")
    guest = visit(host.input_value("#link"))
    switch_during(guest, "**/join", "#join", redrawn="#join")
    guest.wait_for_selector(".table")
    room = game_id(guest)
    press(guest, "[href='#history']")
    switch_during(guest, "**/cancel", ".remove", "#removeIt", redrawn=".remove")
    expect(guest.locator("#games")).to_have_count(0)
    assert stored(server, room)["ending"] == "cancelled"

    switch_during(host, "**/offer", "#again", redrawn="#again")
    expect(host.locator("#offer")).to_have_attribute("data-state", "open")


def test_rematch__is_accepted_and_entered(server, visit):
    host, guest = full_room(server)
    host.post("/resign")
    host.post("/offer", number=1)
    page = visit(server.url)
    give_seat(page, guest, "review")
    switch_during(page, "**/accept", "#again", redrawn="#again")
    page.wait_for_selector(".table")
    assert game_id(page) == host.get().json()["rematch"]


def test_refusal__is_told_in_the_new_language(server, visit):
    page = visit(server.url)
    page.context.route("**/rooms", lambda route: route.abort())
    switch_during(page, "**/rooms", "#make-room", redrawn="#make-room")
    expect(page.locator("#trouble p")).to_have_text(say(page, "error.offline"))
    expect(page.locator("#make-room")).to_be_enabled()


@pytest.mark.parametrize(
    ("taps", "screen", "games"),
    [([], MY_TURN, 1), (["#start"], MY_TURN, 1), (["[href='#rules']"], "#joker", 0)],
    ids=["waits", "taps-again", "leaves"],
)
def test_start__before_the_robot_has_arrived(visit, taps, screen, games):
    yatzy_json("site", "--out", "public")
    with static_host("public") as host:
        page = visit("about:blank", fake_clock=True)
        with held(page, "**/robot.json"):
            page.goto(host.url)
            press(page, "#start", "#language", *taps)
            page.wait_for_selector(screen if games == 0 else "#start")
        unpacked = "m.device.game('none', new AbortController().signal).catch(() => {})"
        in_module(page, "backends/device", unpacked)
        page.wait_for_selector(screen)
        assert in_module(page, "storage", "m.allGames().length") == games
