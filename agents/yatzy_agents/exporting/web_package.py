"""Writes a robot as an npm package."""

import hashlib
import json
from pathlib import Path
from typing import Any

from yatzy_agents.exporting.folders import MARK, sizes, write_folder
from yatzy_agents.exporting.web_data import OWN_PARTS, web_data
from yatzy_agents.exporting.web_sources import WebSource, web_source
from yatzy_env.rules import DEFAULT, RulesLike

WEB_ROBOT = Path(__file__).parents[1] / "web_robot"
MOST_BYTES = 495_000  # gzipped, under the default rules; a host may compress a little worse


def write_package(agent: Any, folder: Path, rules: RulesLike = None) -> dict[str, Any]:
    """Returns the facts that `yatzy export --web` prints."""
    source, own_parts = web_source(agent, rules), OWN_PARTS
    files = _files(source, own_parts)
    # A little-trained network has rough values, which compress badly. Rounding them further costs
    # it no points, since the solver decides wherever the rounding hides its own preference.
    while source.rules == DEFAULT and own_parts > 1 and sizes(files)["gzipped_bytes"] > MOST_BYTES:
        files = _files(source, own_parts := own_parts * 2 // 3)
    write_folder(folder, files, "package.json")
    return {
        "agent": source.name,
        "folder": str(folder),
        "rules": source.rules.stored(),
        "strengths": [source.ladder.lowest, source.ladder.highest],
        "source_plays_to_win": source.plays_to_win,
    } | sizes(files)


def _files(source: WebSource, own_parts: int) -> dict[str, bytes]:
    files = {path.name: path.read_bytes() for path in sorted(WEB_ROBOT.iterdir())}
    data = json.dumps(web_data(source, own_parts=own_parts))
    files["data.js"] = f"export default {data};\n".encode()
    # npm installs a packed file anew only if its version differs.
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:8]
    package = {
        "name": "yatzy-robot",
        "version": f"1.0.0-r{digest}",
        "description": f"A Yatzy robot that needs no server, {MARK}",
        "type": "module",
        "types": "./index.d.ts",
        "exports": {
            ".": {"types": "./index.d.ts", "default": "./index.js"},
            "./package.json": "./package.json",
        },
        "files": list(files),
        "sideEffects": False,
        "engines": {"node": ">=18"},
    }
    return files | {"package.json": f"{json.dumps(package, indent=2)}\n".encode()}
