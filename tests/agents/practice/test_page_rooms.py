"""Every room on the page can end and be found, and both players see its true state."""

import json
import re
import time

import pytest

from tests.support.commands import wait_until
from tests.support.pages import DESKTOP, MINA, PHONE
from tests.support.server import Seat, full_room
from tests.support.tabs import MY_TURN

pytestmark = pytest.mark.full
NAMES = (MINA, "\u2068Omid\u2069")
NO_NEWS = {"status": 429, "json": {"code": "refused"}}


def test_room__goes_on_through_a_lost_connection(server, open_tab):
    host = open_tab(server.url)
    guest = open_tab(host.make_room("<img src=x onerror=f()>"), "fa")
    guest.fill("#name", "مینا")
    guest.press("#join")
    host.score()
    guest.sees("#throw")
    assert guest.get("title").startswith("نوبت توست")
    assert (host.get("title"), guest.find("#hint, #takeBack")) == ("Yatzy", [])
    guest.press("#throw")
    host.look("room-phone", PHONE)
    guest.look("room-desktop", DESKTOP)

    guest.cut_link()
    assert "ارتباط قطع است" in guest.text("#message")
    assert not guest.find(".offer, #roll, #on-device")
    guest.look("room-offline")
    guest.mend_link()
    guest.wait(5)
    guest.score()
    host.sees("#throw")

    for seat in [host.seat(server), guest.seat(server)] * 12:
        seat.score_best()
    for tab in (host, guest):
        tab.reload()
        tab.wait(7)
        tab.sees("#decisions")
    assert int(host.text("#total-own")) == int(guest.text("#total-other")) > 0
    guest.press(".retry")
    assert "<img src=x" in guest.text(".player.other")


def test_invitation__says_at_once_what_it_is(server, open_tab):
    host = open_tab(server.url, "fa")
    link = host.make_room()
    assert host.say("comeBack", time="۲:۰۰") in host.text("main")
    host.look("waiting")
    own = open_tab(link, "fa", beside=host)
    assert own.text("h2") == own.say("ownLink")
    own.look("own-link")
    guest = open_tab(link, "fa")
    assert guest.text("h2") == guest.say("invitedBy", name=MINA)
    host.press("#cancel")
    host.look("cancel")
    host.press("#cancelIt")
    assert host.text("main h2") == host.say("cancelled")
    guest.press("#join")
    assert guest.text("h2") == guest.say("invitation.over")

    full = full_room(server)[0].game["id"]
    for address, words in (
        (f"join/{full}", "invitation.full"),
        ("join/nothing", "error.no_game"),
        ("join", "error.no_game"),
        (f"join/{Seat(server).game['id']}", "error.no_room"),
        (f"game/{Seat(server).game['id']}", "noSeatText"),
        (f"review/{full}", "noSeatText"),
        (f"seat/{full}/cut-off", "error.wrong_token"),
    ):
        guest.go(f"#{address}")
        assert guest.say(words) in guest.text("#note")
        assert not guest.find("#join")
    guest.look("no-seat")


@pytest.mark.parametrize("reloads", [False, True])
def test_joining__outlives_a_lost_reply_and_a_reload(server, open_tab, reloads):
    host = Seat(server, "rooms")
    guest = open_tab(f"{server.url}/#game/{host.game['id']}")  # a released link
    guest.route("/join", "lost")
    guest.press("#join")
    assert guest.statuses("/join") == [200, 200]
    guest.reload() if reloads else guest.wait(1)
    host.score_best()
    guest.sees("#throw")


def test_resignation__then_a_rematch__reaches_the_friend_who_begins(server, open_tab):
    host = open_tab(server.url)
    guest = open_tab(host.make_room())
    guest.press("#join")
    host.score()
    host.press("#more", "#resign")
    host.look("resign")
    host.press("#resignIt")
    guest.sees("#verdict", guest.say("outcome1"))
    assert guest.text("#ending") == guest.say("ending.resigned", name=MINA)
    assert guest.text("#decisions p") == guest.say("noneListed")
    host.press("#again")
    guest.sees("#offer", offer := guest.say("offer.open", name=MINA))
    assert guest.get("title").startswith(offer)
    guest.look("rematch")
    guest.press("#again")
    assert (guest.step, bool(guest.find("#throw"))) == (0, True)
    host.sees(".table")
    assert host.game_id == guest.game_id


def test_friend_who_left__shows_on_every_screen_and_the_game_can_be_ended(impatient, open_tab):
    tab, (host, guest) = open_tab(impatient.url, "fa"), full_room(impatient, "Mina")
    host.score_best()
    tab.sit(guest)
    tab.sees("#away")
    assert not tab.find("#claim")
    tab.score()
    tab.go("#history")
    tab.sees("#call a", tab.say("call.left", name=MINA))
    assert tab.say("theirTimeIsUp") in tab.text("#games li")
    tab.press("#call a")
    assert tab.text("#message") == tab.say("presence.left", name=MINA)
    tab.look("left")
    tab.press("#claim", "#claimIt")
    assert tab.text("#verdict") == tab.say("outcome1")


def test_player_who_never_moved__is_told_that_time_ran_out(impatient, open_tab):
    host, guest = full_room(impatient, guest="Mina")
    wait_until(lambda: guest.post("/claim").is_success)
    for seat, words in ((host, "You made no move in time"), (guest, "so you cancelled the game")):
        (tab := open_tab(impatient.url)).sit(seat)
        assert words in tab.text("#note p")


def test_slow_player__sees_the_time_run_out_and_is_not_called_away(impatient, open_tab):
    tab = open_tab(impatient.url, now=0)  # the device's own clock is wrong
    (host, guest), began = full_room(impatient, guest="Mina"), time.time()
    for seat in (host, guest):
        seat.score_best()
    tab.sit(host)
    assert re.fullmatch(r"0:\d\d left", tab.text(".own .clock"))
    assert tab.text("#trouble p") == tab.say("hurry", name=MINA)
    tab.look("hurry")
    wait_until(lambda: guest.look()["presence"] == "left")
    assert guest.game["move_by"] > began + 10  # five times as long as for one who is away
    tab.wait(11)
    assert tab.text("#trouble p") == tab.say("timeIsUp", name=MINA)
    assert guest.post("/claim").is_success
    tab.sees("#ending", "You did not move in time")


def test_clock__says_what_leaving_costs_and_goes_by_that_while_offline(server, open_tab):
    tab, (host, _) = open_tab(server.url), full_room(server, guest="Mina")
    tab.sit(host)
    assert re.fullmatch(r"(10:00|9:\d\d) left", tab.text(".clock"))
    assert tab.text("#message").endswith("Off this page, your own turn lasts only 2:00.")
    tab.go("#rules")
    tab.cut_link()
    assert tab.text("#call .clock") == "1:45 left"
    tab.jump(121)
    assert not tab.find("#call .clock")
    assert tab.text("#call a") == tab.say("call.maybeLate", name=MINA)


def test_host__is_told_of_every_room_wherever_they_are(server, open_tab):
    tab = open_tab(server.url, "fa")
    room = tab.make_room().rpartition("/")[2]
    tab.go(f"#join/{room}")
    assert tab.text("main h2") == tab.say("ownLink")
    guest = Seat(server, f"games/{room}/join", name="Mina")
    tab.score()
    tab.press("h1 a")
    tab.make_room()  # a second room, which stays empty
    tab.go("#history")
    assert tab.say("theirsShort") in tab.text(f"#open-{room}")
    guest.score_best()
    tab.sees("#call a", tab.say("call.playing", name=MINA))
    assert tab.say("yourTurn") in tab.text(f"#open-{room}")
    tab.look("list-called")


def test_banner__is_for_the_room_with_least_time_and_returns_as_that_runs_out(server, open_tab):
    tab = open_tab(server.url)
    for name in ("Mina", "Omid", "Sara"):
        tab.sit(full_room(server, guest=name)[0])
    tab.go("#rules")
    assert tab.text("#more-calls") == "2 more"
    tab.look("calls")
    for name in ("Mina", "Omid", "Sara"):
        assert name in tab.text("#call a")
        tab.press("#ignore")
    assert not tab.text("#call")
    tab.route("/changes", NO_NEWS)  # or the server would set the time right
    tab.jump(70)
    assert tab.find("#call .urgent")


@pytest.mark.parametrize("is_told", [True, False])
def test_cancelling_a_room__never_ends_the_game_that_it_has_just_become(server, open_tab, is_told):
    tab = open_tab(server.url)
    if not is_told:
        tab.route("/changes", NO_NEWS)
    room = tab.make_room().rpartition("/")[2]
    tab.press("#cancel")
    guest = Seat(server, f"games/{room}/join")
    if not is_told:
        tab.press("#cancelIt")
    tab.sees(MY_TURN)
    assert (tab.find("dialog"), guest.look()["status"]) == ([], "playing")


def test_seat_link_that_is_cut_off__leaves_the_seat_alone(server, open_tab):
    tab, (host, guest) = open_tab(server.url), full_room(server)
    tab.sit(host)
    for end in (f"/{host.token[:20]}", ""):
        tab.go(f"#seat/{host.game['id']}{end}")
        assert (tab.text("#note p"), tab.find("#remove")) == (tab.say("error.no_token"), [])
        tab.press(".back")
        assert tab.find(MY_TURN)
    tab.sit(guest)
    assert tab.text("h2") == tab.say("otherSeat")


def test_player_who_reads_the_rules__is_still_there_and_is_called_back(impatient, open_tab):
    tab = open_tab(impatient.url)
    room = tab.make_room().rpartition("/")[2]
    tab.go("#rules")
    guest = Seat(impatient, f"games/{room}/join", name="Mina")
    tab.sees("#call a", call := tab.say("call.playing", name=MINA))
    assert tab.get("title").startswith(call)
    time.sleep(1)
    wait_until(lambda: guest.look()["presence"] == "here", 10)
    tab.press("#call a")
    assert tab.find(MY_TURN)


def test_list__holds_every_game_and_files_those_that_ended_elsewhere(server, open_tab):
    tab, seats = open_tab(server.url, "fa"), [Seat(server, level="easy") for _ in range(5)]
    room, friend = full_room(server, guest="Mina")
    for seat in (*seats, room):
        tab.sit(seat)
    tab.close()
    for old in range(35):  # as the first release kept them
        result = {"own": 200, "other": 190, "lost": 200 - 5 * old}
        game = {"id": f"old{old}", "token": "x", "began": old * 9e7, "level": "easy"}
        tab.store({f"yatzy.v1.game.old{old}": json.dumps(game | {"result": result})})
    for _ in range(13):
        seats[0].score_best()
    room.score_best()
    friend.post("/resign")
    rematch = Seat.again(server, friend.token, friend.post("/rematch").json())
    rematch.score_best()

    tab.reload("")
    assert tab.text("#all-games") == tab.say("allUnderWay", count=5)
    tab.look("home-under-way")
    tab.press("#all-games")
    assert len(tab.find("#games li")) == 42
    own, other = (card["total"] for card in seats[0].game["cards"])
    for words in (
        tab.say("finalScore", own=own, other=other),
        tab.say("round", round=13, rounds=13),
        tab.say(f"result{seats[0].game['outcome']}"),
        tab.say("lost", lost=-seats[0].get("/review").json()["players"][0]["skill"]),
    ):
        assert words in tab.text(f"[href=#review/{seats[0].game['id']}]")
    assert re.search("Mina.*نوبت", tab.text(f"#open-{rematch.game['id']}"))
    assert "داری بهتر" in tab.text("#trend")
    tab.look("list")

    tab.press(f"#remove-{rematch.game['id']}", "#removeIt")
    assert (rematch.look()["ending"], rematch.game["outcome"]) == ("cancelled", 0)
    tab.press("#remove-old0", "#removeIt")
    tab.reload()
    assert len(tab.find("#games li")) == 40


@pytest.fixture
def room(server, open_tab):
    """Mina's and Omid's seats and tabs. She has offered a rematch."""
    seats = full_room(server, "Mina", "Omid")
    seats[0].score_best()
    seats[1].post("/resign")
    tabs = [open_tab(server.url, language) for language in ("en", "fa")]
    for tab, seat in zip(tabs, seats, strict=True):
        tab.sit(seat)
    tabs[0].press("#again")
    tabs[1].sees("#offer[data-state=open]")
    return seats, tabs


def words(tab, seat, state):
    return tab.say(f"offer.{state}{'' if seat else 'Yours'}", name=NAMES[1 - seat])


@pytest.mark.parametrize(
    ("state", "actor", "button"),
    [
        ("open", None, None),
        ("withdrawn", 0, "#withdraw"),
        ("declined", 1, "#decline"),
        ("accepted", 1, "#again"),
    ],
)
def test_offer__reads_true_to_both_players(server, open_tab, room, state, actor, button):
    seats, tabs = room
    review = tabs[0].get("hash")
    if button:
        tabs[actor].press(button)
    if state == "accepted":
        for tab in tabs:
            tab.sees(".table")
            tab.go(review)
    for number, (seat, tab) in enumerate(zip(seats, tabs, strict=True)):
        tab.sees("#offer", said := words(tab, number, state))
        if number == (state == "accepted") or state == "open":
            tab.look(f"offer-{state}")
        tab.reload()
        assert tab.text("#offer") == said
        (elsewhere := open_tab(server.url)).sit(seat)
        assert elsewhere.text("#offer") == words(elsewhere, number, state)
        tab.go("#history")
        assert len(tab.find("#games li")) == 1 + (state == "accepted")
        assert (said in tab.text("#games li")) == (state != "accepted")
    assert bool(seats[0].look()["rematch"]) == (state == "accepted")


def test_offer__follows_both_players_to_other_screens(room):
    seats, tabs = room
    for number, tab in enumerate(tabs):
        tab.go("#rules")
        assert tab.text("#call a") == words(tab, number, "open")
    seats[0].post("/withdraw", number=1)
    tabs[1].sees("#call a", words(tabs[1], 1, "withdrawn"))
    seats[0].post("/offer", number=2)
    tabs[1].sees("#call a", words(tabs[1], 1, "open"))
    tabs[1].press("#call a", "#decline")
    tabs[0].sees("#call a", words(tabs[0], 0, "declined"))
    seats[0].post("/offer", number=3)
    tabs[1].sees("#offer[data-state=open]")
    tabs[1].press("#again")
    tabs[0].sees("#call a", tabs[0].say("call.begun", name=NAMES[1]))
    assert "declined" not in tabs[0].text("main, #dock, #announcer")


def test_late_reply__hides_no_change_of_an_offer(room):
    seats, (asker, _) = room
    asker.route(f"/games/{asker.game_id}$", "swallowed", 1)
    asker.reload()
    seats[1].post("/decline", number=1)
    asker.sees("#offer[data-state=declined]")
    asker.release()
    assert asker.text("#offer") == words(asker, 0, "declined")


def test_declined_offer__is_no_news_once_a_later_one_is_accepted(server, room):
    seats, (asker, _) = room
    later = full_room(server, "Mina", "Omid")
    later[0].post("/resign")
    asker.sit(later[0])
    seats[1].post("/decline", number=1)
    asker.sees("#call a", words(asker, 0, "declined"))
    asker.press("#again")
    later[1].post("/accept", number=1)
    asker.sees(".table")
    assert "declined" not in asker.text("#dock, #announcer")


def test_accepting__an_offer_that_was_just_withdrawn__begins_nothing(room):
    seats, (asker, friend) = room
    friend.route("/changes", NO_NEWS)
    friend.reload()
    asker.press("#withdraw")
    friend.press("#again")
    assert friend.text("#offer") == words(friend, 1, "withdrawn")
    assert seats[1].look()["rematch"] is None


def test_removing_the_game__declines_its_offer(room):
    seats, (asker, friend) = room
    friend.press("[href=#history]", f"#remove-{seats[0].game['id']}", "#removeIt")
    asker.sees("#offer", words(asker, 0, "declined"))
    assert not friend.find("#games li")
