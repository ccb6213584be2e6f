import pytest

from tests.support.pages import DESKTOP, PHONE, TAP_CLOCK


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def place(request):
    """The arguments of a `Store`."""
    is_file = request.param == "sqlite"
    return "data", None if is_file else request.getfixturevalue("postgres").new_database()


@pytest.fixture
def visit(browser):
    """Opens a page in a new profile, with touch unless it is a desktop's. Script errors and
    requests to other hosts fail the test."""
    contexts, problems = [], []

    def open_page(url, viewport=PHONE, locale="en", beside=None):
        touch = viewport != DESKTOP
        context = (
            beside.context
            if beside
            else browser.new_context(
                viewport=viewport,
                locale=locale,
                reduced_motion="reduce",
                has_touch=touch,
                service_workers="block",
            )
        )
        page = context.new_page()
        page.has_touch = touch
        page.add_init_script(TAP_CLOCK)
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "console", lambda line: "Content Security" in line.text and problems.append(line.text)
        )
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or problems.append(sent.url))
        page.goto(url)
        contexts.append(context)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
