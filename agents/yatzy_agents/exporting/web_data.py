"""All that the JavaScript robot knows: its rules, values, habits and sentences.

`web_robot/data.d.ts` describes it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from yatzy_agents.coaching import reasons
from yatzy_agents.exact import moments
from yatzy_agents.exact.solver import solution
from yatzy_agents.exact.states import NOWHERE, Space, space_of
from yatzy_agents.exact.win_constants import POINTS_TIE
from yatzy_agents.exporting.web_sources import TRUE_ODDS, WebSource
from yatzy_agents.exporting.web_tables import packed, packed_table
from yatzy_agents.languages import Language, shipped
from yatzy_agents.players.difficulty import HALVING_GAP
from yatzy_agents.players.habits import CODES, lure_table, prized_table
from yatzy_agents.players.strengths import CHAMPION, LEVELS, targets
from yatzy_env import Rules
from yatzy_env.rules import DEFAULT, transition
from yatzy_env.rules.actions import ACTION_KEEP, LEFTMOST
from yatzy_env.rules.boxes import YATZY_POINTS
from yatzy_env.rules.dice import KEEPS, N_FACES, N_THROWS

#: Into how many parts a point is divided: for moves and hints, and where moves are graded.
PARTS, PARTS_FOR_GRADES = 128, 4096
OWN_PARTS = 100  # of a network's own values
_PARTS_OF_A_CHANCE = 50
_ODDS_UNIT = N_THROWS * 2**16  # the true odds are whole numbers of such parts


def web_data(
    source: WebSource,
    parts: int = PARTS,
    own_parts: int = OWN_PARTS,
    languages: Mapping[str, Language] | None = None,
) -> dict[str, Any]:
    rules, ladder, own = source.rules, source.ladder, source.judgement
    space, twins = space_of(rules), space_of(rules).twin_uppers.copy()
    twins[twins[:, -1] != NOWHERE, -1] = rules.upper_goal  # unlike its twins, it has the bonus
    every = np.where(twins == NOWHERE, NOWHERE, np.arange(space.n_uppers))
    places = {level: ladder.place(mean) for level, mean in targets(rules).items()}
    return {
        "robot": source.identity,
        "rules": _rules(space),
        "solver": packed_table(solution(rules).values, space, parts, twins),
        "bonusChances": packed_table(_bonus_chances(rules), space, _PARTS_OF_A_CHANCE, twins),
        "odds": _odds(TRUE_ODDS),
        "ownValues": own.cards and packed_table(own.cards.values, space, own_parts, every),
        "ownOdds": None if own.odds is None else _odds(own.odds),
        "tie": POINTS_TIE,
        "halvingGap": HALVING_GAP,
        "habits": {
            "lures": packed(lure_table(rules)),
            "codes": CODES,
            "prized": packed(prized_table(rules)),
            "levels": places | {LEVELS[-1]: CHAMPION},
            "highest": ladder.highest,
        }
        | ladder.to_dict(),
        "words": {tag: _words(each, rules) for tag, each in (languages or shipped()).items()},
        "leastShare": reasons.LEAST_SHARE,
    }


def _rules(space: Space) -> dict[str, Any]:
    rules, outcomes = space.rules, space.outcomes
    faces, sets = range(N_FACES + 1), range(rules.all_boxes + 1)
    return {
        "name": rules.stored(),
        "isDefault": rules == DEFAULT,
        "boxes": rules.boxes,
        "boxValues": rules.box_values,
        "upperFaces": rules.upper_faces,
        "upperGoal": rules.upper_goal,
        "upperBonus": rules.upper_bonus,
        "yatzyBonus": rules.yatzy_bonus,
        "armingPoints": YATZY_POINTS,
        "keeps": ["".join(map(str, keep)) for keep in KEEPS],
        "actionKeeps": packed(np.where(LEFTMOST, ACTION_KEEP.astype(int), -1)),
        "outcomeOf": packed(space.outcome_of),
        "outcomes": np.column_stack(
            [outcomes["face"], outcomes["box"], outcomes["points"]]
        ).tolist(),
        "jokerSteps": packed([[transition.joker_step(rules, f, s) for s in sets] for f in faces]),
        "barred": packed(rules.all_boxes & ~np.array(sets) & ~rules.placings[0]),
    }


def _bonus_chances(rules: Rules) -> np.ndarray:
    """Rounding must make no chance look sure or impossible that is not."""
    chances = moments.optimal_figures(rules)[:, moments.UPPER_BONUS].clip(0, 1)
    least = 1 / _PARTS_OF_A_CHANCE
    is_open = (chances > 0) & (chances < 1 - 1e-6)
    return np.where(is_open, chances.clip(least, 1 - least), chances) * (rules.upper_bonus > 0)


def _odds(odds: np.ndarray) -> dict[str, Any]:
    keeps, rolls = np.nonzero(odds)
    return {
        "starts": packed(np.searchsorted(keeps, np.arange(len(odds) + 1))),
        "rolls": packed(rolls),
        "chances": packed(np.rint(odds[keeps, rolls] * _ODDS_UNIT)),
        "unit": _ODDS_UNIT,
    }


def _words(language: Language, rules: Rules) -> dict[str, Any]:
    boxes = list(map(language.box, rules.boxes))
    return {"sentences": language.reasons, "boxes": boxes, "digits": language.signs}
