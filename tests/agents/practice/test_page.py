"""A game on the page, in a real browser against a real server."""

import contextlib
import itertools
import re
import sqlite3

from playwright.sync_api import expect

from tests.support.commands import wait_until, yatzy_json
from tests.support.pages import (
    DESKTOP,
    MY_TURN,
    PHONE,
    SMALL,
    arrange,
    game_id,
    give_seat,
    in_module,
    look,
    press,
    roll,
    say,
    score,
    skip_to_my_turn,
    start,
    step_of,
    stored,
)
from tests.support.samples import card_without
from tests.support.server import Seat
from yatzy_agents.practice.page import STATIC
from yatzy_env import BOXES, Card


def test_page__plays_a_whole_game_and_reviews_it(server, visit):
    page = visit(server.url, PHONE, "fa")
    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    look(page, "home")
    start(page)
    for round_ in range(13):
        page.wait_for_selector(MY_TURN)
        if round_ == 7:
            press(page, "#die-4")
            kept = page.get_attribute("#die-4", "aria-label")
            roll(page)
            assert page.get_attribute("#die-4", "aria-label") == kept
            look(page, "table")
            press(page, "#hint")
            expect(page.locator("dialog tbody tr").first).to_be_visible()
            look(page, "hint")
            press(page, "#close")
            page.wait_for_selector("main:not([aria-busy])")
        before = step_of(page)
        score(page)
        skip_to_my_turn(page, before)
    page.wait_for_selector("#decisions")
    look(page, "review")
    totals = [page.inner_text(f"#total-{side}") for side in ("own", "other")]
    assert all(re.fullmatch("[۰-۹]+", total) for total in totals)

    with page.expect_download() as download:
        page.click("#download")
    review = yatzy_json("review", download.value.path())
    assert review["finished"]
    assert [player["total"] for player in review["players"]] == list(map(int, totals))

    page.click("[href='#history']")
    expect(page.locator("#games li")).to_contain_text([totals[0]])
    page.click("[href='#rules']")
    expect(page.locator("article")).to_contain_text("جوکر")
    look(page, "rules")


def test_page__shows_the_robots_turn_at_its_own_pace(server, visit):
    page = visit(server.url, fake_clock=True)
    start(page)
    page.evaluate("""() => {
        window.shown = [];
        const note = () => shown.push([document.querySelector("#message").innerText, Date.now()]);
        new MutationObserver(note).observe(document.querySelector("main"), { childList: true });
    }""")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    score(page)
    page.wait_for_selector("#skip:enabled")  # no time passes before the reply, however slow it is
    wait_until(lambda: page.clock.run_for(300) or page.inner_text(".round") == "Round 2 of 13")
    _, *beats = page.evaluate("shown")
    assert beats[0][0].startswith("Robot rolled")
    assert beats[-2][0].startswith("Robot scored")
    assert all(later - earlier > 900 for (_, earlier), (_, later) in itertools.pairwise(beats))


def focused_after(page, key):
    page.keyboard.press(key)
    return page.evaluate("document.activeElement.id")


def test_page__works_by_keyboard_and_survives_a_reload(server, visit):
    page = visit(server.url, DESKTOP)
    expect(page.locator("html")).to_have_attribute("dir", "ltr")
    start(page)
    arrange(server, page, dice=[1, 2, 2, 4, 6])
    look(page, "desktop")
    page.keyboard.press("1")
    expect(page.get_by_role("button", name="Die 1")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("r")
    expect(page.locator("#rolls-left")).to_have_text("Rolls left: 1")
    offers = page.locator(".offer").all_inner_texts()
    page.reload()
    expect(page.locator(".offer")).to_have_text(offers)
    expect(page.locator(".die[aria-pressed=true]")).to_have_count(1)
    page.focus("main")
    stops = [focused_after(page, "Tab") for _ in range(3)]
    assert stops == ["box-ones", "die-0", "roll"]
    keys = ["Shift+Tab", "ArrowRight", "ArrowRight", "ArrowLeft", "Shift+Tab", "ArrowLeft"]
    assert [focused_after(page, key) for key in keys] == [
        *("die-0", "die-1", "die-2", "die-1", "box-ones", "about-ones")
    ]
    keys = ["ArrowRight"] * 3 + ["ArrowDown"] * 6
    assert [focused_after(page, key) for key in keys][2:] == [f"box-{box}" for box in BOXES[6:]]
    page.keyboard.press("Enter")
    assert step_of(page) == 1  # choosing a box does not score it
    page.keyboard.press("Enter")
    expect(page.locator("#announcer")).to_contain_text("in Chance")


def test_tutor__warns_before_a_costly_move_and_says_why(server, visit):
    page = visit(server.url, SMALL, "fa")
    page.check("#tutor")
    start(page)
    arrange(server, page, dice=[2, 3, 4, 5, 6])
    press(page, "#box-yatzy", "#confirm")
    better = say(page, "move.score", box=say(page, "large_straight"))
    expect(page.locator("dialog h3")).to_have_text(say(page, "playThis", move=better))
    expect(page.locator(".advised p")).to_contain_text(re.compile("scores 40|۴۰ امتیاز"))
    look(page, "tutor")
    press(page, "#rethink")
    page.wait_for_selector("main:not([aria-busy])")
    press(page, "#box-large_straight", "#confirm")
    expect(page.locator("#total-own")).to_have_text(re.compile("40|۴۰"))
    assert stored(server, game_id(page))["advised"] == {"1": 31 + BOXES.index("yatzy")}


def test_tutor__marks_nothing_when_silent_and_lets_the_player_insist(server, visit):
    page = visit(server.url)
    page.check("#tutor")
    start(page, "champion")
    arrange(server, page, dice=[2, 3, 4, 5, 6])
    press(page, "#box-large_straight", "#confirm")
    skip_to_my_turn(page, 0)
    assert "advised" not in stored(server, game_id(page))
    arrange(server, page, dice=[6] * 5)
    press(page, "#box-sixes", "#confirm", "#anyway")
    expect(page.locator("#total-own")).to_have_text("70")


def test_table__keeps_the_others_last_score_and_names_its_bonus_apart(server, visit):
    host = Seat(server, "rooms", name="Mina")
    guest = Seat(server, f"games/{host.game['id']}/join")
    page = visit(server.url, SMALL, "en")
    give_seat(page, guest)
    card = Card.from_dict({"threes": 12, "fours": 20, "fives": 25}).columns
    stored(server, host.game["id"], cards=[card] * 2, dice=[1, 2, 2, 3, 6])
    assert host.send({"score": "sixes"}).json()["recent"][-1]["gain"] == 41
    skip_to_my_turn(page, 0)
    roll(page)
    page.reload()
    expect(page.locator("#last")).to_contain_text("scored 6 in Sixes, and a bonus of 35.")
    look(page, "bonus")


def test_page__says_why_a_joker_forces_a_box(server, visit):
    page = visit(server.url)
    start(page)
    card = card_without("fives", "chance", yatzy=50, sixes=24, fours=16)
    arrange(server, page, card, dice=[5] * 5)
    expect(page.locator("#message")).to_contain_text("must go in Fives")
    expect(page.locator(".offer")).to_have_accessible_name("25 +135 bonus, in Fives")
    look(page, "joker")


def test_page__has_every_text_in_both_languages(server, visit):
    page = visit(server.url)
    texts = [in_module(page, name, "m.default") for name in ("en", "fa")]
    english, persian = (
        {key: set(re.findall(r"\{\w+}", text)) for key, text in each.items()} for each in texts
    )
    assert english == persian
    code = "".join(each.read_text() for each in STATIC.rglob("*.js"))
    assert set(re.findall(r'\bt\("([\w.]+)"', code)) <= set(english)
    page.click("#language")
    page.reload()
    expect(page.locator("h1")).to_have_text("یاتزی")


def test_game_that_the_server_lacks__says_so_and_can_be_removed(server, visit):
    page = visit(server.url, SMALL, "en")
    start(page)
    with contextlib.closing(sqlite3.connect(server.data / "yatzy.sqlite3")) as database, database:
        database.execute("DELETE FROM games WHERE id = ?", [game_id(page)])
    for find_out in (lambda: press(page, "#roll"), page.reload):
        find_out()
        expect(page.locator("#note p")).to_have_text(say(page, "gone"))
    look(page, "gone")
    press(page, "#remove", "#removeIt")
    expect(page.locator("main")).to_contain_text(say(page, "noHistory"))


def test_docs__send_requests_with_a_token_and_nothing_from_other_hosts(server, visit):
    seat, page = Seat(server), visit(server.url + "/docs", DESKTOP)
    page.get_by_role("button", name="Authorize").click()
    page.fill("#auth-bearer-value", seat.token)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Close").last.click()
    for route in ("move", "games/{game_id}/moves"):
        block = page.locator(f'.opblock:has([data-path="/api/v1/{route}"])')
        block.locator(".opblock-summary-control").click()
        if "{" in route:
            block.get_by_placeholder("game_id").fill(seat.game["id"])
        block.get_by_role("button", name="Execute").click()
        expect(block.locator(".live-responses-table tbody .response-col_status")).to_have_text(
            "200"
        )
    assert seat.look()["step"] == 1
