from collections import defaultdict
from urllib.parse import urljoin

import pytest

from tests.support.pages import DESKTOP, PHONE, TAP_CLOCK


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def place(request):
    """The arguments of a `Store`."""
    is_file = request.param == "sqlite"
    return "data", None if is_file else request.getfixturevalue("postgres").new_database()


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
