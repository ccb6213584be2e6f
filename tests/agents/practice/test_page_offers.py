"""Both players see a rematch's true state: on every screen, after a reload, and elsewhere."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.pages import MY_TURN, SMALL, centre, give_seat, look, press, say
from tests.support.server import full_room

NAMES = ("\u2068Mina\u2069", "\u2068Omid\u2069")


@pytest.fixture
def room(server, visit):
    """Mina's and Omid's seats and pages. She has offered a rematch."""
    seats = full_room(server, "Mina", "Omid")
    seats[0].score_best()
    seats[1].post("/resign")
    pages = [visit(server.url, SMALL, language) for language in ("en", "fa")]
    for page, seat in zip(pages, seats, strict=True):
        give_seat(page, seat, "review")
    press(pages[0], "#again")
    expect(pages[1].locator("#offer")).to_have_attribute("data-state", "open")
    return seats, pages


def words(page, seat, state):
    return say(page, f"offer.{state}{'' if seat else 'Yours'}", name=NAMES[1 - seat])


@pytest.mark.parametrize(
    ("state", "actor", "button"),
    [
        ("open", None, None),
        ("withdrawn", 0, "#withdraw"),
        ("declined", 1, "#decline"),
        ("accepted", 1, "#again"),
    ],
)
def test_offer__reads_true_to_both_players(server, visit, room, state, actor, button):
    seats, pages = room
    review = pages[0].url
    if button:
        press(pages[actor], button)
    if state == "accepted":
        pages[1].wait_for_selector(f'{MY_TURN}[data-step="0"]')
        pages[0].wait_for_url(pages[1].url)
        for page in pages:
            page.goto(review)
    elsewhere = [visit(server.url, SMALL) for _ in seats]
    for number, (seat, page, other) in enumerate(zip(seats, pages, elsewhere, strict=True)):
        expect(page.locator("#offer")).to_have_text(said := words(page, number, state))
        look(page, f"offer-{state}")
        page.reload()
        expect(page.locator("#offer")).to_have_text(said)
        give_seat(other, seat, "review")
        expect(other.locator("#offer")).to_have_text(words(other, number, state))
        press(page, "[href='#history']")
        expect(page.locator("#games li")).to_have_count(1 + (state == "accepted"))
        if state != "accepted":
            expect(page.locator("#games li")).to_contain_text(said)
    assert bool(seats[0].look()["rematch"]) == (state == "accepted")


def test_offer__follows_both_players_to_other_screens(room):
    seats, pages = room
    for number, page in enumerate(pages):
        press(page, "[href='#rules']")
        expect(page.locator("#call a")).to_have_text(words(page, number, "open"))
    look(pages[1], "offer-banner")
    seats[0].post("/withdraw", number=1)
    expect(pages[1].locator("#call a")).to_have_text(words(pages[1], 1, "withdrawn"))
    seats[0].post("/offer", number=2)
    press(pages[1], "#call a:has-text('می‌خواهد')", "#decline")
    expect(pages[0].locator("#call a")).to_have_text(words(pages[0], 0, "declined"))
    seats[0].post("/offer", number=3)
    expect(pages[1].locator("#offer")).to_have_attribute("data-state", "open")
    press(pages[1], "#again")
    expect(pages[0].locator("#call a")).to_have_text(say(pages[0], "call.begun", name=NAMES[1]))


def test_accepting__an_offer_that_was_just_withdrawn__begins_nothing(room):
    seats, (asker, friend) = room
    friend.context.route("**/changes", lambda route: None)
    friend.reload()
    friend.wait_for_selector("#decline")
    press(asker, "#withdraw")
    expect(asker.locator("#offer")).to_have_attribute("data-state", "withdrawn")
    press(friend, "#again")
    expect(friend.locator("#offer")).to_have_text(words(friend, 1, "withdrawn"))
    assert seats[1].look()["rematch"] is None


def test_tap_that_was_on_its_way__does_not_answer_an_offer_that_has_just_come(room):
    seats, (_, friend) = room
    seats[0].post("/withdraw", number=1)
    expect(friend.locator("#offer")).to_have_attribute("data-state", "withdrawn")
    (x, y), meant = centre(friend, "#next-game [href='#']"), time.time()
    seats[0].post("/offer", number=2)
    friend.wait_for_selector("#decline")
    browser = friend.context.new_cdp_session(friend)
    for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
        event = {"type": kind, "touchPoints": points, "timestamp": meant}
        browser.send("Input.dispatchTouchEvent", event)
    friend.wait_for_timeout(500)
    assert seats[0].look()["offer"]["state"] == "open"


def test_removing_the_game__declines_its_offer(room):
    seats, (asker, friend) = room
    press(friend, "[href='#history']", f"#remove-{seats[0].game['id']}", "#removeIt")
    expect(asker.locator("#offer")).to_have_text(words(asker, 0, "declined"))
    expect(friend.locator("#games li")).to_have_count(0)
