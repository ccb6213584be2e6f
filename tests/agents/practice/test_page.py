"""What only a real browser shows: the layout, taps and keys, the history, motion and sound."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.support.commands import yatzy_json
from tests.support.pages import (
    DESKTOP,
    LANDSCAPE,
    MY_TURN,
    PHONE,
    SHORT,
    SMALL,
    TALL,
    arrange,
    centre,
    downloaded,
    finished,
    game_id,
    give_seat,
    look,
    play_to_the_end,
    press,
    roll,
    say,
    score,
    skip_a_second,
    start,
    step_of,
    stored,
    throw,
)
from tests.support.server import Seat, full_room
from yatzy_env import BOXES

KEPT = ".die[aria-pressed=true]"


def test_page__plays_a_whole_game_and_reviews_it(server, visit):
    page = visit(server.url + "/?lang=fa", PHONE)
    start(page)
    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    score(page)
    press(page, "#throw", "#die-4")
    kept = page.get_attribute("#die-4", "aria-label")
    roll(page)
    assert page.get_attribute("#die-4", "aria-label") == kept
    press(page, "#hint")
    expect(page.locator("dialog tbody tr").first).to_be_visible()
    look(page, "hint")
    press(page, "#close")
    play_to_the_end(page)
    page.reload()
    assert "lang" not in page.url
    totals = [page.inner_text(f"#total-{side}") for side in ("own", "other")]
    assert all(re.fullmatch("[۰-۹]+", total) for total in totals)

    review = yatzy_json("review", downloaded(page, "#download"))
    assert review["finished"]
    assert [player["total"] for player in review["players"]] == list(map(int, totals))
    press(page, "[href='#history']")
    expect(page.locator("#games li")).to_contain_text([totals[0]])
    page.set_input_files("#history-file", downloaded(page, "#save-history"))
    expect(page.locator("#load-outcome")).to_have_text(say(page, "loaded", count="۱", added="صفر"))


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
    expect(page.locator("#rolls-left")).to_have_text("1 roll left")
    offers = page.locator(".offer").all_inner_texts()
    page.reload()
    expect(page.locator(".offer")).to_have_text(offers, use_inner_text=True)
    expect(page.locator(KEPT)).to_have_count(1)
    page.focus("main")
    assert [focused_after(page, "Tab") for _ in range(3)] == ["box-ones", "die-0", "takeBack"]
    keys = ["Shift+Tab", "ArrowRight", "ArrowRight", "ArrowLeft", "Shift+Tab", "ArrowLeft"]
    assert [focused_after(page, key) for key in keys] == [
        *("die-0", "die-1", "die-2", "die-1", "box-ones", "about-ones")
    ]
    keys = ["ArrowRight"] * 3 + ["ArrowDown"] * 6
    assert [focused_after(page, key) for key in keys][2:] == [f"box-{box}" for box in BOXES[6:]]
    assert focused_after(page, "Enter") == "confirm"
    assert step_of(page) == 1  # choosing a box does not score it
    assert focused_after(page, "Escape") == "box-chance"
    expect(page.locator("#confirm")).to_have_count(0)
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#announcer")).to_contain_text("in Chance")
    expect(page.locator("#throw")).to_be_focused()
    assert focused_after(page, "r") == "roll"
    page.keyboard.press("h")
    expect(page.locator("#close")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#roll")).to_be_focused()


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


def tap_at(page, spot, when):
    """The browser is told when the tap was made, so a busy machine cannot delay it."""
    browser = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [{"x": spot[0], "y": spot[1]}]), ("touchEnd", [])):
        event = {"type": kind, "touchPoints": points, "timestamp": when}
        browser.send("Input.dispatchTouchEvent", event)


def double_tap(page, selector, between):
    """The second tap lands on whatever has taken the first one's place."""
    spot, now = centre(page, selector), time.time()
    skip_a_second(page)
    for when in (now, now + 0.2):
        tap_at(page, spot, when)
        page.wait_for_selector(between)
    page.wait_for_timeout(300)


def test_double_taps__do_nothing_more(server, visit):
    page = visit(server.url, SMALL, "fa")
    press(page, "#start")
    double_tap(page, "#throw", "#roll")
    assert step_of(page) == 0
    double_tap(page, "#roll", f'{MY_TURN}[data-step="1"]')
    assert step_of(page) == 1
    press(page, ".offer")
    double_tap(page, "#confirm", "#throw")
    assert page.locator("#throw").count() == 1


def test_double_tap__does_not_reach_through_a_dialog(server, visit):
    page = visit(server.url, LANDSCAPE)
    start(page)
    press(page, "#hint")
    page.wait_for_selector("dialog table")
    look(page, "hint-landscape")
    page.evaluate("""() => {
        const under = document.createElement("button");
        Object.assign(under.style, { position: "fixed", inset: 0, width: "100%", zIndex: 9 });
        under.onclick = () => (window.reached = true);
        document.body.append(under);
    }""")
    double_tap(page, "#close", "body:not(:has(dialog))")
    assert not page.evaluate("window.reached")
    page.touchscreen.tap(5, 5)
    page.wait_for_function("() => window.reached")


def test_offer__is_seen_from_the_foot_of_a_review_and_takes_no_late_tap(server, visit):
    page, (host, guest) = visit(server.url, SMALL), full_room(server, "Mina")
    host.score_best()
    host.post("/resign")
    give_seat(page, guest, "review")
    page.wait_for_selector("#decisions")
    assert (foot := page.evaluate("scrollTo(0, 9999), scrollY")) > 100
    spot, meant = centre(page, "#next-game [href='#']"), time.time()
    host.post("/offer", number=1)
    expect(page.locator("#offer")).to_be_in_viewport()
    assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).id", spot) == "decline"
    tap_at(page, spot, meant)
    page.wait_for_timeout(500)
    assert (host.look()["offer"]["state"], page.evaluate("scrollY")) == ("open", foot)


def test_card__stays_where_it_is_whatever_happens_around_it(server, visit):
    page = visit(server.url, SMALL, "fa")
    give_seat(page, full_room(server, guest="Mina")[0])
    press(page, "h1 a", "#start")

    def places():
        cells = page.locator(".card td:nth-child(2), .hand")
        return cells.evaluate_all("all => all.map((a) => a.getBoundingClientRect().toJSON())")

    expect(page.locator("#throw")).to_be_visible()
    expect(page.locator("#call a")).to_be_visible()
    before = places()
    banner, totals = (page.locator(each).bounding_box() for each in ("#notices", ".scoreboard"))
    assert totals["y"] >= banner["y"] + banner["height"]
    for tap in ("#ignore", "#throw", ".offer"):
        press(page, tap)
        assert places() == before
    page.context.set_offline(True)
    page.wait_for_selector("#on-device")
    assert places() == before
    press(page, "#on-device")
    expect(page.locator("#trouble p")).to_have_text(say(page, "onDeviceText"))
    assert places() == before


def test_second_tab__follows_the_first(server, visit):
    page = visit(server.url)
    start(page)
    second = visit(page.url, beside=page)
    second.wait_for_selector("#roll")
    roll(page)
    second.wait_for_selector(f'{MY_TURN}[data-step="1"]')
    assert second.locator(".offer").all_inner_texts() == page.locator(".offer").all_inner_texts()


@pytest.mark.parametrize(
    ("size", "language"),
    [(SMALL, "en"), (SHORT, "fa"), (LANDSCAPE, "fa"), (PHONE, "en"), (TALL, "fa")],
    ids=str,
)
def test_table__has_every_control_in_view(server, visit, size, language):
    seat, page = Seat(server, level="beginner"), visit(server.url, size, language)
    for _ in range(6):
        seat.score_best()
    give_seat(page, seat)
    press(page, "#throw", "#die-0", ".offer")
    look(page, f"table-{size['width']}")
    hidden = page.evaluate("""() => [...document.querySelectorAll("button, a")].filter((each) => {
        const { left, right, top, bottom } = each.getBoundingClientRect();
        const shown = (y) => each.contains(document.elementFromPoint((left + right) / 2, y));
        return !(shown(top + 1) && shown(bottom - 1));
    }).map((each) => each.outerHTML)""")
    assert hidden == []
    sizes = "all => all.map((each) => parseFloat(getComputedStyle(each).fontSize))"
    assert page.locator("td.filled").evaluate_all(sizes) == [16] * 12  # the robot's too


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


def test_name__is_never_markup(server, visit):
    page = visit(server.url)
    give_seat(page, full_room(server, guest="<img src=x onerror=f()>")[0])
    expect(page.locator(".player.other")).to_contain_text("<img src=x")
    assert page.locator("img").count() == 0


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


def test_blocked_storage__is_said_and_a_reload_keeps_the_seat(server, visit):
    page = visit(server.url, SMALL, "fa", fake_clock=True)
    page.add_init_script("""Object.defineProperty(window, "localStorage", {
        get() { throw new DOMException("blocked", "SecurityError"); } })""")
    page.reload()
    press(page, "#make-room")
    room = page.input_value("#link").rpartition("/")[2]
    expect(page.locator("#unsaved")).to_have_text(say(page, "unsaved"))
    look(page, "unsaved")
    Seat(server, f"games/{room}/join")
    press(page, "#throw", "#die-0", "#ignore-unsaved", "[href='#rules']")
    page.reload()
    press(page, ".back")
    page.wait_for_selector(MY_TURN)
    page.reload()
    expect(page.locator("#die-0")).to_have_attribute("aria-pressed", "true")


def test_review__keeps_its_place_over_a_retry_a_language_and_a_reload(server, visit):
    page = visit(server.url, SMALL)
    give_seat(page, finished(server), "review")
    press(page, "#all-faults")
    assert page.evaluate("scrollY") > 500
    entries = page.evaluate("history.length")
    press(page, ".retry >> nth=3", "#leave")
    expect(page.locator(".faults > li > strong").nth(3)).to_be_in_viewport()
    assert page.evaluate("history.length") <= entries + 1
    page.evaluate("scrollTo(0, 0)")
    press(page, "#language")
    expect(page.locator("#decisions h2")).to_have_text(say(page, "mistakes"))
    assert page.evaluate("scrollY") == 0
    page.evaluate("scrollTo(0, 700)")
    page.wait_for_function("() => history.state.scroll === 700")
    page.reload()
    page.wait_for_function("() => scrollY === 700")


def test_back__closes_a_dialog_and_only_then_leaves_the_screen(server, visit):
    page = visit(server.url)
    start(page)
    table = page.url
    press(page, "#more", "#close", "#hint")
    page.wait_for_selector("dialog table")
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    assert page.url == table
    press(page, "#more")
    page.reload()
    page.wait_for_function("() => !history.state.isDialog")
    page.go_back()
    page.wait_for_selector("#start")
    press(page, "[href='#learn']", "[href='#learn/boxes']", "#answer-12", "#next")
    page.wait_for_url("**/#learn/boxes/1")
    page.go_back()  # a lesson is one entry
    page.wait_for_selector("[href='#drill']")


def test_dice__tumble_one_by_one_unless_motion_is_reduced_and_hold_up_no_tap(server, visit):
    page = visit(server.url, fake_clock=True)
    throw_and_keep = """async () => {
        document.querySelector("#throw").click();
        await 0;
        document.querySelector("#die-0").click();
        await 0;
        return [...document.querySelectorAll(".cube")].flatMap((cube) => cube.getAnimations())
            .filter((each) => each.animationName).map((each) => each.effect.getTiming().duration);
    }"""
    press(page, "#start")
    for motion, count in (("reduce", 0), ("no-preference", 5)):
        page.emulate_media(reduced_motion=motion)
        page.wait_for_selector("#throw")
        lengths = page.evaluate(throw_and_keep)
        assert (lengths, len(lengths)) == (sorted(set(lengths)), count)
        assert page.locator(KEPT).count() == 1
        score(page)
    arrange(server, page, dice=[6] * 5)
    assert page.evaluate("getComputedStyle(document.querySelector('.splash')).display") == "grid"
    press(page, "#die-2")
    expect(page.locator(KEPT)).to_have_id("die-2")


def test_sound_and_vibration__follow_a_throw_and_one_switch_ends_both(server, visit):
    page = visit(server.url, fake_clock=True)
    page.evaluate("""() => {
        window.made = { notes: 0, buzzes: 0 };
        const { start } = OscillatorNode.prototype;
        OscillatorNode.prototype.start = function (when) { made.notes++; start.call(this, when); };
        navigator.vibrate = () => made.buzzes++;
    }""")
    press(page, "#start")
    page.wait_for_selector("#throw")
    assert page.evaluate("made") == {"notes": 0, "buzzes": 0}
    throw(page)
    press(page, "#more", "#sound", "#close")
    assert min((made := page.evaluate("made")).values()) >= 5
    roll(page)
    score(page)
    assert page.evaluate("made") == made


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
