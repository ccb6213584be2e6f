"""Every game on the page can end, and be found."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.support.commands import wait_until
from tests.support.pages import (
    DESKTOP,
    MINA,
    MY_TURN,
    SMALL,
    game_id,
    give_seat,
    look,
    make_room,
    press,
    say,
    score,
    seat_of,
    skip_to_my_turn,
    stored,
)
from tests.support.server import Seat, ThreadServer, full_room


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


def test_slow_player__sees_the_time_run_out_and_is_not_called_away(impatient, visit):
    page = visit(impatient.url, SMALL, "en", fake_clock=True)
    page.clock.set_system_time(0)  # the device's own clock is wrong
    host, guest = full_room(impatient, guest="Mina")
    for seat in (host, guest):
        seat.score_best()
    give_seat(page, host)
    expect(page.locator(".own .clock")).to_have_text(re.compile(r"0:\d\d left"))
    expect(page.locator("#trouble p")).to_have_text(say(page, "hurry", name=MINA))
    look(page, "hurry")
    expect(page.locator("#trouble p")).to_have_text(say(page, "timeIsUp", name=MINA))
    assert time.time() > guest.look()["move_by"] - 1
    wait_until(lambda: guest.post("/claim").is_success)
    expect(page.locator("#ending")).to_contain_text("You did not move in time")


def test_host__is_told_of_every_room_wherever_they_are(server, visit):
    page = visit(server.url, SMALL, "fa")
    page.goto(link := make_room(page))
    expect(page.locator("main h2")).to_have_text(say(page, "ownLink"))
    guest = Seat(server, f"games/{link.rpartition('/')[2]}/join", name="Mina")
    page.wait_for_selector(MY_TURN)
    score(page)
    wait_until(lambda: guest.look()["step"])

    press(page, "h1 a")
    make_room(page)  # a second room, which stays empty
    press(page, "[href='#history']")
    live = page.locator(f"#open-{guest.game['id']}")
    expect(live).to_contain_text(say(page, "theirsShort"))
    guest.score_best()
    expect(page.locator("#call a")).to_have_text(say(page, "call.playing", name=MINA))
    expect(live).to_contain_text(say(page, "yourTurn"))
    look(page, "list-called")


def test_banner__is_for_the_room_with_least_time_and_returns_as_that_runs_out(server, visit):
    page = visit(server.url, SMALL, fake_clock=True)
    for name in ("Mina", "Omid", "Sara"):
        give_seat(page, full_room(server, guest=name)[0])
    press(page, "[href='#rules']")
    expect(page.locator("#more-calls")).to_have_text("2 more")
    look(page, "calls")
    for name in ("Mina", "Omid", "Sara"):
        expect(page.locator("#call a").first).to_contain_text(name)
        press(page, "#ignore")
    expect(page.locator("#call")).to_be_empty()
    page.context.route("**/changes", lambda route: None)  # or the server would set the time right
    page.clock.fast_forward("09:10")
    expect(page.locator("#call .urgent")).to_be_visible()


@pytest.mark.parametrize("is_told", [True, False])
def test_cancelling_a_room__never_ends_the_game_that_it_has_just_become(server, visit, is_told):
    page = visit(server.url)
    if not is_told:
        page.context.route("**/changes", lambda route: None)
    room = make_room(page).rpartition("/")[2]
    press(page, "#cancel")
    guest = Seat(server, f"games/{room}/join")
    if not is_told:
        press(page, "#cancelIt")
    page.wait_for_selector(MY_TURN)
    expect(page.locator("dialog")).to_have_count(0)
    assert guest.look()["status"] == "playing"


def test_seat_link_that_is_cut_off__leaves_the_seat_alone(server, visit):
    page, (host, _) = visit(server.url, SMALL), full_room(server)
    give_seat(page, host)
    for end in (f"/{host.token[:20]}", ""):
        page.goto(f"{server.url}/#seat/{host.game['id']}{end}")
        expect(page.locator("#note p")).to_have_text(say(page, "error.wrong_token"))
        assert page.locator("#remove").count() == 0
        press(page, ".back")
        page.wait_for_selector(MY_TURN)


def test_blocked_storage__is_said_and_a_reload_keeps_the_seat(server, visit):
    page = visit(server.url, SMALL, "fa", fake_clock=True)
    page.add_init_script("""Object.defineProperty(window, "localStorage", {
        get() { throw new DOMException("blocked", "SecurityError"); } })""")
    page.reload()
    room = make_room(page).rpartition("/")[2]
    expect(page.locator("#unsaved")).to_have_text(say(page, "unsaved"))
    look(page, "unsaved")
    Seat(server, f"games/{room}/join")
    press(page, "#die-0", "[href='#rules']")
    page.reload()
    press(page, ".back")
    page.wait_for_selector(MY_TURN)
    page.reload()
    expect(page.locator("#die-0")).to_have_attribute("aria-pressed", "true")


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
