"""On a bad link, nothing that was done is denied, and nothing is done later by itself."""

import contextlib
import json
import re
import sqlite3
from collections import Counter

import pytest
from scipy import stats

from tests.support.commands import ROOT, wait_until
from tests.support.pages import finished, stored
from tests.support.server import Seat, full_room
from tests.support.tabs import MY_TURN, route
from tests.support.web import call_in_node
from yatzy_agents import review
from yatzy_agents.evaluation.records import Record

pytestmark = pytest.mark.full
FROZEN_HISTORY = ROOT / "tests/released/new-formats/history-1.json"
#: Once is mended by the second try, and twice by looking at the game.
LOSSES = pytest.mark.parametrize("times", [1, 2])


def with_lost_replies(tab, path, times, *taps):
    before = len(tab.statuses(path))
    tab.route(f"{path}$", "lost", times)
    tab.press(*taps)
    tab.wait(1)
    assert tab.statuses(path)[before:][:times] == [200] * times
    assert not tab.text("#trouble")


@LOSSES
def test_lost_reply__to_each_action_against_the_robot(server, open_tab, times):
    tab = open_tab(server.url)
    tab.start()
    for step in (1, 2):
        with_lost_replies(tab, "/moves", times, "#roll")
        assert tab.step == len(stored(server, tab.game_id)["steps"]) == step
    with_lost_replies(tab, "/take-back", times, "#takeBack", "#takeIt")
    assert (tab.step, stored(server, tab.game_id)["take_backs"]) == (1, 1)
    with_lost_replies(tab, "/hint", times, "#hint")
    assert tab.find("dialog tbody tr")
    with_lost_replies(tab, "/resign", times, "#close", "#more", "#resign", "#resignIt")
    assert tab.text("#ending") == tab.say("ending.resignedByYou")


def count_games(server):
    with contextlib.closing(sqlite3.connect(server.data / "yatzy.sqlite3")) as database:
        return database.execute("SELECT count(*) FROM games").fetchone()[0]


def test_lost_reply__to_a_new_game_or_room__makes_only_one(server, open_tab):
    tab, before = open_tab(server.url), count_games(server)
    tab.route("/games$", "lost", 1)
    tab.start()
    tab.route("/rooms", "lost", 2)
    tab.press("h1 a", "#make-room")
    assert tab.text("#trouble")
    tab.press("#make-room")
    assert (bool(tab.find("#link")), count_games(server)) == (True, before + 2)


@LOSSES
def test_lost_reply__to_each_action_in_a_room(impatient, open_tab, times):
    tab, (host, guest) = open_tab(impatient.url), full_room(impatient)
    for seat in (host, guest, host):
        seat.score_best()
    wait_until(lambda: host.look()["presence"] == "left")
    tab.route("/changes", {"status": 429, "json": {"code": "refused"}})  # so no news comes
    tab.sit(host)

    def done_once(path, *taps):
        revision = host.look()["revision"]
        with_lost_replies(tab, path, times, *taps)
        assert host.look()["revision"] == revision + 1
        return tab.all("#offer", "data-state")

    done_once("/claim", "#claim", "#claimIt")
    assert tab.text("#verdict") == tab.say("outcome1")
    assert done_once("/offer", "#again") == ["open"]
    assert done_once("/withdraw", "#withdraw") == ["withdrawn"]
    for number, path, button in ((2, "/decline", "#decline"), (3, "/accept", "#again")):
        guest.post("/offer", number=number)
        tab.reload()
        assert done_once(path, button) == ["declined"] * (number == 2)
    assert tab.game_id == host.game["rematch"]
    host = tab.seat(impatient)
    done_once("/cancel", "#more", "#cancelGame", "#cancelIt")
    assert tab.text("main h2") == tab.say("cancelled")


def test_roll_that_cannot_be_sent__locks_the_board_and_is_not_made_later(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.start()
    tab.route("/api/", "held")
    tab.press("#die-1", "#roll")
    tab.wait(1)
    assert tab.text("#message") == tab.say("slow")
    tab.wait(3)
    assert tab.text("#message") == tab.say("cutOff")
    assert not tab.find(".offer, #roll")
    assert all(tab.all(".die", "disabled"))
    tab.look("cut-off")
    tab.mend_link()
    tab.release()
    assert tab.text("#trouble p") == tab.say("error.not_done")
    tab.look("not-done")
    assert (tab.kept, stored(server, tab.game_id)["steps"]) == (["die-1"], [])
    tab.press("#roll")
    assert (tab.step, tab.text("#trouble")) == (1, "")


def test_swallowed_reply__hides_the_players_turn_for_under_twenty_seconds(server, open_tab):
    tab, (host, guest) = open_tab(server.url), full_room(server)
    tab.route("/changes", "swallowed", 1)
    tab.sit(guest)
    host.score_best()
    assert not tab.find("#throw")
    tab.wait(19)
    tab.sees("#throw")


def test_swallowed_reply_to_a_move__is_overtaken_by_the_rooms_news(server, open_tab):
    tab, (host, _) = open_tab(server.url), full_room(server)
    tab.sit(host)
    tab.route("/moves", "swallowed", 1)
    tab.press("#throw", "#roll")
    tab.sees("[data-step=1]")
    tab.press("#roll")
    tab.release()
    assert (tab.step, tab.text("#trouble")) == (2, "")


@pytest.mark.parametrize("delay", [300, 3000])
def test_slow_link__is_used_again_after_an_outage(server, open_tab, delay):
    tab, before = open_tab(server.url), count_games(server)
    tab.cut_link()
    tab.press("#level-champion")
    assert tab.text("#opponent") == tab.say("fullStrengthForPoints")
    tab.press("#start")
    assert (tab.saved("game", tab.game_id)["device"], count_games(server)) == (True, before)
    tab.mend_link()
    tab.route("/api/", {"delay": delay})
    tab.press("h1 a")
    tab.wait(10)
    assert tab.text("#opponent") == tab.say("fullStrength")
    tab.press("#start")
    tab.wait(4)
    assert "device" not in tab.saved("game", tab.game_id)
    assert count_games(server) == before + 1


def test_game_that_a_stall_left_unused__is_the_next_one(server, open_tab):
    tab, before = open_tab(server.url), count_games(server)
    tab.route("/api/", "swallowed")
    tab.press("#start")
    tab.wait(4)
    assert tab.saved("game", tab.game_id)["device"]
    tab.mend_link()
    tab.release()
    tab.press("h1 a", "#start")
    assert "token" in tab.saved("game", tab.game_id)
    assert count_games(server) == before + 1


def test_six_tabs__hold_one_connection_and_all_follow_the_room(server, open_tab):
    first, (host, guest) = open_tab(server.url), full_room(server)
    first.sit(guest)
    tabs = [first, *(open_tab(server.url + first.get("hash"), beside=first) for _ in range(5))]
    assert first.get("polls") == 1
    tabs.pop().close()  # the one that followed the room
    host.score_best()
    for tab in tabs:
        tab.sees("#throw")
    assert first.get("polls") == 1


def test_fault_in_one_review__is_no_outage(server, open_tab):
    tab = open_tab(server.url, routes=[route("/review", {"status": 500, "json": None})])
    tab.sit(finished(server))
    assert tab.text("#no-review") == tab.say("error.other")
    tab.press("h1 a", "#start")
    assert "token" in tab.saved("game", tab.game_id)


def test_server_that_was_restored__is_believed(server, open_tab):
    tab = open_tab(server.url)
    tab.start()
    backup = stored(server, tab.game_id)
    tab.press("#roll", "#roll")
    with contextlib.closing(sqlite3.connect(server.data / "yatzy.sqlite3")) as database, database:
        update = "UPDATE games SET state = ?, revision = ? WHERE id = ?"
        database.execute(update, [json.dumps(backup), backup["revision"], tab.game_id])
    tab.reload()
    tab.make({"keep": []})
    assert tab.step == len(stored(server, tab.game_id)["steps"]) == 1


def review_and_drill(tab, name):
    """From a finished game's review on the device. Returns its record."""
    assert tab.text(".for-points") == tab.say("forPoints")
    assert tab.text("#course h2") == tab.say("graph.lead")
    if name:
        tab.look(f"device-review-{name}")
    tab.press("#download", "#all-faults")
    reviewed = review(record := tab.get("downloads")[-1])
    assert (record["against"], reviewed["finished"]) == ("points", True)
    own = [each for each in reviewed["decisions"] if each["seat"] == 0 and each["loss"] >= 0.495]
    shown = {each["id"]: each["class"] for each in tab.find(".faults li")}
    assert shown == {f"decision-{each['step']}": each["grade"] for each in own}
    tab.press("[href=#learn]", "[href=#drill]")
    tab.make(next(each["play"] for each in own if tab.get("hash").endswith(f"/{each['step']}")))
    assert tab.text("dialog h2") == tab.say("right")
    tab.press("#next")
    return record


def test_device__plays_reviews_drills_and_matches_with_the_network_off(server, open_tab):
    tab = open_tab(server.url, "fa", routes=[route("/api/", "failed")])
    tab.start("easy")
    assert tab.text("#trouble p") == tab.say("onDeviceText")
    tab.look("device-table")
    tab.press("#hint")
    assert tab.find("dialog .for-points")
    tab.look("device-hint")
    tab.press("#close", "#roll")
    tab.reload()
    tab.play_to_the_end()
    record = review_and_drill(tab, "offline")
    assert record["advised"] == [{"step": 1}]
    tab.press("h1 a", "#level-match", "#start")
    mean = review(record)["optimum"] - review(record)["points_lost"][0]
    assert tab.text("#opposed") == tab.say("strengthOf", strength=max(round(mean), 120))


def test_static_folder__plays_teaches_and_takes_back_under_a_prefix(site, open_tab):
    tab = open_tab(site)
    assert not tab.find("#make-room")
    tab.look("static-home")
    tab.press("#tutor")
    tab.start("champion")
    copy = tab.saved("copy", tab.game_id) | {"dice": [2, 3, 4, 5, 6]}
    tab.store({f"yatzy.v1.copy.{tab.game_id}": json.dumps(copy)})
    tab.make({"score": "ones"})
    assert tab.text("dialog h2") == tab.say("warning.blunder")
    tab.press("#anyway", "#takeBack", "#takeIt")
    assert (tab.step, tab.text("#last")) == (0, "Taken back: Score Ones")
    tab.press("#more", "#tutor", "#close")
    tab.reload()
    tab.play_to_the_end()
    assert review_and_drill(tab, None)["take_backs"] == 1
    assert all(path.startswith("/games/yatzy%20table/static/") for path, _ in tab.get("requests"))
    tab.go("#join/room")
    assert tab.text("#note p") == tab.say("error.no_server")


def test_link_that_stalls_in_mid_turn__costs_one_tap(server, open_tab):
    tab = open_tab(server.url, "fa")
    tab.start()
    tab.score()
    tab.press("#throw", "#roll", "#hint", "#close", "#die-2")
    steps, hand, before = tab.step, tab.hand, stored(server, tab.game_id)
    tab.route("/api/", "held")
    tab.press("#roll")
    tab.wait(4)
    assert tab.find("#on-device")
    tab.reload()
    assert tab.hand == hand
    tab.wait(2)
    tab.press("#on-device")
    assert (tab.step, tab.hand) == (steps, hand)
    tab.play_to_the_end()
    record = review_and_drill(tab, None)
    assert ["".join(map(str, each["dice"])) for each in record["steps"][:steps]] == [
        each.split()[1] for each in before["steps"]
    ]
    assert record["advised"] == [{"step": steps + 1}]

    tab.press("h1 a")
    tab.start()  # a new game does not wait for the server either
    tab.mend_link()
    tab.release()
    tab.go("#history")
    assert [tab.say("onDevice") in line for line in tab.all("#games li")] == [True] * 2
    assert len(tab.find("[href^=#review]")) == 1


def test_servers_finished_game__is_reviewed_and_drilled_offline(server, open_tab):
    tab = open_tab(server.url)
    tab.sit(seat := finished(server))
    tab.cut_link()
    tab.press("#download")
    assert not tab.find(".for-points")
    assert tab.get("downloads") == [seat.get("/record").json()]  # graded as the screen is
    tab.reload()
    review_and_drill(tab, None)


def test_rooms__show_what_the_browser_has_while_offline(server, open_tab):
    tab, (host, guest), (playing, _) = open_tab(server.url), full_room(server), full_room(server)
    for seat in [host, guest] * 13:
        seat.score_best()
    tab.sit(host)
    tab.wait(1)  # so that the room's drills come first
    tab.sit(practice := finished(server))
    tab.sit(playing)
    tab.press("#throw")
    hand = tab.hand
    tab.cut_link()
    tab.reload()
    assert (tab.hand, len(tab.find(".card"))) == (hand, 2)
    tab.go(f"#review/{host.game['id']}")
    assert tab.text("#total-own") == str(host.look()["cards"][0]["total"])
    assert tab.text("#no-review") == tab.say("needsServer")
    tab.look("room-review-offline")
    tab.go("#drill")
    for _ in range(3):
        assert tab.game_id == practice.game["id"]
        tab.score()
        tab.press("#next")
    assert tab.text("#note p") == tab.say("drillsNeedServer")
    tab.mend_link()
    tab.wait(5)
    assert (tab.game_id, bool(tab.find(MY_TURN))) == (host.game["id"], True)


def test_device__grades_and_counts_as_python_does(server):
    same, counted = [], set()
    for record, own in call_in_node("practice/device_checks.mjs", "playGames", server.url, 60):
        pythons = review(Record.from_dict(record))
        assert own["points_lost"] == [pytest.approx(x, abs=0.01) for x in pythons["points_lost"]]
        counted.add(own["points_lost"][0] is None)
        for key in ("luck", "skill", "total"):
            figures = [[each[key] for each in side["players"]] for side in (own, pythons)]
            assert figures[0] == pytest.approx(figures[1], abs=0.01)
        for a, b in zip(own["decisions"], pythons["decisions"], strict=True):
            assert abs(a["loss"] - b["loss"]) < 0.00025
            same.append(a["grade"] == b["grade"])
    assert counted == {True, False}
    assert same.count(False) <= 2 < len(same) // 1000  # only within that rounding of a limit


def test_devices_dice__come_from_the_secure_source_without_bias():
    secure, counting = map(Counter, call_in_node("practice/device_checks.mjs", "rolls", 30_000))
    assert stats.chisquare([secure[face] for face in range(1, 7)]).pvalue > 1e-9
    assert counting == dict.fromkeys(range(1, 7), 252)


def load(tab, data):
    tab.load_file(data if isinstance(data, str) else json.dumps(data))
    return tab.text("#load-outcome")


def test_history__moves_to_another_browser_with_its_drills(server, site, open_tab):
    first = open_tab(server.url)
    first.sit(finished(server))
    first.wait(1)
    first.press("#again", "#throw", "#roll", "[href=#history]", "#save-history")
    assert first.get("timesPersisted") == 1
    lines, (data,) = first.all("#games li"), first.get("downloads")
    frozen = json.loads(FROZEN_HISTORY.read_text())["games"]
    assert set(data["games"][0]) <= {"rules", *(key for game in frozen for key in game)}
    assert set(data["games"][0]["copy"]) == set(frozen[0]["copy"])

    for address in (server.url, site):
        tab = open_tab(f"{address}#history", now=data["games"][1]["began"])
        assert load(tab, data) == tab.say("loaded", count=2, added=2)
        assert tab.all("#games li") == lines
        tab.press("[href=#learn]", "[href=#drill]")
        assert tab.text("main h2") == tab.say("drillTitle", count=3)
        tab.press("[href=#history]", "[href^=#game]")
        assert tab.step == 1
    tab.press("#roll", "[href=#history]")
    assert load(tab, data) == tab.say("loaded", count=2, added=0)
    tab.look("history-loaded")
    tab.press("[href^=#game]")
    assert tab.step == 2  # an older file takes nothing back


def test_history__keeps_both_ways_that_a_game_went_in_two_browsers(site, open_tab):
    first, second = open_tab(site), open_tab(site)
    first.start()
    game = first.get("hash")

    def carry_over():
        first.press("[href=#history]", "#save-history")
        second.go("#history")
        return load(second, first.get("downloads")[-1])

    carry_over()
    for tab in (first, second, first):
        tab.go(game)
        tab.make({"keep": []} if tab is first else {"score": "chance"})
    told = [second.say("loaded", count=1, added=added) for added in (1, 0)]
    assert [carry_over() for _ in range(2)] == told
    assert sorted("Round 2" in line for line in second.all("#games li")) == [False, True]


def test_room_in_a_history__does_not_trouble_a_table_with_no_server(site, open_tab):
    tab = open_tab(f"{site}#history")
    room = {"id": "room", "began": 1, "token": "x", "status": "playing", "myTurn": True}
    load(tab, json.loads(FROZEN_HISTORY.read_text()) | {"games": [room]})
    tab.press("#open-room")
    assert tab.text("#note p") == tab.say("error.no_server")
    tab.press("#home")
    assert (bool(tab.find("#start")), tab.text("#notices")) == (True, "")


def test_history_file__of_version_1_opens_and_a_bad_one_changes_nothing(site, open_tab):
    tab, data = open_tab(f"{site}#history"), json.loads(FROZEN_HISTORY.read_text())
    game = data["games"][0]
    for bad, words in (
        ("", "no_history"),
        (json.dumps(data)[:500], "no_history"),
        ({"format": "yatzy-game"}, "no_history"),
        (data | {"version": 3}, "later_history"),
        (data | {"games": [game, game | {"id": "../x"}]}, "damaged_history"),
        (data | {"games": [game | {"drills": [3]}]}, "damaged_history"),
        (" " * (2**24 + 1), "history_too_large"),
    ):
        assert load(tab, bad) == tab.say(f"error.{words}")
    assert not tab.find("#games li")
    load(tab, "\ufeff" + json.dumps(data, indent=2).replace("\n", "\r\n"))
    tab.press("[href^=#review]")
    assert tab.text("#total-own") == str(game["own"])
    assert tab.find(f"#decision-{game['drills'][0]['step']}")


@pytest.mark.parametrize("forgets", [True, False])
def test_returning_player__is_offered_the_file_if_the_browser_forgets(server, open_tab, forgets):
    tab = open_tab(server.url, "fa", forgets=forgets)
    tab.sit(Seat(server))
    tab.go("#")
    assert not tab.find("#reminder")
    tab.jump(24 * 3600)
    assert bool(re.search("هفت روز.*صفحهٔ اصلی", tab.text("#reminder"))) == forgets
    if forgets:
        tab.look("reminder")
        tab.press("#save-history")
        assert (len(tab.get("downloads")[0]["games"]), tab.find("#reminder")) == (1, [])
