"""Whole games in Firefox and in WebKit, by real clicks: on the server, and on the device."""

import pytest

from tests.support.commands import wait_until
from tests.support.other_browsers import firefox, webkit
from tests.support.pages import TAP_CLOCK

_FIND = f"""{TAP_CLOCK}
    window.skippedMs += 1000;
    const target = arguments[0].map((each) => document.querySelector(each)).find(Boolean);
    if (!target || document.querySelector("[aria-busy=true]")) return null;
    target.scrollIntoView({{ block: "center" }});
    const {{ x, y, width, height }} = target.getBoundingClientRect();
    return [Math.round(x + width / 2), Math.round(y + height / 2), target.id];
"""
_WATCH = """window.problems = [];
    addEventListener("error", ({ message }) => problems.push(message));
    addEventListener("unhandledrejection", ({ reason }) => problems.push(String(reason)));
"""


@pytest.mark.slow
@pytest.mark.parametrize("browser_of", [firefox, webkit])
def test_whole_game__is_played_and_reviewed(server, site, browser_of):
    with browser_of() as send:

        def run(script, *given):
            return send("ExecuteScript", {"script": script, "args": given})

        def click(*selectors):
            x, y, name = wait_until(lambda: run(_FIND, selectors), 60)
            moves = [{"type": "pointerMove", "x": x, "y": y, "duration": 0}]
            moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
            send("PerformActions", {"actions": [{"type": "pointer", "id": "a", "actions": moves}]})
            return name

        def text(selector):
            return run("return document.querySelector(arguments[0])?.textContent ?? ''", selector)

        for url in (f"{server.url}/?lang=fa", f"{site}?lang=en"):
            send("Navigate", {"url": url})
            run(_WATCH)
            for selector in ("#start", "#throw", "#die-0", "#roll", "#hint", "dialog h3", "#close"):
                click(selector)
            while click("#course h2", "#result", "#throw", "#confirm", ".offer"):
                pass
            assert int(text("#total-own")) > 0 < int(text("#total-other"))
            assert run("return document.querySelectorAll('main > * > .cards .filled').length") == 26
            assert run("return document.querySelector('.course').getBBox().width") == 100
            assert run("return problems") == []
            wait_until(lambda: run("return navigator.serviceWorker.controller !== null"), 60)
