"""Uses the page in Node.js, with no browser. `remote_tabs.mjs` is the other end.

Each call returns once the page has done all that needs neither time nor another player. Time passes
only in `wait` and `jump`.
"""

import json
import re
import subprocess
import time

from playwright.sync_api import sync_playwright

from tests.support.commands import BROWSER_FLAGS, ROOT
from tests.support.pages import SMALL, look
from tests.support.server import Seat

SCRIPTS = ROOT / "tests/agents/practice"
MY_TURN = "[data-mine=true]"
_LOOP = f"""
    import {{ createInterface }} from "node:readline";
    import * as remote from {json.dumps((SCRIPTS / "remote_tabs.mjs").as_uri())};
    for await (const line of createInterface({{ input: process.stdin }})) {{
        const [name, ...given] = JSON.parse(line);
        const answer = await remote[name](...given).then(
            (value) => ({{ value }}), (error) => ({{ error: error.stack }}));
        console.log(JSON.stringify(answer));
    }}
    process.exit();
"""
_DRAW = """async (text) => {
    const { body, lang, dir } = JSON.parse(text);
    const main = document.querySelector("script[type=module]").src;
    const { draw } = await import(new URL("browser/drawing.js", main));
    Object.assign(document.documentElement, { lang, dir, className: "" });
    draw(document.getElementById("page"), { tag: "div", props: {}, children: [] });
    draw(document.getElementById("page"), body);
    scrollTo(0, 0);
}"""


class Easel:
    """The page in Chromium, with its style and its drawing but none of its other scripts."""

    def __init__(self, chromium, server):
        self._playwright = sync_playwright().start()
        self._browser = self._playwright.chromium.launch(
            executable_path=chromium, args=BROWSER_FLAGS
        )
        self._page = page = self._browser.new_page(reduced_motion="reduce", has_touch=True)
        scripts = r'<script>.*?</script>|<link rel="modulepreload.*?>'
        index = re.sub(scripts, "", server.http.get("/").text, flags=re.DOTALL)
        page.route(
            f"{server.url}/", lambda route: route.fulfill(body=index, content_type="text/html")
        )
        page.route("**/main.js", lambda route: route.abort())
        page.goto(server.url)

    def show(self, drawn, name, size):
        self._page.set_viewport_size(size or SMALL)
        self._page.evaluate(_DRAW, json.dumps(drawn))
        look(self._page, name)

    def close(self):
        self._browser.close()
        self._playwright.stop()


class Node(subprocess.Popen):
    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        super().__init__(["node", "--no-warnings", "--input-type=module", "--eval", _LOOP], **pipes)

    def ask(self, *request):
        print(json.dumps(request), file=self.stdin, flush=True)
        answer = json.loads(self.stdout.readline() or '{"error": "Node.js has stopped"}')
        assert "error" not in answer, answer["error"]
        return answer.get("value")


def route(pattern, fate, times=None):
    """For the requests whose path has this pattern. `remote_tabs.mjs` lists the fates."""
    return {"pattern": pattern, "fate": fate, "times": times}


class Tab:
    """It also has the methods of `Remote` in `remote_tabs.mjs`, by their names in snake case."""

    def __init__(self, node, easel, address, language="en", beside=None, **options):
        url, sign, rest = address.partition("#")
        self.url, self._node, self.easel = url.rstrip("/") + "/", node, easel
        asked = {"url": self.url, "hash": sign + rest, "beside": beside and beside.number}
        asked |= {key: options.pop(key, None) for key in ("now", "asked_language")}
        asked |= {"stored": options.pop("stored", {}), "routes": options.pop("routes", [])}
        asked |= {"language": asked["asked_language"], "facts": {"languages": [language]} | options}
        self.number = node.ask("open", asked)

    def __getattr__(self, name):
        first, *others = name.split("_")
        method = first + "".join(map(str.title, others))
        return lambda *given: self._node.ask("call", self.number, method, given)

    def _call(self, method, *given):
        return self.__getattr__(method)(*given)

    def press(self, *selectors):
        for selector in selectors:
            self._call("press", selector, None)

    def fill(self, selector, value):
        self._call("press", selector, value)

    def reload(self, address=None):
        self._call("reload", address)

    def route(self, *given, **named):
        self._call("route", route(*given, **named))

    def say(self, key, **values):
        return self._call("say", key, values)

    def all(self, selector, name="text"):
        return [each.get(name) for each in self.find(selector)]

    def text(self, selector):
        return " ".join(self.all(selector))

    def sees(self, selector, words=""):
        """Waits for what another player has done to show."""
        deadline = time.monotonic() + 30
        while not any(words in each for each in self.all(selector)):
            assert time.monotonic() < deadline, (selector, words, self.text("main, #dock"))
            time.sleep(0.02)

    def saved(self, kind, name):
        return json.loads(self.get("stored").get(f"yatzy.v1.{kind}.{name}", "null"))

    def statuses(self, end):
        return [status for path, status in self.get("requests") if path.endswith(end)]

    @property
    def game_id(self):
        return self.get("hash").split("/")[1]

    @property
    def step(self):
        return self.all(".table", "data-step")[0]

    @property
    def hand(self):
        return self.all(".die", "aria-label")

    @property
    def kept(self):
        return self.all(".die[aria-pressed=true]", "id")

    def throw(self):
        """Waits for the player's turn, and throws unless that is done."""
        self.sees(f"#throw, {MY_TURN} .offer")
        if self.find("#throw"):
            self.press("#throw")

    def start(self, level="medium"):
        self.press(f"#level-{level}", "#start", "#throw")

    def score(self):
        self.throw()
        offers = self.find(".offer")
        self.press(
            "#" + max(offers, key=lambda each: "zero" not in each["class"])["id"], "#confirm"
        )

    def make(self, move):
        self.throw()
        if "score" in move:
            return self.press(f"#box-{move['score']}", "#confirm")
        left = list(move["keep"])
        for die in self.find(".die"):
            if is_wanted := die["data-face"] in left:
                left.remove(die["data-face"])
            if is_wanted != die["aria-pressed"]:
                self.press(f"#{die['id']}")
        self.press("#roll")

    def play_to_the_end(self):
        while not self.find("#result, #verdict"):
            self.score()
        self.wait(7)

    def sit(self, seat):
        """Opens a game that was begun over HTTP."""
        self.go(f"#seat/{seat.game['id']}/{seat.token}")

    def seat(self, server):
        """For making the tab's moves quickly over HTTP."""
        return Seat.again(server, self.saved("game", self.game_id)["token"], {"id": self.game_id})

    def make_room(self, name="Mina"):
        self.fill("#name", name)
        self.press("#make-room")
        return self.all("#link", "value")[0]

    def look(self, name, size=None):
        """Draws the page in a browser, and checks it as `pages.look` does."""
        self.easel(self.get("page"), name, size)
