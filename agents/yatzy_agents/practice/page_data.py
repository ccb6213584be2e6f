"""The data with which the page plays and teaches by itself."""

import json
from collections.abc import Mapping

from yatzy_agents.coaching import grades, skill
from yatzy_agents.evaluation import records
from yatzy_agents.exporting.web_data import PARTS_FOR_GRADES, web_data
from yatzy_agents.exporting.web_sources import WebSource
from yatzy_agents.languages import Language
from yatzy_agents.practice import card_layout, lessons, views
from yatzy_env import Rules


def robot_json(source: WebSource, languages: Mapping[str, Language]) -> bytes:
    """`static/backends/types.d.ts` describes what it adds to the robot's own data."""
    table = {
        "grades": grades.GRADES,
        "faults": grades.FAULTS,
        "serious": grades.SERIOUS,
        "mostHinted": skill.MOST_HINTED,
        "hintCharge": skill.HINT_CHARGE,
        "jokerSteps": views.JOKER_STEPS,
        "record": {"format": records.FORMAT, "version": records.VERSION},
        "layout": card_layout.layout(source.rules),
    }
    return json.dumps(
        web_data(source, PARTS_FOR_GRADES, languages=languages) | {"table": table}
    ).encode()


def lessons_json(rules: Rules, languages: Mapping[str, Language]) -> bytes:
    return json.dumps(lessons.answered(rules, languages.values()), ensure_ascii=False).encode()
