"""The page's files, as `yatzy serve` sends them and `yatzy site` writes them.

All but a few lie in a folder that is named after a digest of everything that makes them. So they
can be cached for good, and a browser never mixes two releases.
"""

import base64
import hashlib
import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

import yatzy_env
from yatzy_agents.coaching.matching import RECENT
from yatzy_agents.exact.solver import solution
from yatzy_agents.exporting.folders import MARK
from yatzy_agents.languages import FALLBACK, Language
from yatzy_agents.players.strengths import LEVELS, Ladder, level_means, targets
from yatzy_agents.practice import colours, exercises, manifest
from yatzy_agents.practice.card_layout import layout, rules_id
from yatzy_agents.practice.site_file import Site
from yatzy_env.rules import DEFAULT, Rules

STATIC = Path(__file__).with_name("static")
_PACKAGE = STATIC.parents[1]
#: The page fetches these two only once it is shown. `page_data` makes them.
ROBOT, LESSONS = "robot.json", "lessons.json"
INDEX, WORKER = "index.html", "worker.js"
POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'"
_NO_MODULES = ("docs.js", "boot.js", "service_worker.js", "index.js")
_LENT = ("web_robot/*.js", "reports/graph.js")
_LOGO_SIZE, _PICTURE_SIZE = (640, 192), (128, 128)  # pixels


class Opponent(NamedTuple):
    """The table's robot, as the page describes it."""

    identity: str
    rules: Rules
    ladder: Ladder | None
    best_mean: float | None
    plays_to_win: bool = False


def robot_of(rules: Rules) -> str:
    """The file that stands in for `ROBOT` in a game of other rules than the table's."""
    return f"robot-{rules_id(rules)}.json"


class Page:
    def __init__(
        self, site: Site, robot: Opponent, away_after: float | None, others: Iterable[Rules]
    ) -> None:
        """`away_after` is the server's setting, or None if there is no server. The `others` are
        the rules for which there is a `robot_of`."""
        _check_strength(site, robot.ladder)
        self._site, icons = site, manifest.icons(site)
        logo = site.logo and site.logo.fitted("logo", *_LOGO_SIZE)
        picture = site.robots_picture and site.robots_picture.fitted("robot", *_PICTURE_SIZE)
        pictures = {name: data for name, data, *_ in filter(None, [logo, picture, *icons])}
        self._facts = _of_site(site) | _of_game(robot)
        self._facts |= {"hasServer": away_after is not None, "awayAfter": away_after or 0}
        self._facts["otherRules"] = list(map(rules_id, others))
        own = [(each.reasons for each in site.languages.values()), map(_sha256, pictures.values())]
        release = _digest(robot.identity, self._facts, *map(list, own))
        self.folder = f"static/{release}/"
        self._facts["logo"] = logo and self.folder + logo[0]
        self._facts["robotsPicture"] = picture and self.folder + picture[0]
        lent = [path for pattern in _LENT for path in _PACKAGE.glob(pattern)]
        scripts = {
            self.folder + path.relative_to(_PACKAGE).as_posix(): path.read_bytes()
            for path in sorted([*STATIC.rglob("*.js"), *lent])
            if path.name not in _NO_MODULES
        }
        self.policy, index = self._index(list(scripts), icons[0][0])
        files = scripts | {self.folder + name: data for name, data in pictures.items()}
        listed = [{"src": f"{release}/{name}"} | facts for name, _, facts in icons]
        files["static/manifest.json"] = manifest.manifest(site, listed)
        # A host may still send the last release's index.html, so the worker keeps this copy.
        files[f"{self.folder}page.html"] = index
        cached = dict.fromkeys([*files, self.folder + LESSONS, self.folder + ROBOT])
        cached |= {path: _sha256(data.replace(b"\r", b"")) for path, data in scripts.items()}
        kept = json.dumps(json.dumps({"folder": self.folder, "files": cached}))
        worker = _text("service_worker.js").replace('"{release}"', kept).encode()
        #: By their paths. Each comes after those that it names.
        self.files = files | {INDEX: index, WORKER: worker}

    def _index(self, scripts: list[str], icon: str) -> tuple[str, bytes]:
        """It holds the style and the first script, so that no lost request can leave it blank."""
        style, boot = colours.as_css(self._site.colours) + _text("style.css"), _text("boot.js")
        policy = f"{POLICY}; style-src {_allowing(style)}; script-src 'self' {_allowing(boot)}"
        templates = jinja2.Environment(autoescape=True)
        templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
        index = templates.from_string(_text(INDEX)).render(
            site=self._facts,
            language=self._site.language or FALLBACK,
            icon=self.folder + icon,
            folder=self.folder,
            scripts=scripts,
            style=style,
            boot=boot,
            policy=policy,
            mark=MARK,
        )
        return policy, index.encode()


def _of_site(site: Site) -> dict[str, Any]:
    """With `_of_game`, it is the `Site` of `static/state/types.d.ts`."""
    as_given = ("name", "colours", "language", "strength", "origins", "sound")
    languages = {tag: _of_language(each) for tag, each in site.languages.items()}
    facts = {key: getattr(site, key) for key in as_given}
    return facts | {"robotsName": site.robots_name, "languages": languages}


def _of_language(language: Language) -> dict[str, Any]:
    keys = ("name", "direction", "signs", "zero", "between", "words")
    return {key: getattr(language, key) for key in keys}


def _of_game(robot: Opponent) -> dict[str, Any]:
    rules, ladder = robot.rules, robot.ladder
    return {
        "rules": rules_id(rules),
        # Games that name no rules have no stored layout either.
        "layouts": {rules_id(each): layout(each) for each in (rules, DEFAULT)},
        "lessons": {
            name: len(asked) for name, asked in exercises.questions(rules).items() if asked
        },
        "means": targets(rules) | {LEVELS[-1]: round(solution(rules).expected_score, 6)},
        "robotsMeans": level_means(rules, robot.best_mean, ladder),
        "playsToWin": robot.plays_to_win,
        "strengths": ladder and [math.ceil(ladder.lowest), ladder.highest],
        "recentGames": RECENT,
    }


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
            if path.suffix in (".py", ".js", ".css", ".html"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
