"""Uses the page as a player does. YATZY_SCREENSHOTS=FOLDER keeps pictures."""

import contextlib
import json
import os
import re
import sqlite3
from pathlib import Path

from playwright.sync_api import expect

from tests.support.commands import ROOT, wait_until
from tests.support.server import Seat
from yatzy_agents.practice.page import STATIC
from yatzy_env import Card

SMALL, SHORT, PHONE, TALL, LANDSCAPE, DESKTOP = (
    {"width": width, "height": height}
    for width, height in ((320, 568), (375, 553), (360, 640), (390, 680), (568, 320), (1280, 800))
)
MY_TURN = '.table[data-mine="true"]'
MINA = "\u2068Mina\u2069"  # as a sentence holds the name
_AXE = ROOT / "tests/node_modules/axe-core/axe.min.js"
_SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("body *:not(svg *)")]
    .filter((each) => each.innerText && each.checkVisibility())
    .map((each) => parseFloat(getComputedStyle(each).fontSize)))"""
_SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, input, summary")]
    .map((each) => each.closest("label") ?? each)
    .filter((each) => each.checkVisibility())
    .filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map((each) => `${each.outerHTML.slice(0, 60)} ${each.offsetWidth} ${each.offsetHeight}`)"""
#: Lets a test put time between two taps without waiting. The page tells them apart by `timeStamp`.
#: Playwright's fake clock replaces that getter, so this is applied again before each skip.
TAP_CLOCK = """{
    const { get } = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp");
    window.skippedMs ??= 0;
    if (get !== window.skippingGetter) {
        window.skippingGetter = function () { return get.call(this) + window.skippedMs; };
        Object.defineProperty(Event.prototype, "timeStamp", { get: window.skippingGetter });
    }
}"""
#: Closing a dialog takes the page one entry back in its history. The browser does that a little
#: later, and cancels any navigation that has begun meanwhile.
STEPS_BACK = """{
    const back = history.back.bind(history);
    history.back = () => { window.isSteppingBack = true; back(); };
    addEventListener("popstate", () => { window.isSteppingBack = false; });
}"""
#: Presses the next button of a game, and returns whether its review is there.
PLAY_ON = """
    const steps = ["#result", "#throw", "#confirm", ".offer"];
    steps.map((each) => document.querySelector(each)).find(Boolean)?.click();
    return document.querySelector("#decisions") !== null;
"""
expect.set_options(timeout=30_000)


def look(page, name):
    """Every screen fits its window, can be read and tapped, and passes axe-core."""
    language = page.get_attribute("html", "lang")
    if folder := os.environ.get("YATZY_SCREENSHOTS"):
        is_whole = not page.locator("dialog, .table").count()
        page.screenshot(path=Path(folder, f"{name}-{language}.png"), full_page=is_whole)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert not re.search(r"undefined|NaN|null|false|\[object", text := page.inner_text("body"))
    assert language != "fa" or not re.search("[0-9]", text)
    assert page.evaluate(_SMALLEST_TEXT) >= 11
    assert page.evaluate(_SMALL_TARGETS) == []
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text())
    found = page.evaluate("axe.run({ resultTypes: ['violations'] }).then((all) => all.violations)")
    assert not found, [(each["id"], [node["html"] for node in each["nodes"]]) for each in found]


def say(page, key, **values):
    """The page's own words in its language, for values that are text."""
    words = json.loads(
        (STATIC / f"languages/{page.get_attribute('html', 'lang')}.json").read_bytes()
    )
    return words["words"][key].format(**values)


def centre(page, selector):
    target = page.locator(selector).first
    box = wait_until(target.bounding_box)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def skip_a_second(page):
    """The next tap is then no double tap."""
    page.evaluate(f"() => {{ {TAP_CLOCK} window.skippedMs += 1000; }}")


def press(page, *selectors):
    for selector in selectors:
        (target := page.locator(selector).first).wait_for()
        skip_a_second(page)
        (target.tap if page.has_touch else target.click)()


def settle(page):
    """Waits for the page's own step back, which `STEPS_BACK` watches."""
    page.wait_for_function("() => !window.isSteppingBack")


def step_of(page):
    return int(page.get_attribute(".table", "data-step"))


def roll(page):
    before = step_of(page)
    press(page, "#roll")
    page.wait_for_selector(f'{MY_TURN}[data-step="{before + 1}"]')


def throw(page):
    """Waits for the player's turn, and throws unless that is done."""
    if page.wait_for_selector(f"#throw, {MY_TURN} .offer").get_attribute("id") == "throw":
        press(page, "#throw")


def score(page):
    throw(page)
    press(page, ".offer", "#confirm")
    page.wait_for_selector("#confirm", state="detached")


def start(page, level="medium"):
    page.check(f"[value={level}]")
    press(page, "#start", "#throw")


def game_id(page):
    return page.url.rpartition("/")[2]


def stored(server, game, **changes):
    """A game in the database. Changes bring about what the dice would take too long to."""
    with contextlib.closing(sqlite3.connect(server.data / "yatzy.sqlite3")) as database, database:
        (text,) = database.execute("SELECT state FROM games WHERE id = ?", [game]).fetchone()
        state = json.loads(text)
        if changes:
            state |= changes | {"revision": state["revision"] + 1}
            update = "UPDATE games SET state = ?, revision = ? WHERE id = ?"
            database.execute(update, [json.dumps(state), state["revision"], game])
    return state


def arrange(server, page, card=None, **fields):
    cards = {"cards": [Card.from_dict(card).columns] * 2} if card else {}
    stored(server, game_id(page), **fields, **cards)
    with page.expect_response(f"**/games/{game_id(page)}"):
        page.reload()
    press(page, "#throw")


def give_seat(page, seat, screen="game"):
    """Opens a game that was begun over HTTP."""
    page.goto(f"{seat.server.url}/#seat/{seat.game['id']}/{seat.token}")
    page.wait_for_url(f"**/#{screen}/{seat.game['id']}")


def finished(server, **body):
    seat = Seat(server, **body)
    for _ in range(13):
        seat.score_best()
    return seat


def play_to_the_end(page):
    """Scores each first roll, and waits for the review."""
    page.wait_for_function(f"() => {{ {PLAY_ON} }}", timeout=120_000, polling=10)


def downloaded(page, selector):
    with page.expect_download() as download:
        press(page, selector)
    return Path(download.value.path())
