from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from urllib.parse import urljoin

import pytest

from tests.support.commands import yatzy_json
from tests.support.pages import DESKTOP, PHONE, STEPS_BACK, TAP_CLOCK, settle
from tests.support.server import ThreadServer
from tests.support.tabs import Easel, Node, Tab
from tests.support.web import static_host
from yatzy_agents.practice import page_data


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def place(request):
    """The arguments of a `Store`."""
    is_file = request.param == "sqlite"
    return "data", None if is_file else request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def write_site():
    """`yatzy site`, which packs each robot's tables only once."""
    pack, packed = page_data.robot_json, {}

    def robot_json(source, languages):
        if (key := (source.identity, source.rules, *languages)) not in packed:
            packed[key] = pack(source, languages)
        return packed[key]

    def write(*flags):
        with mock.patch.object(page_data, "robot_json", robot_json):
            return yatzy_json("site", *flags)

    return write


@pytest.fixture(scope="session")
def site(tmp_path_factory, write_site):
    """The address of a static table, under a path prefix."""
    folder = tmp_path_factory.mktemp("host")
    write_site("--out", folder / "games/yatzy table")
    with static_host(folder) as host:
        yield f"{host.url}/games/yatzy%20table/"


@pytest.fixture(scope="session")
def node():
    with Node() as running:
        yield running


@pytest.fixture(scope="session")
def easel(chromium, server):
    """Draws what a tab in Node.js shows, and looks at it. Playwright runs in a thread of its own,
    since it leaves an event loop running in the thread that starts it."""
    with ThreadPoolExecutor(1) as thread:
        made = thread.submit(Easel, chromium, server).result()
        yield lambda *given: thread.submit(made.show, *given).result()
        thread.submit(made.close).result()


@pytest.fixture(scope="session")
def impatient(tmp_path_factory):
    """A server on which a friend is away after half a second, and has left after two."""
    with ThreadServer(tmp_path_factory.mktemp("data"), away_after=2) as server:
        yield server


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


def once_settled(page, navigate):
    def navigate_later(*given, **options):
        settle(page)
        return navigate(*given, **options)

    return navigate_later


def watched_page(context, has_touch):
    page = context.new_page()
    page.has_touch, page.problems = has_touch, []
    note = page.problems.append
    page.add_init_script(TAP_CLOCK + STEPS_BACK)
    for name in ("goto", "reload", "go_back"):
        setattr(page, name, once_settled(page, getattr(page, name)))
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
