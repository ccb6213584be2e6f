"""The table under other rules, and its old games once the rules have changed."""

import json
import os
import re
import shutil
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import plain_rules
from tests.support.commands import ROOT, run
from tests.support.pages import play_to_the_end, press, start
from tests.support.players import Slipping, recorded_games
from tests.support.server import Seat, ThreadServer, full_room
from tests.support.small_rules import OTHER, SMALL, rules_file
from tests.support.web import static_host
from yatzy_agents import evaluate, recommend_strength, review
from yatzy_agents.evaluation.optimal_robot import OptimalRobot
from yatzy_agents.exact.solver import solution
from yatzy_agents.languages import shipped
from yatzy_agents.practice import card_layout, lessons
from yatzy_env import Rules, YatzyError

NEW = ROOT / "tests/released/new-formats"


def play_out(seat):
    while seat.game["status"] == "playing":
        seat.score_best()
    return seat


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with ThreadServer(tmp_path_factory.mktemp("data"), rules=SMALL) as server:
        yield server


@pytest.mark.parametrize("strength", [100, 150, "hard"])
def test_optimal__averages_the_strength_that_is_asked_of_it(strength):
    robot = OptimalRobot(Rules.named("yacht"))
    robot.level = strength
    wanted = 245 * 191.760879752 / 254.58772873 if strength == "hard" else strength
    found = evaluate(robot, 2000, seed=32, rules="yacht").headline()
    assert found["adjusted_mean"] == pytest.approx(wanted, abs=2.5)


@pytest.mark.parametrize("name", plain_rules.EVERY)
def test_lessons_and_layout__agree_with_the_plain_rules_and_have_their_words(name):
    plain, english = plain_rules.EVERY[name], shipped()["en"]
    rules = Rules.named(plain)
    found, layout = lessons.answered(rules, []), card_layout.layout(rules)
    assert bool(found["joker"]) == (rules.joker != "none")
    assert bool(found["bonuses"]) == bool(rules.upper_bonus or rules.yatzy_bonus)
    sums = [each for lesson in found.values() for each in lesson if "box" in each]
    assert {each["box"] for each in sums} >= set(rules.boxes[rules.n_upper :])
    for each in sums:
        card, answer = each["cards"][0]["boxes"], each["answer"]
        assert answer["points"] == plain_rules.points(each["dice"], each["box"], card, plain)
        assert len(each["choices"]) == 3
        assert answer["total"] in each["choices"]
    if rules.upper_bonus:
        assert found["bonuses"][0]["answer"]["upper_bonus"] == plain["upper_bonus"]
    boxes = [box for section in layout["sections"] for box in section["boxes"]]
    assert sorted(box["name"] for box in boxes) == sorted(plain["boxes"])
    for box in boxes:
        assert 0 < box["points"] == plain_rules.points(box["example"], box["name"], {}, plain)
    keys = set(re.findall(r'"key": "(.*?)"', json.dumps([found, layout])))
    assert keys <= english.words.keys()


def test_server__plays_reviews_and_counts_under_its_rules(club):
    assert club.http.get("/healthz").json()["robot"] == "optimal"
    lowest, highest = club.http.get("/api/v1/levels").json()["strengths"]
    seat = Seat(club, strength=(strength := round((lowest + highest) / 2)))
    assert list(seat.game["offers"]) == SMALL["boxes"]
    assert seat.get("/hint").json()["win_chance_against"] == f"robot@{strength}"
    record = play_out(seat).get("/record").json()
    assert (Rules.named(record["rules"]), record["strength"]) == (Rules.named(SMALL), strength)
    chances = [each["win_chance"] for each in seat.get("/review").json()["decisions"]]
    assert chances == [each["win_chance"] for each in review(record)["decisions"]]
    assert club.http.get("/api/v1/lessons").json()["joker"][0]["joker"] == "any"


def test_recommendation__passes_over_the_games_from_before_the_rules_changed(club):
    def ask(records):
        return club.http.post("/api/v1/strength", json={"records": records, "seat": 0}).json()

    old = [record.to_dict() for record in recorded_games(Slipping(0.2), "easy", 2, seed=1)]
    new = [play_out(Seat(club, level="easy")).get("/record").json() for _ in range(3)]
    lost = sum(-review(each, against="points")["players"][0]["skill"] for each in new) / 3
    found = recommend_strength(old + new, seat=0, rules=SMALL)
    assert (found["games"], found["passed_over"]) == (3, 2)
    assert found["player_mean"] == pytest.approx(solution(SMALL).expected_score - lost)
    assert ask(old + new) == found
    assert recommend_strength(old + new, seat=0) == recommend_strength(old, seat=0) | {
        "passed_over": 3
    }
    assert ask(old)["code"] == "no_games"
    with pytest.raises(YatzyError, match="plays forced-joker, but the games are of Club"):
        recommend_strength(new, seat=0)
    with pytest.raises(YatzyError, match="for the rules forced-joker"):
        recommend_strength(new, seat=0, robot="robot", rules=SMALL)


def test_serving_and_writing_a_site__import_no_torch():
    script = """if True:
        import sys
        from pathlib import Path
        from yatzy_agents.practice import app, settings, static_site
        app.create_app(settings.Settings(rules=sys.argv[1]))
        static_site.write_site(Path("public"), rules=sys.argv[1])
        print("torch" in sys.modules)
    """
    assert run(sys.executable, "-c", script, rules_file(OTHER)) == "False\n"


def test_metrics__count_each_finished_game_once_by_level_and_outcome():
    with ThreadServer("data", rules=OTHER) as server:
        outcomes = [play_out(Seat(server, level="easy")).game["outcome"] for _ in range(5)]
        (seat := Seat(server, level="hard")).score_best()
        seat.post("/resign"), seat.post("/resign")
        Seat(server, level="hard").post("/cancel")
        host, guest = full_room(server)
        host.post("/resign"), host.post("/offer", number=1), guest.post("/decline", number=1)
        lines = server.http.get("/metrics").text.splitlines()
    names = {1: "won", 0: "drawn", -1: "lost"}
    wanted = {("easy", names[each]): outcomes.count(each) for each in outcomes}
    assert {line for line in lines if line.startswith("yatzy_results_total")} == {
        f'yatzy_results_total{{level="{level}",outcome="{outcome}"}} {count}.0'
        for (level, outcome), count in (wanted | {("hard", "resigned"): 1}).items()
    }
    assert 'yatzy_games_total{event="resigned",kind="room"} 1.0' in lines


def test_server__goes_on_with_old_games_under_their_rules_and_rematches_under_its_own():
    with ThreadServer("data", rules=SMALL) as server:
        (practice := Seat(server, level="easy")).score_best()
        host, guest = full_room(server)
    server.settings["rules"] = OTHER
    with server:
        assert practice.get("/hint").json()["position"]["rules"]["name"] == "Club"
        assert list(play_out(practice).game["cards"][1]["boxes"]) == SMALL["boxes"]
        assert practice.get("/review").json()["finished"]
        own = {"games": [{"id": practice.game["id"], "token": practice.token}]}
        assert server.http.post("/api/v1/match", json=own).json()["code"] == "no_games"
        assert list(host.look()["offers"]) == SMALL["boxes"]
        guest.post("/resign")
        assert list(guest.post("/rematch").json()["offers"]) == OTHER["boxes"]


def test_database__with_games_of_several_rules_opens_whole():
    shutil.copytree(NEW / "database-with-rules", "data")
    with ThreadServer("data") as server:
        for each in json.loads(Path("data/seats.json").read_text()):
            seat = Seat.again(server, each["token"], each["game"])
            assert seat.look().items() >= each["game"].items()
            assert play_out(seat).get("/record").json()["rules"] == each["rules"]


def test_page__teaches_plays_and_drills_other_rules_online_and_on_the_device(club, open_tab):
    tab = open_tab(f"{club.url}#rules", "fa")
    assert tab.all("dt") == [tab.say(f"box.{box}") for box in SMALL["boxes"]]
    assert tab.say("rules.upper_bonus", goal=27, bonus=20) in tab.text("article")
    assert tab.say("rules.freeJoker") in tab.text("article")
    tab.look("house-rules")
    tab.go("#learn/bonuses")
    tab.press("#answer-32")
    assert tab.text("#dialog-title") == tab.say("right")
    for is_online in (True, False):
        tab.go("#")
        tab.start("hard")
        tab.press("#hint")
        assert len(tab.find("dialog tbody tr")) == 4
        tab.press("#close")
        tab.look("house-table")
        while not tab.find("#result, #verdict"):
            tab.throw()
            tab.press("#" + tab.all(".offer", "id")[-1], "#confirm")
        tab.wait(7)
        tab.press("#download")
        record = tab.get("downloads")[-1]
        assert (record["strength"], record["against"] == "points") == ("hard", not is_online)
        assert review(record)["rules"] == Rules.named(SMALL).stored()
        tab.go("#drill")
        assert len(tab.find(".offer")) <= 5 == len(tab.find(".about")) - 1
        tab.cut_link()


def test_page__draws_a_servers_old_game_even_if_it_never_saw_those_rules(open_tab):
    with ThreadServer("data", rules=SMALL) as server:
        seat = Seat(server, level="easy")
    server.settings["rules"] = OTHER
    with server:
        (tab := open_tab(server.url)).sit(seat)
        tab.throw()
        assert tab.all(".offer", "id") == [f"box-{box}" for box in SMALL["boxes"]]
        tab.go("#rules")
        assert len(tab.find("dt")) == 5
        tab.go(f"#game/{seat.game['id']}")
        tab.play_to_the_end()
        tab.go("#history")
        assert "Round 5 of 5" in tab.text("#games")
        assert "other rules" in tab.text("#games")
        assert not tab.find("#trend")


def test_device__plays_on_after_the_rules_change_or_else_still_shows_the_game(open_tab, write_site):
    write_site("--out", "public", "--rules", rules_file(SMALL))
    with static_host("public") as host:
        (tab := open_tab(host.url)).start()
        tab.score()
        table = tab.get("hash")
        tab.wait(7)
        card = tab.all(".filled")
        assert write_site("--out", "public", "--rules", rules_file(OTHER))["earlier_rules"] == [
            "Club"
        ]
        stored = tab.get("stored")
        tab.reload()
        assert tab.all(".filled") == card
        tab.play_to_the_end()
        assert tab.find("#split")
        tab.press("#again", "#throw")
        assert len(tab.find(".offer")) == 3

        shutil.rmtree("public/static")
        write_site("--out", "public", "--rules", rules_file(OTHER))
        tab = open_tab(host.url + table, stored=stored)
        assert (tab.all(".filled"), tab.find("#throw, .offer")) == (card, [])
        assert tab.text("#message") == tab.say("error.other_rules")
        tab.look("other-rules")


def test_games_of_0fa7f7d__are_of_the_default_rules_wherever_they_are_opened(club, open_tab):
    tab = open_tab(f"{club.url}#history")
    tab.load_file((NEW / "history-1.json").read_text("utf-8"))
    game = json.loads((NEW / "history-1.json").read_bytes())["games"][0]
    tab.go(f"#review/{game['id']}")
    assert (tab.text("#total-own"), tab.text(".round")) == (str(game["own"]), "Round 13 of 13")
    assert tab.find("#decisions")


def test_history_and_storage__with_other_rules_open_whole(club, open_tab):
    text = (NEW / "history-2.json").read_text("utf-8")
    (game,) = json.loads(text)["games"]
    (loaded := open_tab(f"{club.url}#history")).load_file(text)
    kept = open_tab(
        club.url, stored=json.loads((NEW / "local-storage-with-rules.json").read_bytes())
    )
    for tab in (loaded, kept):
        tab.go(f"#game/{game['id']}")
        assert tab.text("#total-own") == str(game["own"])
        tab.play_to_the_end()
        assert len(tab.find(".filled")) >= 2 * len(SMALL["boxes"])


def test_site__keeps_the_rules_of_earlier_releases_in_its_folder(write_site):
    for release in ("0" * 12, "1" * 12):  # the first is as 0fa7f7d left it
        Path("public/static", release).mkdir(parents=True)
        Path("public/static", release, "page.html").touch()
    shutil.copy(NEW / "table-rules-1.json", Path("public/static", release, "rules.json"))
    for _ in range(2):
        made = write_site("--out", "public", "--rules", rules_file(OTHER))
        assert sorted(made["earlier_rules"]) == ["Two boxes", "forced-joker"]
        assert len(list(Path("public").glob("static/*/robot*.json"))) == 3


def test_table__claims_no_level_below_what_its_robot_can_average():
    with ThreadServer("data", rules={"boxes": ["chance"]}) as server:
        means = server.http.get("/api/v1/levels").json()["means"]
    assert means["beginner"] > 17.5  # the mean of one roll; its target is 15.6


def test_one_visit__moves_on_to_new_rules_and_lets_an_old_game_end_offline(visit, write_site):
    write_site("--out", "public", "--rules", rules_file(SMALL))
    with static_host("public") as host:
        page = visit(host.url, keeps_page=True)
        start(page)
        write_site("--out", "public", "--rules", rules_file(OTHER))
        os.utime("public/worker.js", (time.time() + 2,) * 2)  # the host's dates are whole seconds
        with page.expect_response("**/robot-house-*.json", timeout=90_000):
            page.goto(f"{host.url}/index.html")
        expect(page.locator("#under-way")).to_contain_text("other rules")
    page.context.set_offline(True)
    page.reload()
    press(page, "#under-way .game")
    play_to_the_end(page)
    expect(page.locator(".round")).to_have_text("Round 5 of 5")
