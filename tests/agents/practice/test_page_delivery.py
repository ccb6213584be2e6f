"""How the page reaches a browser: compressed, cached by release, and as a site's own."""

import json
import os
import re
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.commands import BROWSER_FLAGS, ROOT, wait_until
from tests.support.pages import (
    MY_TURN,
    SMALL,
    look,
    play_to_the_end,
    press,
    roll,
    say,
    settle,
    start,
    throw,
)
from tests.support.proxies import StallingLink
from tests.support.server import ThreadServer
from tests.support.web import static_host
from yatzy_agents.evaluation.records import Record
from yatzy_agents.practice.colours import COLOURS
from yatzy_agents.practice.page import STATIC

LIGHT = """
name: {en: "<b>Dice & Co</b>", fa: تاس و شرکا}
language: fa
strength: 170
colours:
  background: white
  panel: "#f3eee4"
  button: "#e4dac6"
  line: "#a89878"
  text: "#221a0c"
  quiet: "#584c34"
  accent: "#9a2b10"
  opponent: "#14508c"
  warning: "#a01818"
  good: "#1c6b34"
  die: "#221a0c"
  pips: white
"""
HAS_NEW_RELEASE = """async () => {
    const main = document.querySelector("script[type=module]").src;
    return (await import(new URL("browser/releases.js", main))).hasNewRelease();
}"""
KEPT_FILES = """async () => {
    const kept = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
    return (await Promise.all(kept.map((cache) => cache.keys()))).flat().length;
}"""


def test_files__are_compressed_and_a_releases_own_are_cached_for_good(server):
    index = server.http.get("/")
    scripts = re.findall(r'modulepreload" href="(static/\w+/[^"]+)"', index.text)
    robot = scripts[0].partition("practice")[0] + "robot.json"
    for path in (*scripts, robot):
        answer = server.http.get(path)
        assert answer.headers["content-encoding"] == "gzip"
        assert "immutable" in answer.headers["cache-control"]
    assert answer.num_bytes_downloaded < 450_000
    assert server.http.get("/", headers={"if-none-match": index.headers["etag"]}).status_code == 304
    plain = server.http.get("/", headers={"accept-encoding": "identity"})
    assert (plain.text, plain.headers.get("content-encoding")) == (index.text, None)
    assert server.http.get("/static/000000000000/robot.json").json()["code"] == "no_route"


def test_first_screen__does_not_wait_for_the_robots_data(server, visit):
    page = visit(server.url + "/healthz", fake_clock=True)
    page.context.route("**/robot.json", lambda route: None)
    page.goto(server.url)
    start(page)
    roll(page)


@pytest.mark.parametrize("fault", ["lost", "stalled"])
def test_lost_script__leaves_no_blank_page(server, visit, fault):
    page = visit(server.url + "/healthz", SMALL, fake_clock=True)
    page.context.route("**/table.js", lambda route: fault == "lost" and route.abort(), times=1)
    page.goto(server.url + "/#rules", wait_until="commit")
    if fault == "stalled":
        expect(page.locator("#boot")).to_contain_text("Loading…")
        page.clock.fast_forward(5000)
    expect(page.locator("#joker li")).to_have_count(3)


class BadGateway(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(502)

    do_POST = do_GET


def test_page__installs_and_plays_with_the_server_away(tmp_path, server, browser, chromium):
    profile = browser.browser_type.launch_persistent_context(  # a private window installs nothing
        tmp_path / "profile", executable_path=chromium, args=BROWSER_FLAGS
    )
    page = profile.new_page()
    with StallingLink(server.port) as link:
        page.goto(link.url)
        page.wait_for_function("() => navigator.serviceWorker.controller", timeout=90_000)
        verdict = profile.new_cdp_session(page).send("Page.getInstallabilityErrors")
        assert verdict["installabilityErrors"] == []

    def plays():
        page.goto(link.url + "/?lang=en")
        page.click("#start")
        page.wait_for_selector(MY_TURN)

    plays()
    with ThreadingHTTPServer(link.server_address, BadGateway) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        try:
            plays()
        finally:
            profile.close()
            proxy.shutdown()


def test_new_release__replaces_the_cached_page_and_loses_no_game(visit, write_site):
    write_site("--out", "public")
    with static_host("public") as host:
        page = visit(host.url, SMALL, "en", keeps_page=True)
        start(page)
        roll(page)
        dice, table = page.locator(".die").evaluate_all("a => a.map((d) => d.ariaLabel)"), page.url
        host.paths.clear()
        page.reload()
        page.wait_for_selector(MY_TURN)
        assert set(host.paths) <= {"/worker.js"}

        Path("site.yaml").write_text("name: Second")
        write_site("--out", "public", "--site", "site.yaml")
        assert len(list(Path("public/static").glob("*/robot.json"))) == 1
        page.reload()
        expect(page.locator("h1")).to_have_text("Yatzy")
        wait_until(lambda: page.evaluate(HAS_NEW_RELEASE), 60)
        press(page, "[href='#rules']")
        expect(page.locator("h1")).to_have_text("Second")
        page.context.set_offline(True)
        page.goto(table)
        page.wait_for_selector(f'{MY_TURN}[data-step="1"]')
        assert page.locator(".die").evaluate_all("a => a.map((d) => d.ariaLabel)") == dice


def test_worker_of_0fa7f7d__gives_way_to_this_release(visit, write_site):
    frozen = ROOT / "tests/released/0fa7f7d/page"
    Path("public/static/old").mkdir(parents=True)
    shutil.copy(frozen / "releases.js", "public/static/old")
    for name in ("index.html", "static/old/page.html"):
        Path("public", name).write_text(
            '<h1>Old</h1><script type="module">import * as old from "./static/old/releases.js";'
            "old.keepPage(); window.old = old</script>"
        )
    release = {"folder": "static/old/", "files": ["static/old/page.html", "static/old/releases.js"]}
    worker = (frozen / "service_worker.js").read_text()
    Path("public/worker.js").write_text(worker.replace('"{release}"', repr(json.dumps(release))))
    with static_host("public") as host:
        page = visit(host.url, keeps_page=True)
        shutil.rmtree("public")
        write_site("--out", "public")
        os.utime("public/worker.js", (time.time() + 2,) * 2)  # the host's dates are whole seconds
        page.reload()
        expect(page.locator("h1")).to_have_text("Old")
        wait_until(lambda: page.evaluate("window.old?.hasNewRelease()"), 60)
        page.context.set_offline(True)
        page.reload()
        start(page)


def test_one_visit__lets_a_whole_game_be_played_with_the_link_stalled_or_off(server, visit):
    with StallingLink(server.port) as link:
        page = visit(link.url, SMALL, "fa", keeps_page=True)
        start(page)
        link.is_stalled = True
        page.reload()
        press(page, "#on-device")
        roll(page)
        page.context.set_offline(True)
        page.reload()
        play_to_the_end(page)
        press(page, "[href='#learn']", "[href='#learn/turn']", "#throw")


def test_offline_copy__is_mended_by_the_next_visit_if_it_is_lost_or_wrong(site, visit):
    page = visit(site, keeps_page=True)
    count = page.evaluate(KEPT_FILES)
    page.evaluate("caches.keys().then((all) => Promise.all(all.map((a) => caches.delete(a))))")
    page.reload()
    wait_until(lambda: page.evaluate(KEPT_FILES) == count, 60)
    page.evaluate("""async () => {
        window.cache = await caches.open((await caches.keys())[0]);
        for (const request of await cache.keys()) {
            if (/(table.js|robot.json|page.html)$/.test(request.url)) {
                await cache.put(request, new Response("<html>Sign in to this network</html>"));
            }
        }
    }""")
    page.reload()
    start(page)
    page.context.set_offline(True)
    page.reload()
    roll(page)
    assert page.evaluate(KEPT_FILES) == count


#: What Chrome 99 and Safari 16.3 lack between them, and what a yet older browser lacks.
OLD = """delete AbortSignal.prototype.throwIfAborted; delete AbortSignal.timeout;
    delete AbortSignal.any; delete window.DecompressionStream; delete Array.prototype.toSorted;
    delete Array.prototype.toReversed; delete Array.prototype.with; delete Object.groupBy;"""
OLDER = "delete window.HTMLDialogElement;"


def test_old_browser__plays_on_the_server_and_is_told_what_it_cannot_do(server, site, visit):
    page = visit("about:blank", fake_clock=True)
    page.add_init_script(OLD)
    page.goto(server.url)
    start(page)
    roll(page)
    press(page, "#more", "#resign", "#resignIt")
    page.wait_for_selector("#decisions")
    page.goto(site)
    press(page, "#start")
    expect(page.locator("#trouble p")).to_have_text(words := say(page, "error.old_browser"))
    page.add_init_script(OLDER)
    page.reload()
    expect(page.locator("#boot")).to_contain_text(words, use_inner_text=True)


def test_style__takes_every_colour_from_the_sites_variables():
    style = (STATIC / "style.css").read_text()
    values = re.findall(r"[\w-]+: ([^;{}]+);", style)
    assert not [each for each in values if re.search(r"#|rgb|hsl|white|black", each)]
    own = set(re.findall(r"--(\w+):", style))
    assert set(re.findall(r"var\(--(\w+)", style)) - own == set(COLOURS)


@pytest.mark.parametrize("command", ["serve", "site"])
def test_site_file__makes_the_table_its_own_and_gets_its_games(
    tmp_path, visit, write_site, command
):
    with static_host(".") as parent, static_host(".") as stranger, static_host(".") as host:
        Path("site.yaml").write_text(f"{LIGHT}origins: [{parent.url}/]", "utf-8")
        with ThreadServer(tmp_path / "data", site=str(tmp_path / "site.yaml")) as server:
            address = server.url
            if command == "site":
                write_site("--out", "public", "--site", "site.yaml")
                address = f"{host.url}/public/"
            page = visit(address, SMALL, "en", fake_clock=True)
            expect(page.locator("#opponent")).to_have_text(say(page, "averages", mean="۱۷۰"))
            assert (page.title(), page.locator("#levels").count()) == ("تاس و شرکا", 0)
            look(page, f"own-home-{command}")
            press(page, "#start", "#throw", "#language")
            expect(page.locator("h1")).to_have_text("<b>Dice & Co</b>")
            expect(page.locator("#opposed")).to_have_text("strength 170")
            expect(page.locator("#roll")).to_have_css("background-color", "rgb(154, 43, 16)")
            look(page, f"own-table-{command}")
            manifest = page.evaluate("fetch('static/manifest.json').then((r) => r.text())")
            assert json.loads(manifest)["name"] == "تاس و شرکا"

            Path("parent.html").write_text(
                "<script>var got = []; onmessage = ({ data }) => got.push(data)</script>"
                f'<iframe src="{address}" width="300" height="560"></iframe>'
            )
            for around, count in ((stranger, 0), (parent, 1)):
                page.goto(f"{around.url}/parent.html")
                (frame,) = page.main_frame.child_frames
                frame.has_touch = False
                press(frame, "#start")
                throw(frame)
                roll(frame)
                press(frame, "#more", "#resign", "#resignIt")
                frame.wait_for_selector("#decisions")
                settle(frame)
                frame.evaluate("location.reload()")
                frame.wait_for_selector("#decisions")
                page.wait_for_function(f"() => got.length === {count}")
            (message,) = page.evaluate("got")
            assert (message["type"], message["seat"]) == ("yatzy-game", 0)
            assert Record.from_dict(message["record"]).ending == "resigned"
