"""Every game on the page can end, and be found."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.commands import wait_until
from tests.support.pages import (
    DESKTOP,
    MY_TURN,
    SMALL,
    game_id,
    give_seat,
    look,
    press,
    say,
    score,
    seat_of,
    skip_to_my_turn,
    stored,
)
from tests.support.server import Seat, ThreadServer

MINA = "\u2068Mina\u2069"


def make_room(page, name="Mina"):
    page.fill("#name", name)
    press(page, "#make-room")
    return page.input_value("#link")


def test_room__goes_on_through_a_lost_connection(server, visit):
    host = visit(server.url)
    guest = visit(make_room(host, "<img src=x onerror=f()>"), DESKTOP, "fa")
    guest.fill("#name", "مینا")
    press(guest, "#join")
    expect(guest.locator(".player.other")).to_contain_text("<img src=x")
    host.wait_for_selector(MY_TURN)
    score(host)
    skip_to_my_turn(guest, 0)
    assert guest.locator("#hint, #takeBack").count() == 0
    for shown in (guest.title(), guest.inner_text("#message")):
        assert shown.startswith("نوبت توست") or "جوکر" in shown
    assert host.title() == "Yatzy"
    look(host, "room-phone")
    look(guest, "room-desktop")

    guest.context.set_offline(True)
    expect(guest.locator("#message")).to_contain_text("ارتباط قطع است")
    expect(guest.locator("main button.offer:enabled, #roll:enabled, .die:enabled")).to_have_count(0)
    look(guest, "room-offline")
    guest.context.set_offline(False)
    expect(guest.locator("#trouble")).to_be_empty()
    score(guest)
    skip_to_my_turn(host, 1)

    for seat in [seat_of(server, host), seat_of(server, guest)] * 12:
        seat.score_best()
    for page in (host, guest):
        page.reload()
        page.wait_for_selector("#decisions")
    assert int(host.inner_text("#total-own")) == int(guest.inner_text("#total-other")) > 0
    press(guest, ".retry")
    expect(guest.locator(".player.other")).to_contain_text("<img src=x")


def test_invitation__says_at_once_what_it_is(server, visit):
    host = visit(server.url, SMALL, "fa")
    link = make_room(host)
    look(host, "waiting")
    own = visit(link, beside=host)
    expect(own.locator("h2")).to_have_text(say(own, "ownLink"))
    look(own, "own-link")
    guest = visit(link, SMALL, "fa")
    expect(guest.locator("h2")).to_have_text(say(guest, "invitedBy", name=MINA))
    press(host, "#cancel")
    look(host, "cancel")
    press(host, "#cancelIt")
    expect(host.locator("main h2")).to_have_text(say(host, "cancelled"))
    press(guest, "#join")
    expect(guest.locator("h2")).to_have_text(say(guest, "invitation.over"))

    full = Seat(server, "rooms").game["id"]
    Seat(server, f"games/{full}/join")
    for address, words in (
        (f"join/{full}", "invitation.full"),
        ("join/nothing", "error.no_game"),
        (f"join/{Seat(server).game['id']}", "error.no_room"),
        (f"game/{Seat(server).game['id']}", "noSeatText"),
        (f"review/{full}", "noSeatText"),
        (f"seat/{full}/cut-off", "error.wrong_token"),
    ):
        guest.goto(f"{server.url}/#{address}")
        expect(guest.locator("#note")).to_contain_text(say(guest, words))
        assert guest.locator("#join").count() == 0
    look(guest, "no-seat")


def test_joining__outlives_a_lost_reply_and_a_reload(server, visit):
    for reloads in (False, True):
        host = Seat(server, "rooms")
        guest, lost = visit(f"{server.url}/#game/{host.game['id']}"), []  # a released link

        def lose_the_reply(route, _, lost=lost):
            lost.append(route.fetch().status)
            route.abort()

        guest.context.route("**/join", lose_the_reply, times=None if reloads else 1)
        press(guest, "#join")
        expect(guest.locator("#trouble")).not_to_be_empty()
        if reloads:
            guest.reload()
        host.score_best()
        guest.wait_for_selector(MY_TURN)
        assert lost[0] == 200


def test_resignation__then_a_rematch__reaches_the_friend_who_begins(server, visit):
    host = visit(server.url, SMALL, "en")
    guest = visit(make_room(host), SMALL, "en")
    press(guest, "#join")
    host.wait_for_selector(MY_TURN)
    score(host)
    skip_to_my_turn(guest, 0)
    press(host, "#more", "#resign")
    look(host, "resign")
    press(host, "#resignIt")
    expect(guest.locator("#verdict")).to_have_text(say(guest, "outcome1"))
    expect(guest.locator("#ending")).to_have_text(say(guest, "ending.resigned", name=MINA))
    expect(guest.locator("#decisions p")).to_have_text(say(guest, "noneListed"))
    press(host, "#again")
    expect(guest.locator("#offer")).to_have_text(offer := say(guest, "offer.open", name=MINA))
    assert guest.title().startswith(offer)
    look(guest, "rematch")
    press(guest, "#again")
    guest.wait_for_selector(f'{MY_TURN}[data-step="0"]')
    host.wait_for_url(guest.url)


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    """A friend is away after one second, and has left after four."""
    with ThreadServer(tmp_path_factory.mktemp("data"), away_after=4) as server:
        yield server


def test_friend_who_left__shows_as_away_and_the_game_can_be_ended(impatient, visit):
    host = Seat(impatient, "rooms", name="Mina")
    page = visit(f"{impatient.url}/#join/{host.game['id']}", SMALL, "fa")
    press(page, "#join")
    page.wait_for_selector(".table")
    host.score_best()
    skip_to_my_turn(page, 0)
    expect(page.locator("#away")).to_be_visible()
    expect(page.locator("#claim")).to_be_hidden()
    score(page)
    expect(page.locator("#message")).to_have_text(say(page, "presence.left", name=MINA))
    look(page, "left")
    press(page, "#claim", "#claimIt")
    expect(page.locator("#verdict")).to_have_text(say(page, "outcome1"))


def test_player_who_reads_the_rules__is_still_there_and_is_called_back(impatient, visit):
    page = visit(impatient.url, SMALL)
    room = make_room(page).rpartition("/")[2]
    press(page, "[href='#rules']")
    guest = Seat(impatient, f"games/{room}/join", name="Mina")
    expect(page.locator("#call a")).to_have_text(call := say(page, "call.playing", name=MINA))
    assert page.title().startswith(call)
    look(page, "called")
    page.wait_for_timeout(1500)
    wait_until(lambda: guest.look()["presence"] == "here", 10)
    press(page, "#call a")
    page.wait_for_selector(MY_TURN)


def test_seat__moves_to_another_browser(server, visit):
    first = visit(server.url, SMALL, "en")
    press(first, "#start", "#more", "#moveSeat")
    link = first.input_value("#seat-link")
    look(first, "move-seat")
    second = visit(link, SMALL, "en")
    second.wait_for_selector(MY_TURN)
    assert second.url == first.url  # which holds no token
    score(second)
    wait_until(lambda: stored(server, game_id(first))["steps"])


def test_list__holds_every_game_and_files_those_that_ended_elsewhere(server, visit):
    page, seats = visit(server.url, SMALL, "fa"), [Seat(server, level="easy") for _ in range(5)]
    room = Seat(server, "rooms")
    friend = Seat(server, f"games/{room.game['id']}/join", name="Mina")
    for seat in (*seats, room):
        give_seat(page, seat)
    page.wait_for_selector(MY_TURN)
    page.goto(server.url + "/healthz")  # away from the page
    page.evaluate("""() => { // as the released page kept them
        for (let id = 0; id < 35; id++) {
            const result = { own: 200, other: 190, lost: 200 - 5 * id };
            const game = { id: `old${id}`, token: "x", began: id * 9e7, level: "easy", result };
            localStorage.setItem(`yatzy.v1.game.old${id}`, JSON.stringify(game));
        }
    }""")
    for _ in range(13):
        seats[0].score_best()
    room.score_best()
    friend.post("/resign")
    rematch = Seat.again(server, friend.token, friend.post("/rematch").json())
    rematch.score_best()

    page.goto(server.url)
    expect(page.locator("#all-games")).to_have_text(say(page, "allUnderWay", count=5))
    look(page, "home-under-way")
    press(page, "#all-games")
    expect(page.locator("#games li")).to_have_count(42)
    own, other = (card["total"] for card in seats[0].game["cards"])
    ended = page.locator(f"[href='#review/{seats[0].game['id']}']")
    for words in (
        say(page, "finalScore", own=own, other=other),
        say(page, "round", round=13, rounds=13),
        say(page, f"result{seats[0].game['outcome']}"),
        say(page, "lost", lost=-seats[0].get("/review").json()["players"][0]["skill"]),
    ):
        expect(ended).to_contain_text(words)
    expect(page.locator("#games li").first).to_contain_text(re.compile("Mina.*حریف|Mina.*نوبت"))
    expect(page.locator("#trend")).to_contain_text(re.compile("improving|داری بهتر"))
    look(page, "list")

    press(page, f"#remove-{rematch.game['id']}", "#removeIt")
    expect(page.locator("#games li")).to_have_count(41)
    assert (rematch.look()["ending"], rematch.game["outcome"]) == ("cancelled", 0)
    press(page, "#remove-old0", "#removeIt")
    expect(page.locator("#games li")).to_have_count(40)
    page.reload()
    expect(page.locator("#games li")).to_have_count(40)
