"""A site's own languages and pictures."""

import io
import json
import re
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.commands import BROWSER_FLAGS, ROOT, refusal, yatzy
from tests.support.pages import (
    LANDSCAPE,
    MY_TURN,
    PHONE,
    SMALL,
    downloaded,
    look,
    play_to_the_end,
    press,
)
from tests.support.server import Server, ThreadServer
from tests.support.small_rules import OTHER, rules_file
from tests.support.web import static_host
from yatzy_agents import hint, review
from yatzy_agents.languages import FOLDER, read_language, shipped
from yatzy_agents.practice.site_file import read_site

EXAMPLE = ROOT / "examples/site"
POSITION = {"dice": "11666", "rolls_left": 2}


def site_with(language, tag="xx", more=""):
    Path("own").mkdir(exist_ok=True)
    Path("own/words.json").write_text(json.dumps(language))
    Path("own/site.yaml").write_text(f"languages: {{{tag}: words.json}}\nlanguage: {tag}\n{more}")
    return str(Path("own/site.yaml").absolute())


@pytest.mark.parametrize(
    "path", [*FOLDER.glob("*.json"), EXAMPLE / "sv.json"], ids=lambda p: p.name
)
def test_language__has_every_sentence_and_no_other(path):
    language = read_language(path, "xx")
    assert language.notes == {}


def test_source__names_no_language_but_english():
    source = [
        each for end in ("py", "js", "css", "html") for each in FOLDER.parents[1].rglob(f"*.{end}")
    ]
    assert [each.name for each in source if re.search(r"\bfa\b", each.read_text("utf-8"))] == []


def test_site_and_language_files__of_version_1_open_whole():
    site = read_site(ROOT / "tests/released/new-formats/site-with-language/site.yaml")
    own = site.languages["ar"]
    assert (list(site.languages), site.sound, site.robots_name["en"]) == (
        ["en", "ar"],
        False,
        "Robo",
    )
    assert (own.direction, own.number("12.5%"), own.notes.get("unused")) == ("rtl", "١٢٫٥٪", None)
    assert site.logo.svg


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ([], "must be an object"),
        ({}, 'needs a "name"'),
        ({"name": "X", "version": 2}, "upgrade"),
        ({"name": "X", "direction": "left"}, "ltr"),
        ({"name": "X", "digits": "123"}, "must be ten"),
        ({"name": "X", "wrods": {}}, "did you mean 'words'"),
        ({"name": "X", "words": {"roll": 3}}, "'roll' must be text"),
        ({"name": "X", "words": {"round": "{runda}"}}, "write it with {round}, {rounds}"),
        ({"name": "X", "words": {"round": "{round"}}, "cannot fill in '{round'"),
        ({"name": "X", "reasons": {"score": "{box.__class__}"}}, "write it with {points}, {box}"),
    ],
)
def test_bad_language__is_refused_with_its_cure(language, words):
    assert words in refusal("site", "--out", "public", "--site", site_with(language))


def test_commands__give_a_file_to_translate_and_list_what_it_lacks():
    yatzy("language", "--out", "mine.json")
    assert "would be lost" in refusal("language", "--out", "mine.json")
    language = json.loads(Path("mine.json").read_bytes())
    assert "called 'English'" in refusal("site", "--out", "public", "--site", site_with(language))
    language["name"], language["reasons"]["or"] = "Svenska", "eller"
    language["words"] |= {"roll": "", "rol": "Slå", "playThis": "Spela"}
    del language["reasons"]["zero"]
    flags = "--site", site_with(language), "--rules", rules_file(OTHER)
    said = yatzy("site", "--out", "public", *flags).stdout
    assert "in English (2 in xx): words/roll, reasons/zero\n" in said
    assert "unused (1 in xx): words/rol\n" in said
    assert "space (2 in xx): words/playThis, reasons/or\n" in said
    with Server("data", *flags) as server:
        pass
    assert server.log()[0]["missing"] == ["words/roll", "reasons/zero"]


def test_english__keeps_its_own_direction_in_a_language_that_runs_the_other_way():
    site = read_site(site_with({"name": "X", "direction": "rtl", "words": {"roll": "ارم"}}))
    words = site.languages["xx"].words
    assert (words["roll"], words["newHere"]) == ("ارم", "\u2066New to Yatzy?\u2069")
    assert site.name["xx"] == "Yatzy"


def test_reason__changes_the_signs_of_its_numbers_alone():
    site = read_site(
        site_with({"name": "X", "decimal": ",", "reasons": {"keep": "Ca. {points} p"}})
    )
    best = hint(POSITION, languages=[site.languages["xx"]])["moves"][0]
    points = f"{best['why']['points']:.1f}".replace(".", ",")
    assert re.fullmatch(rf"Ca\. {points} p; the chance of the upper .*%\.", best["reason"]["xx"])


def test_own_language__reaches_the_page_and_hints_online_and_on_the_device(open_tab):
    language = {
        "name": "<i>Polski</i>",
        "digits": "abcdefghij",
        "words": {"rollsLeft": "{count} {count|rzut|rzuty|rzutów|rzutu}", "box.sixes": "$&"},
        "reasons": {"end": " <b>koniec</b>"},
    }
    site = site_with(language, "pl", "robot: {name: '<u>$&</u>'}\nsound: false")
    with ThreadServer("data", site=site, rules=OTHER) as server:
        asked = {"position": POSITION, "languages": ["pl"]}
        moves = server.http.post("/api/v1/hint", json=asked).json()["moves"]
        assert moves[0]["reason"]["pl"].endswith("koniec</b>")
        refused = server.http.post("/api/v1/hint", json=asked | {"languages": ["de"]})
        assert "choose from en, fa, pl" in refused.json()["detail"]
        tab = open_tab(server.url)
        assert tab.all("#sound", "checked") == [False]
        for _ in ("on the server", "on the device"):
            tab.go("#")
            tab.start()
            assert (tab.text("#rolls-left"), tab.text("#about-sixes")) == ("c rzuty", "$&")
            assert tab.text(".other .name") == "<u>$&</u>"
            tab.press("#hint")
            assert re.fullmatch(r"This \D* <b>koniec</b>", tab.text(".advised p"))
            tab.cut_link()
        tab.press("#close", "#language", "#language-fa")
        assert tab.text("#about-sixes") == shipped()["fa"].box("sixes")


def test_logo__becomes_icons_that_keep_its_shape():
    Path("own").mkdir()
    Image.new("RGB", (900, 300), "red").save("own/logo.jpg")
    site = site_with({"name": "X"}, more="logo: logo.jpg\nrobot: {picture: logo.jpg}")
    with ThreadServer("data", site=site, rules=OTHER) as server:
        listed = server.http.get("/static/manifest.json").json()["icons"]
        files = [server.http.get(f"/static/{each['src']}").content for each in listed]
    small, large, masked = (Image.open(io.BytesIO(each)) for each in files)
    assert (small.getbbox(), large.size) == ((0, 64, 192, 128), (512, 512))
    assert masked.getpixel((256, 256))[0] > 250
    assert masked.getpixel((100, 256)) == (0x0C, 0x1B, 0x3A, 255)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.svg", b"<svg></svg>", "xmlns="),
        ("a.svg", b"<svg", "is no SVG"),
        ("a.png", (FOLDER.parent / "icon-192.png").read_bytes()[:300], "is damaged"),
    ],
    ids=["no namespace", "cut SVG", "cut PNG"],
)
def test_bad_picture__is_refused_with_its_cure(name, data, words):
    Path(name).write_bytes(data)
    Path("site.yaml").write_text(f"logo: {name}")
    assert words in refusal("site", "--out", "public", "--site", "site.yaml")


def test_swedish_site__installs_and_plays_the_scandinavian_game_offline(
    tmp_path, browser, chromium, write_site
):
    write_site("--out", "public", "--rules", "scandinavian", "--site", EXAMPLE / "site.yaml")
    options = {"viewport": PHONE, "reduced_motion": "reduce", "executable_path": chromium}
    launch = browser.browser_type.launch_persistent_context  # a private window installs nothing
    with launch(tmp_path / "profile", args=BROWSER_FLAGS, **options) as profile:
        page = profile.new_page()
        page.has_touch = False
        with static_host("public") as host:
            page.goto(host.url)
            page.wait_for_function("() => navigator.serviceWorker.controller", timeout=90_000)
            verdict = profile.new_cdp_session(page).send("Page.getInstallabilityErrors")
            assert verdict["installabilityErrors"] == []
        profile.set_offline(True)
        page.reload()
        expect(page.locator("#robot")).to_have_text("Robban")
        page.wait_for_function("() => [...document.images].every((each) => each.naturalWidth)")
        look(page, "swedish-home")
        press(page, "#start", "#throw")
        expect(page.locator(f"{MY_TURN} .offer")).to_have_count(15)
        look(page, "swedish-table")
        for size in (SMALL, LANDSCAPE, PHONE):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollHeight") <= size["height"]
        play_to_the_end(page)
        look(page, "swedish-review")
        found = review(downloaded(page, "#download"))
        assert (found["rules"], found["finished"]) == ("scandinavian", True)
        expect(page.locator("#split")).to_contain_text("248,4")
        press(page, "[href='#rules']")
        expect(page.locator("article")).to_contain_text(
            "Med exakt 2\u00a03\u00a04\u00a05\u00a06: 20 poäng."
        )
        look(page, "swedish-rules")
