"""The table on the device: offline, as static files, and across a link that stalls."""

import json
import re
from collections import Counter

import pytest
from playwright.sync_api import expect
from scipy import stats

from tests.support.commands import ROOT, yatzy_json
from tests.support.pages import (
    MY_TURN,
    SMALL,
    downloaded,
    finished,
    game_id,
    give_seat,
    in_module,
    look,
    make,
    play_to_the_end,
    press,
    roll,
    say,
    score,
    skip_to_my_turn,
    start,
    step_of,
    stored,
)
from tests.support.proxies import StallingLink
from tests.support.web import static_host
from yatzy_agents import review
from yatzy_agents.evaluation.records import Record

FROZEN_HISTORY = ROOT / "tests/released/new-formats/history-1.json"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The address of a static table, under a path prefix."""
    folder = tmp_path_factory.mktemp("host")
    yatzy_json("site", "--out", folder / "games/yatzy table")
    with static_host(folder) as host:
        yield f"{host.url}/games/yatzy%20table/"


def on_device(page, method, *arguments):
    call = f"m.device.{method}(...given, new AbortController().signal)"
    return in_module(page, "backends/device", call, list(arguments))


def review_and_drill(page, name):
    """From a finished game's review. Returns its record."""
    expect(page.locator(".for-points")).to_have_text(say(page, "forPoints"))
    look(page, f"device-review-{name}")
    path = downloaded(page, "#download")
    record, reviewed = json.loads(path.read_text()), yatzy_json("review", path)
    assert (record["against"], reviewed["finished"]) == ("points", True)
    own = [each for each in reviewed["decisions"] if each["seat"] == 0 and each["loss"] >= 0.495]
    own.sort(key=lambda each: -each["loss"])
    shown = page.locator(".faults > li").evaluate_all("all => all.map((a) => [a.id, a.className])")
    assert dict(shown) == {f"decision-{each['step']}": each["grade"] for each in own}
    press(page, "[href='#learn']", "[href='#drill']")
    page.wait_for_selector(MY_TURN)
    make(page, next(each["play"] for each in own if str(each["step"]) == game_id(page)))
    expect(page.locator("dialog h2")).to_have_text(say(page, "right"))
    look(page, f"device-drill-{name}")
    press(page, "#next")
    return record


def test_one_visit__lets_a_whole_game_be_played_with_the_network_off(server, visit):
    page = visit(server.url, SMALL, "fa", keeps_page=True)
    page.context.set_offline(True)
    page.reload()
    press(page, "#first-turn")
    page.wait_for_selector(MY_TURN)
    press(page, "h1 a")
    start(page, "easy")
    expect(page.locator("#trouble p")).to_have_text(say(page, "onDeviceText"))
    look(page, "device-table")
    press(page, "#hint")
    expect(page.locator("dialog .for-points")).to_be_visible()
    look(page, "device-hint")
    press(page, "#close")
    roll(page)
    page.reload()
    play_to_the_end(page)
    record = review_and_drill(page, "offline")
    assert record["advised"] == [{"step": 1}]
    press(page, "h1 a")
    page.check("[value=match]")
    mean = review(record)["optimum"] - review(record)["points_lost"][0]
    press(page, "#start")
    named = say(page, "strengthOf", strength=max(round(mean), 120))
    expect(page.locator("#opposed")).to_have_text(named)


def test_static_folder__plays_teaches_and_takes_back_under_a_prefix(site, visit):
    page = visit(site, SMALL, "en", keeps_page=True)
    requests = []
    page.on("request", lambda sent: requests.append(sent.url))
    assert page.locator("#make-room").count() == 0
    look(page, "static-home")
    page.check("#tutor")
    start(page, "champion")
    worst = on_device(page, "hint", game_id(page), 1)["moves"][-1]
    make(page, worst["move"])
    expect(page.locator("dialog h2")).to_have_text(say(page, "warning.blunder"))
    press(page, "#anyway")
    skip_to_my_turn(page, 0)
    press(page, "#takeBack", "#takeIt")
    page.wait_for_selector(f'{MY_TURN}[data-step="0"]')
    expect(page.locator("#last")).to_contain_text("Taken back")
    press(page, "#more", "#tutor", "#close")
    page.context.set_offline(True)
    page.reload()
    play_to_the_end(page)
    assert review_and_drill(page, "static")["take_backs"] == 1
    assert all(each.startswith((site, "blob:")) and "/api/" not in each for each in requests)
    page.goto(f"{site}#join/room")
    expect(page.locator("#note p")).to_have_text(say(page, "error.no_server"))


def test_link_that_stalls_in_mid_turn__costs_one_tap(server, visit):
    with StallingLink(server.port) as link:
        page = visit(link.url, SMALL, "fa", keeps_page=True)
        start(page)
        score(page)
        skip_to_my_turn(page, 0)
        roll(page)
        press(page, "#hint", "#close", "#die-2")
        steps, dice = (
            step_of(page),
            page.locator(".die").evaluate_all("a => a.map((d) => d.ariaLabel)"),
        )
        before = stored(server, game_id(page))

        link.is_stalled = True
        press(page, "#roll")
        expect(page.locator("#on-device")).to_be_visible(timeout=10_000)
        look(page, "stalled")
        page.reload()  # the page opens from its cache, and offers the same
        press(page, "#on-device")
        page.wait_for_selector(f'{MY_TURN}[data-step="{steps}"]')
        assert page.locator(".die").evaluate_all("a => a.map((d) => d.ariaLabel)") == dice
        play_to_the_end(page)
        record = review_and_drill(page, "stalled")
        assert ["".join(map(str, each["dice"])) for each in record["steps"][:steps]] == [
            each.split()[1] for each in before["steps"]
        ]
        assert record["advised"] == [{"step": steps + 1}]

        press(page, "h1 a")
        start(page)  # a new game does not wait for the server either
        link.is_stalled = False
        press(page, "[href='#history']")
        expect(page.locator("#games li")).to_contain_text([say(page, "onDevice")] * 2)
        assert page.locator("[href^='#review']").count() == 1


def test_servers_finished_game__is_reviewed_and_drilled_offline(server, visit):
    page = visit(server.url, SMALL, keeps_page=True)
    give_seat(page, finished(server), "review")
    page.wait_for_selector("#decisions")
    assert page.locator(".for-points").count() == 0
    page.context.set_offline(True)
    page.reload()
    review_and_drill(page, "servers")


def test_device__grades_and_counts_as_python_does(site, visit):
    page = visit(site, fake_clock=True)
    script = """async (games) => {
        const { device } = m, { signal } = new AbortController(), found = [];
        for (let count = 0; count < games; count++) {
            let { game } = await device.start({ strength: 120 + count }, signal);
            const { id } = game;
            while (game.status === "playing") {
                const { step, revision, dice, offers, rolls_left } = game, luck = Math.random();
                const boxes = Object.keys(offers), score = boxes[step % boxes.length];
                const keep = rolls_left && luck < 0.6 && dice.slice(0, step % 5);
                if (luck > 1 - count / 150) await device.hint(id, revision, signal);
                const play = (move, tutor) => device.move(id, { revision, move, tutor }, signal);
                game = await play(keep ? { keep } : { score }, step % 3 === 0);
                if (game.warning) game = await play(game.warning.moves[0].move);
            }
            found.push([await device.record(id, signal), await device.review(id, signal)]);
        }
        return found;
    }"""
    same, counted = [], set()
    for record, own in in_module(page, "backends/device", f"({script})(given)", 60):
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


def test_devices_dice__come_from_the_secure_source_without_bias(site, visit):
    page = visit(site, fake_clock=True)
    faces = Counter(in_module(page, "backends/dice", "m.rollDice(given)", 30_000))
    assert stats.chisquare([faces[face] for face in range(1, 7)]).pvalue > 1e-9
    page.evaluate("let byte = 0; void (crypto.getRandomValues = (bytes) => bytes.fill(byte++))")
    faces = Counter(in_module(page, "backends/dice", "m.rollDice(given)", 252 * 6))
    assert faces == dict.fromkeys(range(1, 7), 252)


def load(page, data):
    buffer = data if isinstance(data, bytes) else json.dumps(data).encode()
    file = {"name": "history.json", "mimeType": "application/json", "buffer": buffer}
    page.evaluate("document.querySelector('#load-outcome').textContent = ''")
    page.set_input_files("#history-file", file)
    expect(page.locator("#load-outcome")).not_to_be_empty()
    return page.inner_text("#load-outcome")


def test_history__moves_to_another_browser_with_its_drills(server, site, visit):
    first = visit(server.url, SMALL, fake_clock=True)
    first.evaluate("void (navigator.storage.persist = async () => (window.isAsked = true))")
    give_seat(first, finished(server), "review")
    first.wait_for_selector("#decisions")
    press(first, "#again")
    roll(first)
    assert first.evaluate("window.isAsked")
    press(first, "[href='#history']")
    lines = first.locator("#games li").all_inner_texts()
    data = json.loads(downloaded(first, "#save-history").read_text())

    for address in (server.url + "/", site):
        page = visit(f"{address}#history", SMALL, fake_clock=True)
        assert load(page, data) == say(page, "loaded", count=2, added=2)
        assert page.locator("#games li").all_inner_texts() == lines
        look(page, "history-loaded")
        press(page, "[href='#learn']", "[href='#drill']")
        expect(page.locator("main h2")).to_have_text(say(page, "drillTitle", count=3))
        press(page, "[href='#history']", "[href^='#game']")
        page.wait_for_selector(f'{MY_TURN}[data-step="1"]')
    roll(page)
    press(page, "[href='#history']")
    assert load(page, data) == say(page, "loaded", count=2, added=0)
    press(page, "[href^='#game']")
    page.wait_for_selector(f'{MY_TURN}[data-step="2"]')  # an older file takes nothing back


def test_history__keeps_both_ways_that_a_game_went_in_two_browsers(site, visit):
    first, second = (visit(site, fake_clock=True) for _ in range(2))
    start(first)
    game = first.url

    def carry_over():
        for page in (first, second):
            press(page, "[href='#history']")
        return load(second, downloaded(first, "#save-history").read_bytes())

    carry_over()
    for page, act in ((first, roll), (second, score), (first, roll)):
        page.goto(game)
        page.wait_for_selector(MY_TURN)
        act(page)
    assert [carry_over() for _ in range(2)] == [
        say(second, "loaded", count=1, added=n) for n in (1, 0)
    ]
    lines = sorted(
        second.locator("#games li").all_inner_texts(), key=lambda line: "Round 2" in line
    )
    assert ["Round 2" in line for line in lines] == [False, True]


def test_room_in_a_history__does_not_trouble_a_table_with_no_server(site, visit):
    page = visit(f"{site}#history", SMALL, fake_clock=True)
    room = {"id": "room", "began": 1, "token": "x", "status": "playing", "myTurn": True}
    load(page, json.loads(FROZEN_HISTORY.read_text()) | {"games": [room]})
    press(page, "#open-room")
    expect(page.locator("#note p")).to_have_text(say(page, "error.no_server"))
    press(page, "#home")
    page.wait_for_selector("#start")
    assert page.inner_text("#notices") == ""


def test_history_file__of_version_1_opens_and_a_bad_one_changes_nothing(site, visit):
    page = visit(f"{site}#history", SMALL, fake_clock=True)
    data = json.loads(FROZEN_HISTORY.read_text())
    game = data["games"][0]
    for bad, words in (
        (b"", "no_history"),
        (json.dumps(data).encode()[:500], "no_history"),
        ({"format": "yatzy-game"}, "no_history"),
        (data | {"version": 2}, "later_history"),
        (data | {"games": [game, game | {"id": "../x"}]}, "damaged_history"),
        (data | {"games": [game | {"drills": [3]}]}, "damaged_history"),
        (b" " * (2**24 + 1), "history_too_large"),
    ):
        assert load(page, bad) == say(page, f"error.{words}")
    assert page.locator("#games li").count() == 0
    load(page, b"\xef\xbb\xbf" + json.dumps(data, indent=2).replace("\n", "\r\n").encode())
    press(page, "[href^='#review']")
    expect(page.locator("#total-own")).to_have_text(str(game["own"]))
    expect(page.locator(f"#decision-{game['drills'][0]['step']}")).to_have_class(re.compile("."))
