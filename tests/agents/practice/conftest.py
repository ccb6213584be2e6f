import re
from collections import defaultdict
from urllib.parse import urljoin

import pytest

from tests.support.commands import yatzy_json
from tests.support.pages import DESKTOP, PHONE, SMALL, TAP_CLOCK, look
from tests.support.tabs import Node, Tab
from tests.support.web import static_host

_DRAW = """async ({ body, lang, dir }) => {
    const main = document.querySelector("script[type=module]").src;
    const { draw } = await import(new URL("browser/drawing.js", main));
    Object.assign(document.documentElement, { lang, dir, className: "" });
    draw(document.getElementById("page"), { tag: "div", props: {}, children: [] });
    draw(document.getElementById("page"), body);
    scrollTo(0, 0);
}"""


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def place(request):
    """The arguments of a `Store`."""
    is_file = request.param == "sqlite"
    return "data", None if is_file else request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The address of a static table, under a path prefix."""
    folder = tmp_path_factory.mktemp("host")
    yatzy_json("site", "--out", folder / "games/yatzy table")
    with static_host(folder) as host:
        yield f"{host.url}/games/yatzy%20table/"


@pytest.fixture(scope="session")
def node():
    with Node() as running:
        yield running


@pytest.fixture(scope="module")
def easel(browser, server):
    """Draws what a tab in Node.js shows, with the page's own style, and looks at it."""
    page = browser.new_page(reduced_motion="reduce", has_touch=True)
    index = re.sub(
        r"<script>.*?</script>|<link rel=\"modulep.*?>", "", server.http.get("/").text, flags=re.S
    )
    page.route(f"{server.url}/", lambda route: route.fulfill(body=index, content_type="text/html"))
    page.route("**/main.js", lambda route: route.abort())
    page.goto(server.url)

    def show(drawn, name, size):
        page.set_viewport_size(size or SMALL)
        page.evaluate(_DRAW, drawn)
        look(page, name)

    yield show
    page.close()


@pytest.fixture
def open_tab(node, request):
    """Opens the page in Node.js, in a browser of its own unless it is `beside` another tab. Script
    errors and missing words fail the test."""
    tabs = []

    def easel(*given):
        request.getfixturevalue("easel")(*given)

    def open_one(*given, **options):
        tabs.append(Tab(node, easel, *given, **options))
        return tabs[-1]

    yield open_one
    assert [problem for tab in tabs for problem in tab.close()] == []


@pytest.fixture(scope="module")
def idle_pages(browser):
    """By touch and locale. A page that has been used loads and runs several times as fast."""
    return defaultdict(list)


def watched_page(context, has_touch):
    page = context.new_page()
    page.has_touch, page.problems = has_touch, []
    note = page.problems.append
    page.add_init_script(TAP_CLOCK)
    page.on("pageerror", lambda error: note(error))
    page.on("console", lambda line: "Content Security" in line.text and note(line.text))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or note(sent.url))
    return page


@pytest.fixture
def visit(browser, idle_pages):
    """Opens a page with empty storage, and with touch unless it is a desktop's. Script errors and
    requests to other hosts fail the test. A page with a `fake_clock` is not used again, and nor
    is one that `keeps_page`: that one is returned once its service worker holds the page."""
    opened = []

    def open_page(
        url, viewport=PHONE, locale="en", beside=None, fake_clock=False, keeps_page=False
    ):
        touch = viewport != DESKTOP
        idle = None if beside or fake_clock or keeps_page else idle_pages[touch, locale]
        if beside:
            page = watched_page(beside.context, touch)
        elif idle:
            (page := idle.pop()).set_viewport_size(viewport)
        else:
            workers = "allow" if keeps_page else "block"
            options = {"reduced_motion": "reduce", "service_workers": workers, "has_touch": touch}
            context = browser.new_context(viewport=viewport, locale=locale, **options)
            page = watched_page(context, touch)
        opened.append((page, url, idle))
        if fake_clock:
            page.clock.install()
        page.goto(url)
        if keeps_page:
            page.wait_for_function("() => navigator.serviceWorker.controller", timeout=90_000)
        return page

    yield open_page
    problems = []
    for page, url, idle in reversed(opened):
        problems += page.problems
        page.problems.clear()
        if idle is None:
            page.close()
            continue
        page.context.set_offline(False)
        page.goto(urljoin(url, "/healthz"))
        page.context.unroute_all(behavior="ignoreErrors")
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
        idle.append(page)
    assert problems == []
