"""Writes the table as static files, for any host."""

import re
import shutil
from pathlib import Path
from typing import Any

from yatzy_agents.exporting.folders import sizes, write_folder
from yatzy_agents.exporting.web_sources import web_source
from yatzy_agents.practice import page, page_data
from yatzy_agents.practice.site_file import read_site
from yatzy_env import YatzyError
from yatzy_env.rules import DEFAULT


def write_site(folder: Path, robot: str = "robot", site: Path | None = None) -> dict[str, Any]:
    """Returns the facts that `yatzy site` prints. An earlier release in the folder is replaced."""
    own, source = read_site(site), web_source(robot)
    if source.rules != DEFAULT:
        raise YatzyError(
            f"{robot} is for the rules {source.rules}, and the table has only {DEFAULT}: "
            "`yatzy export --web` writes the robot without the table"
        )
    opponent = page.Opponent(source.identity, source.ladder, source.ladder.means[-1], False)
    made = page.Page(own, opponent, away_after=None)
    data = {
        made.folder + page.ROBOT: page_data.robot_json(source),
        made.folder + page.LESSONS: page_data.lessons_json(),
    }
    write_folder(folder, files := data | made.files, page.INDEX)
    for copy in folder.glob("static/*/page.html"):
        if re.fullmatch("[0-9a-f]{12}", copy.parent.name) and copy.parent != folder / made.folder:
            shutil.rmtree(copy.parent)
    return {
        "agent": source.name,
        "folder": str(folder),
        "source_plays_to_win": source.plays_to_win,
    } | sizes(files)
