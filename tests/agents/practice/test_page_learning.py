"""What the page teaches."""

import re

from playwright.sync_api import expect

from tests.support.pages import (
    LANDSCAPE,
    MY_TURN,
    SMALL,
    finished,
    game_id,
    give_seat,
    in_module,
    look,
    make,
    press,
    roll,
    say,
    score,
    seat_of,
    skip_to_my_turn,
    start,
    stored,
)
from tests.support.samples import LONG_SHOT
from tests.support.server import Seat
from yatzy_agents.coaching.grades import graded_hint
from yatzy_env import BOXES, Position

SOUND = ("best", "good")


def test_first_visit__leads_through_a_turn_and_every_lesson(server, visit):
    page, lessons = visit(server.url, SMALL, "en"), server.http.get("/api/v1/lessons").json()
    look(page, "first-visit")
    press(page, "#first-turn", "#roll")
    expect(page.locator("dialog h2")).to_have_text(say(page, "guideAgain"))
    press(page, "#tryAgain")
    for name in ("turn", "boxes", "bonuses", "joker", "moves"):
        for place, exercise in enumerate(lessons[name], 1):
            count, lesson = len(lessons[name]), say(page, f"lesson.{name}")
            title = say(page, "exercise", lesson=lesson, place=place, count=count)
            expect(page.locator("main h2")).to_have_text(title)
            if is_shown := place == 1:
                look(page, f"lesson-{name}-{place}")
            verdict = say(page, "right")
            if "choices" in exercise:
                total, choice = exercise["answer"]["total"], exercise["choices"][0]
                verdict = verdict if choice == total else say(page, "wrong", total=total)
                press(page, f"#answer-{choice}")
            else:
                make(page, next(each["move"] for each in exercise["moves"] if each["play"]))
            if name == "turn":
                continue
            expect(page.locator("dialog h2")).to_have_text(verdict)
            assert "undefined" not in (said := page.inner_text("dialog"))
            assert name == "joker" or "joker" not in said.lower()
            if is_shown:
                look(page, f"answer-{name}-{place}")
            press(page, "#next")
        page.wait_for_selector("#note")
        look(page, "lesson-end")
        press(page, "[href='#learn']" if name == "moves" else "#next-lesson")
    expect(page.get_by_text(say(page, "done"))).to_have_count(5)
    look(page, "lessons")


def test_rules__show_true_examples_and_each_box_explains_itself(server, visit):
    page = visit(server.url, LANDSCAPE, "fa")
    examples = in_module(page, "boxes", "m.EXAMPLES")
    assert list(examples) == list(BOXES)
    assert all(Position(dice).points(box) == points for box, (dice, points) in examples.items())
    start(page)
    press(page, "#about-full_house")
    expect(page.locator("dialog")).to_contain_text(say(page, "rules.full_house"))
    look(page, "box")
    press(page, "#close")
    for name in page.locator(".about").all():
        name.dispatch_event("click")
        expect(page.locator("dialog p").first).not_to_be_empty()
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(0)
    press(page, "[href='#rules']")
    expect(page.locator(".example")).to_have_count(13)
    expect(page.locator("#joker li").nth(1)).to_contain_text(re.compile("25.*30.*40|۲۵.*۳۰.*۴۰"))


def test_take_back__marks_the_game_and_keeps_it_out_of_progress(server, visit):
    page = visit(server.url, SMALL, "en")
    start(page)
    expect(page.locator("#takeBack")).to_be_disabled()
    roll(page)
    offers = page.locator(".offer").all_inner_texts()
    score(page)
    skip_to_my_turn(page, 1)
    press(page, "#takeBack")
    look(page, "take-back")
    press(page, "#takeIt")
    page.wait_for_selector(f'{MY_TURN}[data-step="1"]')
    assert page.locator(".offer").all_inner_texts() == offers
    expect(page.locator("#marked")).to_be_visible()
    look(page, "taken-back")
    seat = seat_of(server, page)
    for _ in range(13):
        seat.score_best()
    press(page, "[href='#history']")
    expect(page.locator("[href^='#review']")).to_contain_text(say(page, "marked"))
    assert page.locator("#trend").count() == 0
    press(page, "h1 a")
    page.check("[value=match]")
    expect(page.locator("#opponent")).to_have_text(say(page, "noMatchYet"))


def test_strength__is_any_or_matched_and_is_shown(server, visit):
    page = visit(server.url, SMALL, "fa")
    page.check("[value=custom]:enabled")
    page.fill("#strength", "137")
    expect(page.locator("#opponent")).to_have_text(say(page, "averages", mean=137))
    expect(page.locator("#ends span")).to_have_text(["ضعیف‌ترین: ۱۲۰", "قوی‌ترین: ۲۵۵"])
    look(page, "strength")
    press(page, "#start")
    expect(page.locator("#opposed")).to_have_text("قدرت ۱۳۷")
    assert stored(server, game_id(page))["strength"] == 137

    give_seat(page, seat := finished(server), "review")
    review = seat.get("/review").json()
    strength = max(round(review["optimum"] + review["players"][0]["skill"]), 120)
    press(page, "h1 a")
    page.check("[value=match]")
    named = say(page, "strengthOf", strength=strength)
    expect(page.locator("#opponent")).to_have_text(say(page, "matched", strength=named, count=1))
    look(page, "match")
    press(page, "#start")
    expect(page.locator("#opposed")).to_have_text(named)


def test_review__lists_every_costly_decision_and_they_return_as_drills(server, visit):
    page = visit(server.url, SMALL, fake_clock=True)
    give_seat(page, seat := finished(server, level="beginner"), "review")
    decisions = seat.get("/review").json()["decisions"]
    costly = [each for each in decisions if each["seat"] == 0 and each["grade"] not in SOUND]
    costly.sort(key=lambda each: -each["loss"])
    expect(page.locator(".faults > li > strong")).to_contain_text(
        [say(page, each["grade"]) for each in costly]
    )
    worst = page.locator(".faults > li").first
    expect(worst.locator("td.filled")).to_have_count(2 * (costly[0]["round"] - 1))
    look(page, "faults")

    costly = [each for each in costly if each["grade"] in ("mistake", "blunder")]
    press(page, f".retry[href$='/{costly[0]['step']}']")
    page.wait_for_selector(MY_TURN)
    look(page, "retry")
    make(page, costly[0]["move"])
    expect(page.locator("dialog h2")).to_have_text(say(page, f"notBest.{costly[0]['grade']}"))
    look(page, "retry-wrong")
    press(page, "#tryAgain")
    make(page, costly[0]["play"])
    press(page, "#next")
    expect(page.locator(f"#decision-{costly[0]['step']} > strong")).to_be_in_viewport()

    for _ in range(2):
        press(page, "[href='#learn']", "[href='#drill']")
        for place, drill in enumerate(costly[:3]):
            expect(page.locator("main h2")).to_have_text(say(page, "drillTitle", count=3 - place))
            make(page, drill["play"])
            press(page, "#next")
        expect(page.locator("#note p")).to_have_text(say(page, "noDrills"))
        page.clock.fast_forward("25:00:00")
    page.reload()
    expect(page.locator("#note p")).to_have_text(say(page, "noDrills"))


def test_review__praises_only_when_true_and_gives_each_move_its_own_figure(server, visit):
    seat, page = finished(server), visit(server.url)
    review = seat.get("/review").json()
    fault = next(each for each in review["decisions"] if each["seat"] == 0 and "cards" in each)
    page.context.route("**/review", lambda route: route.fulfill(json=review))
    give_seat(page, seat, "review")

    def shown(*decisions):
        review["decisions"] = [fault | {"win_chance_is_exact": True} | each for each in decisions]
        page.reload()
        return page.inner_text("#decisions")

    assert "Well played" in shown()
    ones, twos, threes = ({"score": box} for box in BOXES[:3])
    trade = {"grade": "for_the_win", "cost": 22, "move": ones, "play": ones, "best": twos}
    text = shown(trade | {"win_chance": 0.3, "play_win_chance": 0.3})
    assert "A trade for the win: 22 points" in text
    assert not re.search("Well played|Better|%", text)
    assert "%" not in shown({"win_chance": 0.00001, "play_win_chance": 0.0002})
    chances = {"win_chance": 0.0004, "play_win_chance": 0.2, "best_win_chance": 0.21}
    text = shown(chances | {"move": ones, "best": twos, "play": threes})
    assert "Better: Score Threes" in text
    assert "Twos" not in text.partition("The card")[0]
    assert "3.2% less chance" in shown({"loss": 3.2, "loss_unit": "percent"})
    assert "under 0.1% after your move, and 20% after “Score Threes”" in text


def test_lost_points__are_told_against_the_move_that_brings_them(server, visit):
    moves = graded_hint(LONG_SHOT)["moves"]
    zero = next(each for each in moves if each["move"] == {"score": "four_of_a_kind"})
    page = visit(server.url, SMALL, "en")
    told = in_module(page, "advice", "m.lossText(...given)", [zero, moves])
    assert "37.6 points below “Score Large straight”" in told


def test_copied_hints__stay_out_of_progress_and_match(server, visit):
    seat, page = Seat(server), visit(server.url, SMALL, "fa")
    for _ in range(13):
        seat.get("/hint")
        seat.score_best()
    give_seat(page, seat, "review")
    expect(page.locator("#hinted")).to_have_text(say(page, "hintedText"))
    look(page, "hinted")
    press(page, "[href='#history']")
    expect(page.locator("[href^='#review']")).to_contain_text(say(page, "hinted"))
    assert page.locator("#trend").count() == 0
    press(page, "h1 a")
    page.check("[value=match]")
    expect(page.locator("#opponent")).to_have_text(say(page, "noMatchYet"))
