"""`--site FILE`, and the folder that `yatzy site` writes."""

from pathlib import Path

import pytest

from tests.support.commands import ROOT, refusal, yatzy
from tests.support.server import ThreadServer
from yatzy_agents import load
from yatzy_agents.practice.site_file import Site, read_site


def site_of(text):
    Path("site.yaml").write_text(text, "utf-8")
    return read_site("site.yaml")


def test_site_file__of_version_1_opens_whole():
    site = read_site(ROOT / "tests/released/new-formats/site-1.yaml")
    colours = Site().colours | {"accent": "#7fe0c0", "die": "#fffff0"}
    names = {"en": "Dice Club", "fa": "باشگاه تاس"}
    assert site == Site(names, colours, "fa", 190, ["https://site.example"])


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Colors: {Accent: FFF000}", 'colours: {accent: "#fff000"}'),
        ("colours: {accent: 'rgb(255, 255, 0)'}", "colours: {accent: yellow}"),
        ("Language: Persian", "language: fa"),
        ("language: en-GB", "language: en"),
        ("strength: '۱۹۰'", "strength: 190"),
        ("strength: Easy", "strength: easy"),
        ("name: {fa: تاس}", "name: تاس"),
        ("Sound: Off", "sound: false"),
        ("languages: {FA: no}", "languages: {fa: false}"),
        ("Robot: {Name: {fa: Robo}}", "robot: {name: Robo}"),
        ("origins: HTTPS://A.example/, http://b:80", "origins: [https://a.example, 'http://b']"),
    ],
)
def test_site_file__reads_as_people_type_it(typed, clean):
    assert site_of(typed) == site_of(clean) != Site()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        ("version: 2", "upgrade"),
        ("nmae: x", "did you mean 'name'"),
        ("name:", "name has no value"),
        ("name: [a]", "one line"),
        (f"name: {'x' * 41}", "1 to 40 characters"),
        ("colours:\n  accent: #ff0000", "takes # for a comment"),
        ("colours: {accent: 'red; } body { display: none'}", "must be a colour"),
        ("colours: {accent: '#ff000080'}", "must be a colour"),
        ("colours: {background: white}", "text on background"),
        ("language: de", "en or fa"),
        ("languages: [sv]", "like {sv: sv.json}"),
        ("languages: {swedish: sv.json}", "like sv, ar or pt-BR"),
        ("languages: {sv: sv.json}", "cannot read the language file sv.json"),
        ("languages: {en: false}", "falls back on en"),
        ("logo: https://site.example/logo.png", "a file's path"),
        ("logo: site.yaml", "save it as PNG"),
        ("robot: Robo", "with name, picture"),
        ("robot: {name: }", "name has no value"),
        ("rules: yacht", "as --rules"),
        ("name: Club: Yatzy", "in quotes"),
        ("sound: loud", "true or false"),
        ("strength: 300", "from 120 to 255"),
        ("strength: strong", "one of beginner"),
        ("origins: '*'", "any page could"),
        ("origins: [site.example]", "https://site.example"),
    ],
)
def test_bad_site_file__is_refused_by_both_commands_with_its_cure(text, words):
    Path("site.yaml").write_text(text)
    assert words in refusal("site", "--out", "public", "--site", "site.yaml")
    assert words in refusal("serve", "--port", 0, "--site", "site.yaml")
    assert [each.name for each in Path().iterdir()] == ["site.yaml"]


def test_site__refuses_what_it_cannot_play_and_keeps_a_sites_own_files():
    other_rules = ROOT / "tests/released/e2fffaa/winning-robot.onnx"
    flags = "--robot", other_rules, "--rules", "yacht"
    assert "not yacht" in refusal("site", "--out", "public", *flags)
    assert "onnxruntime-web" in refusal("site", "--out", "public", "--robot", "ppo")
    assert "leave out --site" in refusal("serve", "--api-only", "--site", "site.yaml")
    Path("index.html").write_text("mine")
    assert "index.html exists, and would be lost" in refusal("site", "--out", ".")
    assert [each.name for each in Path().iterdir()] == ["index.html"]

    Path("site.yaml").write_text("name: '</script></title><script>'")
    assert "plays for points" in yatzy("site", "--out", "public", "--site", "site.yaml").stdout
    assert Path("public/index.html").read_text().count("<script") == 3


@pytest.mark.full
def test_table__claims_no_level_beyond_its_robots_own_mean(open_tab):
    weak = load(path := ROOT / "tests/released/d90e66a/training/finished/robot.onnx")
    best = round(weak.strength["adjusted_mean"])
    assert best < 245
    with ThreadServer("data", robot=str(path)) as server:
        assert server.http.get("/api/v1/levels").json()["means"]["hard"] == best
        tab = open_tab(server.url)
        for level, words in (("hard", f"averages {best} points"), ("champion", "most points")):
            tab.press(f"#level-{level}")
            assert words in tab.text("#opponent")


@pytest.mark.parametrize(("served", "on_device"), [("value", "value"), ("ppo", "robot")])
def test_server__gives_the_device_its_own_robot_if_that_plays_from_tables(served, on_device):
    with ThreadServer("data", robot=served) as server:
        folder = server.http.get("/").text.partition('src="')[2].partition("practice")[0]
        assert server.http.get(f"{folder}robot.json").json()["robot"] == load(on_device).hash
