"""The page's files, as `yatzy serve` sends them and `yatzy site` writes them.

All but a few lie in a folder that is named after a digest of everything that makes them. So they
can be cached for good, and a browser never mixes two releases.
"""

import base64
import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

import yatzy_env
from yatzy_agents.coaching.matching import RECENT
from yatzy_agents.exact.solver import solution
from yatzy_agents.exporting.folders import MARK
from yatzy_agents.players.strengths import LEVELS, Ladder, level_means, targets
from yatzy_agents.practice import card_layout, colours, lessons
from yatzy_agents.practice.site_file import Site
from yatzy_env.rules import DEFAULT

STATIC = Path(__file__).with_name("static")
_PACKAGE = STATIC.parents[1]
#: The page fetches these two only once it is shown. `page_data` makes them.
ROBOT, LESSONS = "robot.json", "lessons.json"
INDEX, WORKER = "index.html", "worker.js"
POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'"
_NO_MODULES = ("docs.js", "boot.js", "service_worker.js", "index.js")
_LENT = ("web_robot/*.js", "reports/graph.js")
_ICONS = ("icon-192.png", "icon-512.png")


class Opponent(NamedTuple):
    """The table's robot, as the page describes it."""

    identity: str
    ladder: Ladder | None
    best_mean: float | None
    plays_to_win: bool


class Page:
    def __init__(self, site: Site, robot: Opponent, away_after: float | None) -> None:
        """`away_after` is the server's setting, or None if there is no server."""
        _check_strength(site, ladder := robot.ladder)
        self._site = site
        self._facts = asdict(site) | {
            "hasServer": away_after is not None,
            "awayAfter": away_after or 0,
            "means": targets(DEFAULT) | {LEVELS[-1]: round(solution().expected_score, 6)},
            "robotsMeans": level_means(DEFAULT, robot.best_mean),
            "playsToWin": robot.plays_to_win,
            "strengths": ladder and [ladder.lowest, ladder.highest],
            "recentGames": RECENT,
            "sections": card_layout.sections(),
            "lessons": lessons.COUNTS,
            "languages": {
                path.stem: json.loads(path.read_bytes())
                for path in sorted(STATIC.glob("languages/*.json"))
            },
        }
        self.folder = f"static/{_digest(robot.identity, self._facts)}/"
        lent = [path for pattern in _LENT for path in _PACKAGE.glob(pattern)]
        scripts = {
            self.folder + path.relative_to(_PACKAGE).as_posix(): path.read_bytes()
            for path in sorted([*STATIC.rglob("*.js"), *lent])
            if path.name not in _NO_MODULES
        }
        self.policy, index = self._index(list(scripts))
        files = scripts | {f"static/{name}": (STATIC / name).read_bytes() for name in _ICONS}
        # A host may still send the last release's index.html, so the worker keeps this copy.
        files |= {"static/manifest.json": self._manifest(), f"{self.folder}page.html": index}
        cached = dict.fromkeys([*files, self.folder + LESSONS, self.folder + ROBOT])
        cached |= {path: _sha256(data.replace(b"\r", b"")) for path, data in scripts.items()}
        release = json.dumps(json.dumps({"folder": self.folder, "files": cached}))
        worker = _text("service_worker.js").replace('"{release}"', release).encode()
        #: By their paths. Each comes after those that it names.
        self.files = files | {INDEX: index, WORKER: worker}

    def _index(self, scripts: list[str]) -> tuple[str, bytes]:
        """It holds the style and the first script, so that no lost request can leave it blank."""
        style, boot = colours.as_css(self._site.colours) + _text("style.css"), _text("boot.js")
        policy = f"{POLICY}; style-src {_allowing(style)}; script-src 'self' {_allowing(boot)}"
        templates = jinja2.Environment(autoescape=True)
        templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
        index = templates.from_string(_text(INDEX)).render(
            site=self._facts,
            language=self._site.language or "fa",
            folder=self.folder,
            scripts=scripts,
            style=style,
            boot=boot,
            policy=policy,
            mark=MARK,
        )
        return policy, index.encode()

    def _manifest(self) -> bytes:
        site = self._site
        names = [site.name[site.language]] if site.language else [site.name["fa"], site.name["en"]]
        icons = [
            {
                "src": f"icon-{size}.png",
                "sizes": f"{size}x{size}",
                "type": "image/png",
                "purpose": use,
            }
            for size, use in ((192, "any"), (512, "any"), (512, "maskable"))
        ]
        manifest = {
            "name": " · ".join(dict.fromkeys(names)),
            "short_name": names[-1],
            "start_url": "../",
            "scope": "../",
            "display": "standalone",
            "background_color": site.colours["background"],
            "theme_color": site.colours["background"],
            "icons": icons,
        }
        return json.dumps(manifest).encode()


def _check_strength(site: Site, ladder: Ladder | None) -> None:
    if site.strength is None or isinstance(site.strength, str):
        return
    if ladder is None:
        raise yatzy_env.YatzyError("this robot has levels only: name one as the site's strength")
    if not ladder.lowest <= site.strength <= ladder.highest:
        raise yatzy_env.YatzyError(
            f"the site's strength must be a mean from {ladder.lowest:g} to {ladder.highest} for "
            f"this robot, not {site.strength}"
        )


def _text(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


def _sha256(data: bytes) -> str:
    return base64.b64encode(hashlib.sha256(data).digest()).decode()


def _allowing(inline: str) -> str:
    return f"'sha256-{_sha256(inline.encode())}'"


def _digest(*facts: Any) -> str:
    """The Python counts too, since it writes the robot's tables, the sentences and the lessons."""
    digest = hashlib.sha256(json.dumps(facts).encode())
    for package in (_PACKAGE, Path(yatzy_env.__file__).parent):
        for path in sorted(package.rglob("*.*")):
            if path.suffix in (".py", ".js", ".css", ".html", ".png"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
