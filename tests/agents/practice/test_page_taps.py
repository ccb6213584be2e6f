"""No tap or key does what the player did not mean, and all that they need is in reach."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.pages import (
    DESKTOP,
    LANDSCAPE,
    MY_TURN,
    PHONE,
    SHORT,
    SMALL,
    TALL,
    centre,
    game_id,
    give_seat,
    look,
    press,
    roll,
    say,
    score,
    skip_a_second,
    skip_to_my_turn,
    start,
    step_of,
    stored,
)
from tests.support.server import Seat

KEPT = ".die[aria-pressed=true]"


def double_tap(page, selector, between):
    """The second tap lands on whatever has taken the first one's place. The browser is told when
    each was made, so a busy machine cannot draw them apart."""
    (x, y), now = centre(page, selector), time.time()
    skip_a_second(page)
    browser = page.context.new_cdp_session(page)
    for when in (now, now + 0.2):
        for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
            event = {"type": kind, "touchPoints": points, "timestamp": when}
            browser.send("Input.dispatchTouchEvent", event)
        page.wait_for_selector(between)
    page.wait_for_timeout(300)


def test_late_tap_on_skip__and_double_taps__do_nothing_more(server, visit):
    page = visit(server.url, SMALL, "fa")
    start(page)
    double_tap(page, "#roll", f'{MY_TURN}[data-step="1"]')
    assert step_of(page) == 1
    press(page, ".offer")
    double_tap(page, "#confirm", "#skip:enabled")
    expect(page.locator("#skip")).to_be_enabled(timeout=100)
    look(page, "robots-turn")
    spot = centre(page, "#skip")
    skip_to_my_turn(page, 1)
    before = stored(server, game_id(page))
    page.touchscreen.tap(*spot)
    assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).id", spot) == "skip"
    page.wait_for_timeout(300)
    assert stored(server, game_id(page)) == before


def test_double_tap__does_not_reach_through_a_dialog(server, visit):
    page = visit(server.url, LANDSCAPE)
    start(page)
    press(page, "#hint")
    page.wait_for_selector("dialog")
    look(page, "hint-landscape")
    page.evaluate("""() => {
        const under = document.createElement("button");
        Object.assign(under.style, { position: "fixed", inset: 0, width: "100%", zIndex: 9 });
        under.onclick = () => (window.reached = true);
        document.body.append(under);
    }""")
    double_tap(page, "#close", "main:not([aria-busy])")
    assert not page.evaluate("window.reached")
    page.touchscreen.tap(5, 5)
    page.wait_for_function("() => window.reached")


def test_held_enter__picks_a_box_and_no_more__and_keys_stay_in_a_dialog(server, visit):
    page = visit(server.url, DESKTOP)
    start(page)
    expect(page.locator(".keys")).to_have_text(f"{say(page, 'keys')} H gives a hint.")
    expect(page.locator(".keys")).to_be_in_viewport()
    page.focus("#box-chance")
    for _ in range(5):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(page.locator("#confirm")).to_be_focused()
    press(page, "#about-chance")
    page.keyboard.press("r")
    page.wait_for_timeout(300)
    assert stored(server, game_id(page))["steps"] == []


def test_tap_near_hint__leaves_the_tutor_on(server, visit):
    page = visit(server.url, SMALL, "en")
    page.check("#tutor")
    start(page)
    assert page.locator("#tutor").count() == 0
    press(page, "#more")
    expect(page.locator("#tutor")).to_be_checked()
    look(page, "more")
    press(page, "#tutor")
    expect(page.locator("#tutor")).not_to_be_checked()


def test_kept_dice_and_chosen_box__outlive_a_reload_a_language_and_the_rules(server, visit):
    page = visit(server.url, SMALL, "fa")
    start(page)
    press(page, "#die-1", "#die-3", "#box-chance")
    look(page, "chosen")
    for leave in (
        page.reload,
        lambda: press(page, "#language"),
        lambda: press(page, "[href='#rules']", ".back"),
    ):
        leave()
        expect(page.locator("#box-chance")).to_have_attribute("aria-pressed", "true")
        assert page.locator(KEPT).evaluate_all("all => all.map((a) => a.id)") == ["die-1", "die-3"]


def test_second_tab__follows_the_first(server, visit):
    page = visit(server.url)
    start(page)
    second = visit(page.url, beside=page)
    second.wait_for_selector(MY_TURN)
    roll(page)
    second.wait_for_selector(f'{MY_TURN}[data-step="1"]')
    assert second.locator(".offer").all_inner_texts() == page.locator(".offer").all_inner_texts()


def test_stale_browser__gets_neither_hint_nor_move_and_is_told(server, visit):
    seat, page = Seat(server), visit(server.url, SMALL, "en")
    give_seat(page, seat)
    page.wait_for_selector(MY_TURN)
    seat.game = seat.send({"keep": []}).json()
    press(page, "#hint")
    expect(page.locator("#trouble p")).to_have_text(say(page, "movedOn"))
    page.wait_for_selector(f'{MY_TURN}[data-step="1"]')
    assert page.locator("dialog").count() == 0
    press(page, "#dismiss")
    seat.post("/take-back", revision=1)
    seat.send({"keep": []}, step=0)  # the same step again, with other dice
    score(page)
    expect(page.locator("#trouble p")).to_have_text(say(page, "movedOn"))
    assert seat.look()["step"] == 1


@pytest.mark.parametrize(
    ("size", "language"),
    [(SMALL, "en"), (SHORT, "fa"), (LANDSCAPE, "fa"), (PHONE, "en"), (TALL, "fa")],
    ids=str,
)
def test_table__has_every_control_in_view(server, visit, size, language):
    page = visit(server.url, size, language)
    start(page, "beginner")
    score(page)
    skip_to_my_turn(page, 0)
    press(page, "#die-0")
    look(page, f"table-{size['width']}")
    hidden = page.evaluate("""() => [...document.querySelectorAll("main button")].filter((each) => {
        const { left, right, top, bottom } = each.getBoundingClientRect();
        const shown = (y) => each.contains(document.elementFromPoint((left + right) / 2, y));
        return !(shown(top + 1) && shown(bottom - 1));
    }).map((each) => each.id)""")
    assert hidden == []


@pytest.mark.parametrize(
    ("name", "language"), [("Alexander", "en"), ("W" * 40, "fa"), ("ش" * 40, "en")]
)
def test_name__keeps_its_beginning_and_never_widens_the_page(server, visit, name, language):
    host = Seat(server, "rooms", name=name)
    page = visit(f"{server.url}/#join/{host.game['id']}", SMALL, language)
    expect(page.locator("h2")).to_contain_text(name[:9])
    look(page, f"invitation-{name[0]}")
    press(page, "#join")
    page.wait_for_selector(".table")
    look(page, f"name-{name[0]}")
    shows_first_letter = """(each) => {
        const first = new Range();
        first.setStart(each.firstChild, 0);
        first.setEnd(each.firstChild, 1);
        const [letter, box] = [first, each].map((part) => part.getBoundingClientRect());
        return letter.left >= box.left - 1 && letter.right <= box.right + 1;
    }"""
    assert all(each.evaluate(shows_first_letter) for each in page.locator(".name").all())
    if name == "Alexander":
        assert page.locator(".other .name").evaluate("(a) => a.scrollWidth <= a.clientWidth")
        return
    host.post("/resign")
    page.wait_for_selector("#decisions")
    look(page, f"resigned-{name[0]}")
    press(page, "[href='#history']")
    look(page, f"list-{name[0]}")


@pytest.mark.parametrize(("command", "words"), [("", "copied"), ("() => false", "copyByHand")])
def test_copy__says_what_happened_without_a_clipboard(server, visit, command, words):
    page = visit(server.url, SMALL)
    page.evaluate("delete Navigator.prototype.clipboard")  # as on plain HTTP
    if command:
        page.evaluate(f"void (document.execCommand = {command})")
    press(page, "#make-room", "#copy-link")
    expect(page.locator("#link-outcome")).to_have_text(say(page, words))
    if not command:
        link = page.input_value("#link")
        press(page, "h1 a", "#name")
        page.keyboard.press("Control+v")
        expect(page.locator("#name")).to_have_value(link[:40])
