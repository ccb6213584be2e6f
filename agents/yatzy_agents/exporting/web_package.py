"""Writes a robot as an npm package."""

import gzip
import hashlib
import json
from pathlib import Path
from typing import Any

from yatzy_agents.exporting.folders import MARK, write_folder
from yatzy_agents.exporting.web_data import web_data
from yatzy_agents.exporting.web_sources import web_source
from yatzy_env.rules import RulesLike

WEB_ROBOT = Path(__file__).parents[1] / "web_robot"


def write_package(agent: Any, folder: Path, rules: RulesLike = None) -> dict[str, Any]:
    """Returns the facts that `yatzy export --web` prints."""
    source = web_source(agent, rules)
    files = {path.name: path.read_bytes() for path in sorted(WEB_ROBOT.iterdir())}
    files["data.js"] = f"export default {json.dumps(web_data(source))};\n".encode()
    # npm installs a packed file anew only if its version differs.
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:8]
    package = {
        "name": "yatzy-robot",
        "version": f"1.0.0-r{digest}",
        "description": f"A Yatzy robot that needs no server, {MARK}",
        "type": "module",
        "types": "./index.d.ts",
        "exports": {".": {"types": "./index.d.ts", "default": "./index.js"}},
        "files": list(files),
        "sideEffects": False,
        "engines": {"node": ">=18"},
    }
    files["package.json"] = f"{json.dumps(package, indent=2)}\n".encode()
    write_folder(folder, files, "package.json")
    return {
        "agent": source.name,
        "folder": str(folder),
        "rules": source.rules.stored(),
        "strengths": [source.ladder.lowest, source.ladder.highest],
        "source_plays_to_win": source.plays_to_win,
        "bytes": sum(map(len, files.values())),
        "gzipped_bytes": sum(len(gzip.compress(data)) for data in files.values()),
    }
