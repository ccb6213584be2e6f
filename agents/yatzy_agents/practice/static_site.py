"""Writes the table as static files, for any host."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from yatzy_agents.evaluation.optimal_robot import NAME
from yatzy_agents.exporting.folders import sizes, write_folder
from yatzy_agents.exporting.web_sources import WebSource, web_source
from yatzy_agents.practice import page, page_data
from yatzy_agents.practice.site_file import read_site
from yatzy_env.files import check_version, read_json
from yatzy_env.rules import DEFAULT, Rules, RulesLike

#: In a release's folder: the rules that it plays. Without this file, those are the default ones.
_RULES, _MAX_BYTES = "rules.json", 2**20
_FORMAT, _VERSION = "yatzy-table", 1


def write_site(
    folder: Path, robot: str | None = None, site: Path | None = None, rules: RulesLike = None
) -> dict[str, Any]:
    """Returns the facts that `yatzy site` prints. An earlier release in the folder is replaced,
    but its rules stay playable, since browsers hold games of them."""
    own = read_site(site)
    source = _standard_source(Rules.named(rules)) if robot is None else web_source(robot, rules)
    copies = folder.glob("static/*/page.html")
    releases = [each.parent for each in copies if re.fullmatch("[0-9a-f]{12}", each.parent.name)]
    played = dict.fromkeys([source.rules, *(each for old in releases for each in _rules_in(old))])
    _, *earlier = played
    opponent = page.Opponent(source.identity, source.rules, source.ladder, source.ladder.means[-1])
    made = page.Page(own, opponent, None, earlier)
    data = {page.ROBOT: page_data.robot_json(source, own.languages)}
    data[page.LESSONS] = page_data.lessons_json(source.rules, own.languages)
    size = sizes(data | made.files)
    for each in earlier:
        data[page.robot_of(each)] = page_data.robot_json(_standard_source(each), own.languages)
    stored = [each.stored() for each in played]
    data[_RULES] = json.dumps({"format": _FORMAT, "version": _VERSION, "rules": stored}).encode()
    files = {made.folder + name: content for name, content in data.items()} | made.files
    write_folder(folder, files, page.INDEX)
    for old in set(releases) - {folder / made.folder}:
        shutil.rmtree(old)
    return {
        "agent": source.name,
        "folder": str(folder),
        "rules": source.rules.stored(),
        "earlier_rules": [each.name for each in earlier],
        "source_plays_to_win": source.plays_to_win,
        "language_notes": own.language_notes(),
    } | size


def _standard_source(rules: Rules) -> WebSource:
    return web_source("robot" if rules == DEFAULT else NAME, rules)


def _rules_in(release: Path) -> list[Rules]:
    if not (path := release / _RULES).exists():
        return [DEFAULT]
    check_version(data := read_json(path, "list of rules", _MAX_BYTES), _FORMAT, _VERSION, path)
    return list(map(Rules.from_stored, data.get("rules", ())))
