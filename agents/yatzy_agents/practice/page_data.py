"""The data with which the page plays and teaches by itself."""

import json

from yatzy_agents.coaching import grades, skill
from yatzy_agents.evaluation import records
from yatzy_agents.exporting.web_data import PARTS_FOR_GRADES, web_data
from yatzy_agents.exporting.web_sources import WebSource
from yatzy_agents.practice import lessons, views


def robot_json(source: WebSource) -> bytes:
    """`static/backends/types.d.ts` describes what it adds to the robot's own data."""
    table = {
        "grades": grades.GRADES,
        "faults": grades.FAULTS,
        "serious": grades.SERIOUS,
        "mostHinted": skill.MOST_HINTED,
        "hintCharge": skill.HINT_CHARGE,
        "jokerSteps": views.JOKER_STEPS,
        "record": {"format": records.FORMAT, "version": records.VERSION},
    }
    return json.dumps(web_data(source, PARTS_FOR_GRADES) | {"table": table}).encode()


def lessons_json() -> bytes:
    return json.dumps(lessons.answered(), ensure_ascii=False).encode()
