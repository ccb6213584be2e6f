"""The page, in a real browser against a real server. YATZY_SCREENSHOTS=FOLDER keeps pictures."""

import itertools
import json
import os
import re
import sqlite3
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.commands import BROWSER_FLAGS, wait_until, yatzy_json
from tests.support.samples import card_without
from tests.support.server import Seat, Server
from yatzy_env import Card

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 800}
MY_TURN = '.table[data-mine="true"]'
expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser):
    """Opens a page in a new profile. Script errors and requests to other hosts fail the test."""
    pages, problems = [], []

    def open_page(url, viewport=PHONE, locale="en"):
        page = browser.new_context(
            viewport=viewport, locale=locale, reduced_motion="reduce"
        ).new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "console", lambda line: "Content Security" in line.text and problems.append(line.text)
        )
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or problems.append(sent.url))
        page.goto(url)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert problems == []


def look(page, name):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert not re.search(r"undefined|NaN|null|\[object", page.inner_text("body"))
    if folder := os.environ.get("YATZY_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def step_of(page):
    return int(page.get_attribute(".table", "data-step"))


def roll(page):
    before = step_of(page)
    page.click("#roll")
    page.wait_for_selector(f'{MY_TURN}[data-step="{before + 1}"]')


def score(page):
    offers = page.locator(".offer").all()
    max(offers, key=lambda offer: int(offer.inner_text().split()[0])).click()
    page.click("#confirm")


def skip_to_my_turn(page, after):
    """Presses Skip whenever it shows. Waiting to click it could miss it on a busy machine."""
    script = f"""() => {{
        document.querySelector("#skip")?.click();
        const step = document.querySelector('{MY_TURN}')?.dataset.step;
        return step > {after} || document.querySelector("#verdict") !== null;
    }}"""
    wait_until(lambda: page.evaluate(script), 60)


def start(page, level="medium"):
    page.check(f"[value={level}]")
    page.click("#start")
    page.wait_for_selector(MY_TURN)


def arrange(server, page, **fields):
    """Puts the stored game in a position that the dice would take too long to bring."""
    game_id = page.url.rpartition("/")[2]
    with sqlite3.connect(server.data / "yatzy.sqlite3") as database:
        (state,) = database.execute("SELECT state FROM games WHERE id = ?", [game_id]).fetchone()
        changed = json.dumps(json.loads(state) | fields)
        database.execute("UPDATE games SET state = ? WHERE id = ?", [changed, game_id])
    database.close()
    page.reload()
    page.wait_for_selector(MY_TURN)


@pytest.mark.parametrize(
    ("locale", "viewport", "direction", "digits"),
    [("fa", PHONE, "rtl", "[۰-۹]+"), ("en", DESKTOP, "ltr", "[0-9]+")],
)
def test_page__plays_a_whole_game_and_reviews_it(
    server, visit, locale, viewport, direction, digits
):
    page = visit(server.url, viewport, locale)
    expect(page.locator("html")).to_have_attribute("dir", direction)
    look(page, f"{locale}-home")
    start(page)
    for round_ in range(13):
        page.wait_for_selector(MY_TURN)
        page.click("#die-4")
        kept = page.get_attribute("#die-4", "aria-label")
        roll(page)
        assert page.get_attribute("#die-4", "aria-label") == kept
        if round_ == 7:
            look(page, f"{locale}-table")
            page.click("#hint")
            expect(page.locator("dialog tbody tr").first).to_be_visible()
            look(page, f"{locale}-hint")
            page.click("#close")
            page.wait_for_selector("main:not([aria-busy])")
        before = step_of(page)
        score(page)
        skip_to_my_turn(page, before)
    page.wait_for_selector("#verdict")
    look(page, f"{locale}-review")
    totals = [page.inner_text(f"#total-{side}") for side in ("own", "other")]
    assert all(re.fullmatch(digits, total) for total in totals)
    assert locale == "en" or not re.search("[0-9]", page.inner_text("main"))

    with page.expect_download() as download:
        page.click("#download")
    review = yatzy_json("review", download.value.path())
    assert review["finished"]
    assert [player["total"] for player in review["players"]] == list(map(int, totals))

    page.click("[href='#history']")
    expect(page.locator("tbody tr")).to_contain_text([totals[0]])
    page.click("[href='#rules']")
    expect(page.locator("article")).to_contain_text("جوکر" if locale == "fa" else "joker")
    look(page, f"{locale}-rules")


def test_room__goes_on_through_a_killed_server(tmp_path, visit):
    with Server(tmp_path / "data") as server:
        host = visit(server.url)
        host.fill("#name", "<img src=x onerror=alert(1)>")
        host.click("#make-room")
        link = host.input_value("#link")
        look(host, "room-waiting")
        guest = visit(link, DESKTOP, "fa")
        guest.fill("#name", "مینا")
        guest.click("#join")
        expect(guest.locator(".player.other")).to_contain_text("<img src=x")
        third = visit(link)
        third.click("#join")
        expect(third.locator("#trouble")).to_contain_text("seats")
        assert third.locator(".table").count() == 0

        for turn in range(26):
            mover, watcher = (host, guest) if turn % 2 == 0 else (guest, host)
            mover.wait_for_selector(MY_TURN)
            assert mover.locator("#hint").count() == 0
            if turn == 9:
                look(host, "room-phone")
                look(guest, "room-desktop")
                server.stop(kill=True)
            score(mover)
            if turn == 9:
                expect(mover.locator("#trouble")).not_to_be_empty()
                server.start()
            skip_to_my_turn(watcher, turn)
        for page in (host, guest):
            page.wait_for_selector("#verdict")
        assert int(host.inner_text("#total-own")) == int(guest.inner_text("#total-other")) > 0


def test_page__shows_the_robots_turn_at_its_own_pace(server, visit):
    page = visit(server.url)
    start(page)
    page.evaluate("""() => {
        window.shown = [];
        const note = () => shown.push([document.querySelector("#message").innerText, Date.now()]);
        new MutationObserver(note).observe(document.querySelector("main"), { childList: true });
    }""")
    score(page)
    expect(page.locator(".round")).to_have_text("Round 2 of 13")
    _, *beats = page.evaluate("shown")
    assert beats[0][0].startswith("Robot rolled")
    assert beats[-2][0].startswith("Robot scored")
    assert all(later - earlier > 900 for (_, earlier), (_, later) in itertools.pairwise(beats))


def test_page__works_by_keyboard_and_survives_a_reload(server, visit):
    page = visit(server.url)
    start(page)
    page.keyboard.press("1")
    expect(page.get_by_role("button", name="Die 1")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("r")
    expect(page.locator("#rolls-left")).to_have_text("Rolls left: 1")
    offers = page.locator(".offer").all_inner_texts()
    page.reload()
    expect(page.locator(".offer")).to_have_text(offers)
    expect(page.locator(".die[aria-pressed=true]")).to_have_count(1)
    while page.evaluate("document.activeElement.id") != "box-chance":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert step_of(page) == 1  # choosing a box does not score it
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("in Chance")


def test_page__catches_up_when_another_tab_has_moved(server, visit):
    page = visit(server.url)
    start(page)
    stale = page.context.new_page()
    stale.goto(page.url)
    stale.wait_for_selector(MY_TURN)
    roll(page)
    score(stale)
    stale.wait_for_selector(f'{MY_TURN}[data-step="1"]')
    assert stale.locator(".offer").all_inner_texts() == page.locator(".offer").all_inner_texts()


def test_tutor__warns_before_a_costly_move(server, visit):
    page = visit(server.url)
    page.check("#tutor")
    start(page)
    arrange(server, page, dice=[2, 3, 4, 5, 6])
    page.click("#box-yatzy")
    page.click("#confirm")
    expect(page.locator("dialog")).to_contain_text("Score Large straight")
    look(page, "tutor")
    page.click("#rethink")
    page.wait_for_selector("main:not([aria-busy])")
    page.click("#box-large_straight")
    page.click("#confirm")
    expect(page.locator("#total-own")).to_have_text("40")


def test_page__says_why_a_joker_forces_a_box(server, visit):
    page = visit(server.url)
    start(page)
    card = card_without("fives", "chance", yatzy=50, sixes=24, fours=16)
    arrange(server, page, dice=[5] * 5, cards=[Card.from_dict(card).columns] * 2)
    expect(page.locator("#message")).to_contain_text("must go in Fives")
    expect(page.locator(".offer")).to_have_accessible_name("Fives: 25 points, 160 with bonuses")
    look(page, "joker")


def test_history__tells_whether_the_player_improves(server, visit):
    page = visit(server.url)
    for number, lost in enumerate([60, 52, 45, 47, 30, 22]):
        game = {
            "id": number,
            "began": number * 9e7,
            "level": "easy",
            "result": {"own": 200, "other": 190, "lost": lost},
        }
        page.evaluate(
            "game => localStorage.setItem(`yatzy.v1.game.${game.id}`, JSON.stringify(game))", game
        )
    page.click("[href='#history']")
    expect(page.locator("#trend")).to_contain_text(
        "improving: 33 points lost a game lately, against 52.3"
    )
    look(page, "history")


def test_page__has_every_text_in_both_languages(server, visit):
    page = visit(server.url)
    texts = [
        page.evaluate(f"import('./static/{name}.js').then((m) => m.default)")
        for name in ("en", "fa")
    ]
    english, persian = (
        {key: set(re.findall(r"\{\w+}", text)) for key, text in each.items()} for each in texts
    )
    assert english == persian
    page.click("#language")
    page.reload()
    expect(page.locator("h1")).to_have_text("یاتزی")


def test_page__installs_and_opens_with_the_server_away(tmp_path, browser, chromium):
    profile = browser.browser_type.launch_persistent_context(  # a private window installs nothing
        tmp_path / "profile", executable_path=chromium, args=BROWSER_FLAGS
    )
    page = profile.new_page()
    with Server(tmp_path / "data") as server:
        page.goto(server.url)
        wait_until(lambda: page.evaluate("caches.match('static/table.js').then(Boolean)"))
        verdict = profile.new_cdp_session(page).send("Page.getInstallabilityErrors")
        assert verdict["installabilityErrors"] == []
    page.reload()
    page.click("#start")
    expect(page.locator("#trouble")).to_contain_text("cannot be reached")
    profile.close()


def test_docs__send_requests_with_a_token_and_nothing_from_other_hosts(server, visit):
    seat, page = Seat(server), visit(server.url + "/docs", DESKTOP)
    page.get_by_role("button", name="Authorize").click()
    page.fill("#auth-bearer-value", seat.token)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Close").last.click()
    for route in ("move", "moves", "hint", "strength", "games/{game_id}/moves"):
        block = page.locator(f'.opblock:has([data-path="/api/v1/{route}"])')
        block.locator(".opblock-summary-control").click()
        if "{" in route:
            block.get_by_placeholder("game_id").fill(seat.game["id"])
        block.get_by_role("button", name="Execute").click()
        expect(block.locator(".live-responses-table tbody .response-col_status")).to_have_text(
            "200"
        )
    assert seat.look()["step"] == 1
