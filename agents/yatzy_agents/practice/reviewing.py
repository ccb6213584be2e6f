"""The table's hints and reviews. Each public function is a job for the pool, or part of one."""

import functools
import itertools
from typing import Any

from yatzy_agents.coaching import matching, reviews, skill
from yatzy_agents.coaching.against import opponent_from
from yatzy_agents.coaching.grades import FAULTS, SERIOUS, graded_hint
from yatzy_agents.evaluation.records import Record, Replay
from yatzy_agents.practice import lessons, views
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.job_process import served_languages, served_robot
from yatzy_agents.practice.refusals import Refusal
from yatzy_env import Move, Position

_COSTLY = (*FAULTS, "for_the_win")
#: An id that was asked for, its game if there is one, and the seat if the token holds one.
Found = tuple[str, Game | None, int | None]


def _hint(game: Game, position: Position) -> dict[str, Any]:
    opponent = opponent_from(game.assumed_opponent, game.rules)
    return graded_hint(position, opponent, served_languages().values())


def hint(game: Game) -> dict[str, Any]:
    return _hint(game, game.position())


@functools.cache
def all_lessons() -> dict[str, Any]:
    return lessons.answered(served_robot().rules, served_languages().values())


def warning(game: Game, move: Move) -> dict[str, Any] | None:
    """The hint, if the tutor objects to this legal move."""
    found = hint(game)
    entry = next(each for each in found["moves"] if each["move"] == move.to_dict())
    return found if entry["grade"] in SERIOUS else None


def position_at(game: Game, number: int) -> Position:
    return game.record().replay().positions[number]


def decision(game: Game, number: int) -> dict[str, Any]:
    position, step = position_at(game, number), game.record().steps[number]
    names = game.names[::-1] if step.seat else game.names
    facts = {"level": game.level, "strength": game.strength, "names": names}
    found = _hint(game, position) | {"played": step.move.to_dict()}
    return views.of_position(position) | facts | found


def review(game: Game) -> dict[str, Any]:
    found = reviews.review(record := game.record())
    for each, position in zip(found["decisions"], record.replay().positions, strict=True):
        if each["grade"] in _COSTLY:
            each["cards"] = views.of_cards(position)
    return found


def record(game: Game) -> dict[str, Any]:
    return game.record().to_dict()


def _replayed(game: Game, seat: int) -> tuple[Record, Replay, int]:
    record = game.record()
    return record, record.replay(), seat


def summaries(asked: list[Found]) -> dict[str, Any]:
    def summary(game_id: str, game: Game | None, seat: int | None) -> dict[str, Any]:
        if game is None or seat is None:
            return {"id": game_id, "code": "wrong_token" if game else "no_game"}
        found = game.view(seat)  # the route sends only the keys of a `Summary`
        found["totals"] = [card["total"] for card in found["cards"]]
        if game.finished and not game.ending:
            found["points_lost"] = skill.points_lost(*_replayed(game, seat))
        return found

    return {"games": [summary(*each) for each in asked]}


def match(asked: list[Found]) -> dict[str, Any]:
    games = [(game, seat) for _, game, seat in asked if game and seat is not None]
    games = [each for each in games if each[0].finished and each[0].rules == served_robot().rules]
    newest_first = (_replayed(game, seat) for game, seat in reversed(games))
    counted = (each for each in newest_first if skill.shows_skill(*each))
    if not (recent := list(itertools.islice(counted, matching.RECENT))):
        message = f"none of these is a finished game {skill.GAME_THAT_COUNTS}: begin with a level"
        raise Refusal(422, "no_games", message)
    return matching.matched(recent[::-1], served_robot())
