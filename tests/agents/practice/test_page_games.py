"""A game on the page, in Node.js against a real server."""

import contextlib
import json
import re
import sqlite3

import pytest

from tests.support.pages import DESKTOP, LANDSCAPE, PHONE, finished, stored
from tests.support.samples import FINISHED, FOURS_OPEN, card_without
from tests.support.server import Seat, full_room
from tests.support.tabs import MY_TURN, route
from yatzy_agents.practice.page import STATIC
from yatzy_env import BOXES, Card

pytestmark = pytest.mark.full


def arrange(server, tab, card=None, **fields):
    cards = {"cards": [Card.from_dict(card).columns] * 2} if card else {}
    stored(server, tab.game_id, **fields, **cards)
    tab.reload()
    tab.throw()


def faces(tab):
    return tab.all(".die", "data-face")


def test_first_throw__reveals_the_dealt_dice_and_asks_the_server_nothing(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.look("home", PHONE)
    tab.press("#start")
    dealt = stored(server, tab.game_id)["dice"]
    assert tab.all(".buttons button", "id") == ["throw", "more"]
    assert not tab.find(".die, .offer")
    assert not re.search("[۱-۶]", tab.text("#announcer"))
    tab.look("unthrown", PHONE)
    requests = tab.get("requests")
    tab.press("#throw")
    assert (sorted(faces(tab)), tab.get("requests")) == (dealt, requests)
    tab.reload()
    assert sorted(faces(tab)) == dealt


def test_buttons__are_only_those_that_can_be_used(server, open_tab):
    tab = open_tab(server.url)
    tab.start()

    def buttons(*taps):
        tab.press(*taps)
        assert not tab.find(".buttons [disabled]")
        return tab.all(".buttons button", "id")

    assert buttons() == ["hint", "roll", "more"]
    assert buttons(".offer") == ["hint", "roll", "confirm", "more"]
    assert buttons("#roll", "#roll") == ["takeBack", "hint", "more"]
    assert buttons(".offer", "#confirm") == ["takeBack", "throw", "more"]


def test_robots_turn__is_shown_at_its_own_pace_and_a_throw_cuts_it_short(server, open_tab):
    tab = open_tab(server.url)
    tab.start()
    tab.score()
    tab.look("robots-turn")
    beats = []
    while tab.text(".round") == "Round 1 of 13":
        beats.append(tab.text("#message"))
        tab.wait(1)
        assert tab.text("#message") == beats[-1]
        tab.wait(0.1)
    assert beats[0].startswith("Robot rolled")
    assert beats[-1].startswith("Robot scored")
    tab.score()
    tab.press("#throw")
    assert (tab.text(".round"), bool(tab.find(".offer"))) == ("Round 3 of 13", True)


def test_events__are_a_yatzy_a_bonus_and_a_win(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.start("beginner")
    own = card_without("fives", sixes=24, fours=16, yatzy=50)
    cards = [Card.from_dict(each).columns for each in (own, card_without("ones"))]
    stored(server, tab.game_id, cards=cards, dice=[5] * 5)
    tab.reload()
    assert not tab.find(".splash")
    tab.press("#throw")
    assert tab.all(".splash", "data-event") == ["alike"]
    tab.route("/review|/record", "held")  # the arranged cards have no steps to review
    tab.score()
    assert tab.all(".splash", "data-event") == ["bonus"]
    assert "۱۳۵" in tab.text(".splash")
    tab.look("last-turn", PHONE)
    tab.press("#result")
    assert tab.all(".splash", "data-event") == ["win"]
    tab.reload()
    assert (tab.text("#verdict"), tab.find(".splash")) == (tab.say("outcome1"), [])


def test_card__has_a_picture_for_each_box_and_spells_a_persian_zero(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.start()
    arrange(server, tab, dice=[1, 2, 2, 4, 6])
    assert len(tab.find(".about .picture")) == len(BOXES)
    assert (tab.text("#box-yatzy"), tab.text("#box-twos")) == ("صفر", "۴")


def test_tutor__warns_before_a_costly_move_and_says_why(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.press("#tutor")
    tab.start()
    arrange(server, tab, dice=[2, 3, 4, 5, 6])
    tab.make({"score": "yatzy"})
    better = tab.say("move.score", box=tab.say("box.large_straight"))
    assert tab.text("dialog h3") == tab.say("playThis", move=better)
    assert "۴۰ امتیاز" in tab.text(".advised p")
    tab.look("tutor")
    tab.press("#rethink", "#box-large_straight", "#confirm")
    assert tab.text("#total-own") == "۴۰"
    assert stored(server, tab.game_id)["advised"] == {"1": 31 + BOXES.index("yatzy")}


def test_tutor__marks_nothing_when_silent_and_lets_the_player_insist(server, open_tab):
    tab = open_tab(server.url)
    tab.press("#tutor")
    tab.start("champion")
    arrange(server, tab, dice=[2, 3, 4, 5, 6])
    tab.make({"score": "large_straight"})
    assert "advised" not in stored(server, tab.game_id)
    arrange(server, tab, dice=[6] * 5)
    tab.press("#box-sixes", "#confirm", "#anyway")
    assert tab.text("#total-own") == "70"


def test_tutor__judges_the_last_turn_by_the_move_that_it_advises(server, open_tab):
    tab = open_tab(server.url)
    tab.press("#tutor")
    tab.start("champion")
    cards = [Card.from_dict(each).columns for each in (FOURS_OPEN, FINISHED)]
    arrange(server, tab, cards=cards, dice=[2, 2, 5, 5, 5])
    for keep, grade, chance in (([2], "mistake", "80.7%"), ([5, 5, 5], "blunder", "73.3%")):
        tab.make({"keep": keep})
        assert tab.text("dialog h2") == tab.say(f"warning.{grade}")
        assert f"{chance} after your move, and 83.9% after “Roll all five”" in tab.text("dialog")
        assert "Roll all five" in tab.text("dialog h3")
        tab.press("#rethink")


def test_tap_near_hint__leaves_the_tutor_on(server, open_tab):
    tab = open_tab(server.url)
    tab.press("#tutor")
    tab.start()
    assert not tab.find("#tutor")
    tab.press("#more")
    assert tab.all("#tutor", "checked") == [True]
    tab.look("more")
    tab.press("#tutor")
    assert tab.all("#tutor", "checked") == [False]


def test_table__keeps_the_others_last_score_and_names_its_bonus_apart(server, open_tab):
    tab, (host, guest) = open_tab(server.url), full_room(server, "Mina")
    tab.sit(guest)
    card = Card.from_dict({"threes": 12, "fours": 20, "fives": 25}).columns
    stored(server, host.game["id"], cards=[card] * 2, dice=[1, 2, 2, 3, 6])
    assert host.send({"score": "sixes"}).json()["recent"][-1]["gain"] == 41
    tab.throw()
    tab.press("#roll")
    tab.reload()
    assert "scored 6 in Sixes, and a bonus of 35." in tab.text("#last")
    tab.look("bonus", PHONE)


def test_page__says_why_a_joker_forces_a_box(server, open_tab):
    tab = open_tab(server.url)
    tab.start()
    card = card_without("fives", "chance", yatzy=50, sixes=24, fours=16)
    arrange(server, tab, card, dice=[5] * 5)
    assert "must go in Fives" in tab.text("#message")
    assert tab.all(".offer", "aria-label") == ["25 +135 bonus, in Fives"]
    tab.look("joker")


def test_game_that_the_server_lacks__says_so_and_can_be_removed(server, open_tab):
    tab = open_tab(server.url)
    tab.start()
    with contextlib.closing(sqlite3.connect(server.data / "yatzy.sqlite3")) as database, database:
        database.execute("DELETE FROM games WHERE id = ?", [tab.game_id])
    for find_out in (lambda: tab.press("#roll"), tab.reload):
        find_out()
        assert tab.text("#note p") == tab.say("gone")
    tab.look("gone")
    tab.press("#remove", "#removeIt")
    assert tab.say("noHistory") in tab.text("main")


def test_take_back__restores_the_dice_as_they_lay_and_says_what_it_undid(server, open_tab):
    tab = open_tab(server.url)
    tab.start()
    arrange(server, tab, dice=[1, 2, 3, 6, 6])
    six = tab.all("[data-face=6]", "id")[-1]
    tab.press(f"#{six}", "#roll")
    assert tab.kept == [six]
    tab.press(".die[aria-pressed=false]")
    before = tab.hand
    tab.press("#roll", "#takeBack", "#takeIt")
    assert (tab.step, tab.hand) == (1, before)
    tab.press("#takeBack")
    assert tab.text("#last") == "Taken back: Keep 6"
    tab.reload()
    assert tab.kept == [six]


def test_take_back__marks_the_game_and_keeps_it_out_of_progress(server, open_tab):
    tab = open_tab(server.url)
    tab.start()
    assert not tab.find("#takeBack")
    tab.press("#roll")
    offers = tab.all(".offer")
    tab.score()
    tab.press("#takeBack")
    tab.look("take-back")
    tab.press("#takeIt")
    assert (tab.step, tab.all(".offer"), tab.text("#marked")) == (1, offers, tab.say("marked"))
    tab.look("taken-back")
    seat = tab.seat(server)
    for _ in range(13):
        seat.score_best()
    tab.go("#history")
    assert tab.say("marked") in tab.text("[href^=#review]")
    assert not tab.find("#trend")
    tab.press("h1 a", "#level-match")
    assert tab.text("#opponent") == tab.say("noMatchYet")


def test_strength__is_any_or_matched_and_is_shown(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.press("#level-custom")
    tab.fill("#strength", "137")
    assert tab.text("#opponent") == tab.say("averages", mean=137)
    assert tab.all("#ends span") == ["ضعیف‌ترین: ۱۲۰", "قوی‌ترین: ۲۵۵"]
    tab.look("strength")
    tab.press("#start")
    assert (tab.text("#opposed"), stored(server, tab.game_id)["strength"]) == ("قدرت ۱۳۷", 137)

    tab.sit(seat := finished(server))
    review = seat.get("/review").json()
    strength = max(round(review["optimum"] + review["players"][0]["skill"]), 120)
    tab.press("h1 a", "#level-match")
    named = tab.say("strengthOf", strength=strength)
    assert tab.text("#opponent") == tab.say("matched", strength=named, count=1)
    tab.look("match")
    tab.press("#start")
    assert tab.text("#opposed") == named


def test_kept_dice_and_chosen_box__outlive_a_reload_a_language_and_the_rules(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.start()
    tab.press("#die-1", "#die-3", "#box-chance")
    tab.look("chosen")
    for taps in ([], ["#language"], ["[href=#rules]", ".back"]):
        tab.press(*taps) if taps else tab.reload()
        assert tab.all(".offer[aria-pressed=true]", "id") == ["box-chance"]
        assert tab.kept == ["die-1", "die-3"]


def test_stale_browser__gets_neither_hint_nor_move_and_is_told(server, open_tab):
    seat, tab = Seat(server), open_tab(server.url)
    tab.sit(seat)
    tab.throw()
    seat.game = seat.send({"keep": []}).json()
    tab.press("#hint")
    assert (tab.text("#trouble p"), tab.step) == (tab.say("error.stale"), 1)
    assert not tab.find("dialog")
    tab.press("#dismiss")
    seat.post("/take-back", revision=1)
    seat.send({"keep": []}, step=0)  # the same step again, with other dice
    tab.score()
    assert tab.text("#trouble p") == tab.say("error.stale")
    assert seat.look()["step"] == 1


def test_seat__moves_to_another_browser(server, open_tab):
    first = open_tab(server.url)
    first.press("#start", "#more", "#moveSeat")
    first.look("move-seat")
    second = open_tab(*first.all("#seat-link", "value"))
    assert second.get("hash") == first.get("hash")  # which holds no token
    second.score()
    assert stored(server, first.game_id)["steps"]


def test_boxes__explain_themselves(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.start()
    tab.press("#about-full_house")
    assert tab.say("rules.full_house", score="۲۵ امتیاز") in tab.text("dialog")
    tab.look("box", LANDSCAPE)
    for name in tab.all(".about", "id"):
        tab.press("#close", f"#{name}")
        assert tab.all("dialog p")[0]
    tab.press("#close", "[href=#rules]")
    assert tab.all(".example strong")[-3:] == ["۴۰ امتیاز", "۵۰ امتیاز", "۲۳ امتیاز"]
    assert len(tab.find(".example")) == len(BOXES)
    assert re.search("۲۵.*۳۰.*۴۰", tab.all("#joker li")[1])
    tab.look("rules", DESKTOP)


def test_languages__have_the_same_sentences_and_all_that_the_scripts_name():
    english, persian = (
        {
            key: set(re.findall(r"\{(\w+)", text))
            for key, text in json.loads(path.read_bytes())["words"].items()
        }
        for path in sorted(STATIC.glob("languages/*.json"))
    )
    assert english == persian
    code = "".join(each.read_text("utf-8") for each in STATIC.rglob("*.js"))
    assert set(re.findall(r'\bt\("([\w.]+)"', code)) <= set(english)
    assert not [box for box in BOXES if box != "chance" and f'"{box}"' in code]


def test_language__is_remembered_from_the_button_and_from_the_address(server, open_tab):
    tab = open_tab(server.url, "en", asked_language="fa")
    for name in ("یاتزی", "Yatzy"):
        tab.reload()
        assert tab.text("h1") == name
        tab.press("#language")


def switch_during(tab, pattern, *taps):
    """The language changes without waiting for the request."""
    before = tab.text("#language")
    tab.route(pattern, "held", 1)
    tab.press(*taps, "#language")
    assert tab.text("#language") != before
    tab.release()


def test_change_of_language__drops_no_start_move_or_ending(server, open_tab):
    tab = open_tab(server.url)
    switch_during(tab, "/games$", "#start")
    switch_during(tab, "/moves", "#throw", "#roll")
    assert tab.step == 1
    tab.route("/hint", "held", 1)
    tab.press("#hint")
    open_tab(server.url, beside=tab).press("#language")
    tab.release()
    assert (tab.text("#close"), bool(tab.find("dialog tbody tr"))) == ("بستن", True)
    switch_during(tab, "/resign", "#close", "#more", "#resign", "#resignIt")
    assert tab.text("#ending") == tab.say("ending.resignedByYou")


def test_change_of_language__drops_no_record_or_next_game(server, open_tab):
    tab = open_tab(server.url, routes=[route("/record", "held", 1)])
    tab.sit(seat := finished(server))
    tab.press("#language")
    tab.release()
    tab.press("#download")
    assert tab.get("downloads") == [seat.get("/record").json()]
    switch_during(tab, "/games$", "#again")
    assert tab.find(MY_TURN)


def test_change_of_language__drops_no_room_removal_or_rematch(server, open_tab):
    host = open_tab(server.url)
    switch_during(host, "/rooms", "#make-room")
    guest = open_tab(*host.all("#link", "value"))
    switch_during(guest, "/join", "#join")
    assert guest.find(".table")
    switch_during(guest, "/cancel", "[href=#history]", ".remove", "#removeIt")
    assert not guest.find("#games")
    assert stored(server, host.game_id)["ending"] == "cancelled"
    host.sees("#again")
    switch_during(host, "/offer", "#again")
    assert host.all("#offer", "data-state") == ["open"]

    asker, friend = full_room(server)
    asker.post("/resign")
    asker.post("/offer", number=1)
    guest.sit(friend)
    switch_during(guest, "/accept", "#again")
    assert guest.game_id == asker.look()["rematch"]


def test_change_of_language__tells_a_refusal_anew_and_keeps_a_cancelled_game(server, open_tab):
    tab = open_tab(server.url)
    tab.route("/api/", "held")
    tab.press("#make-room", "#language")
    tab.wait(4)
    assert tab.text("#trouble p") == tab.say("error.offline")
    assert tab.all("#make-room", "aria-busy") == [False]
    tab.mend_link()
    tab.release()
    tab.press("#start", "#more", "#cancelGame", "#cancelIt", "#language")
    tab.reload()
    assert tab.text("main h2") == "Cancelled"
    tab.go("#history")
    assert not tab.find("#games")


@pytest.mark.parametrize(
    ("taps", "screen", "games"),
    [([], MY_TURN, 1), (["#start"], MY_TURN, 1), (["[href=#rules]"], "#joker", 0)],
    ids=["waits", "taps-again", "leaves"],
)
def test_start__before_the_robot_has_arrived(site, open_tab, taps, screen, games):
    tab = open_tab(site, routes=[route("robot.json", "held", 1)])
    tab.press("#start", "#language", *taps)
    tab.release()
    assert tab.find(screen)
    tab.go("#history")
    assert len(tab.find("#games li")) == games
