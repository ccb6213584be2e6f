"""The table's hints and reviews. Those that take `Robots` are jobs for the back room."""

import itertools
from typing import Any

from yatzy_agents.coaching import hints, matching, reviews, skill
from yatzy_agents.coaching.against import Assumed, opponent_from
from yatzy_agents.coaching.reasons import LANGUAGES
from yatzy_agents.evaluation.records import Record, Replay
from yatzy_agents.practice import views
from yatzy_agents.practice.back_room import Robots
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.replies import Refusal, as_json
from yatzy_env import Move, Position
from yatzy_env.rules import DEFAULT

_COSTLY = (*reviews.FAULTS, "for_the_win")
_WORTH_A_WARNING = ("mistake", "blunder")
_LEFT_OUT_OF_A_SUMMARY = ("dice", "rolls_left", "cards", "recent", "offers", "joker")


def _opponent(game: Game) -> Assumed:
    return opponent_from(game.assumed_opponent, DEFAULT)


def graded_hint(position: Position, against: Assumed = None) -> dict[str, Any]:
    found = hints.hint(position, None, against, LANGUAGES)
    for entry in (moves := found["moves"]):
        entry["grade"] = reviews.grade(entry, moves[0], moves)
    return found


def hint(robots: Robots, game: Game) -> str:
    return as_json(graded_hint(game.position(), _opponent(game)))


def warning(robots: Robots, game: Game, move: Move) -> dict[str, Any] | None:
    """The hint, if the tutor objects to this legal move."""
    found = graded_hint(game.position(), _opponent(game))
    entry = next(each for each in found["moves"] if each["move"] == move.to_dict())
    return found if entry["grade"] in _WORTH_A_WARNING else None


def position_at(robots: Robots, game: Game, number: int) -> Position:
    return game.record().replay().positions[number]


def decision(robots: Robots, game: Game, number: int) -> str:
    position, step = position_at(robots, game, number), game.record().steps[number]
    names = game.names[::-1] if step.seat else game.names
    facts = {"level": game.level, "strength": game.strength, "names": names}
    found = graded_hint(position, _opponent(game)) | {"played": step.move.to_dict()}
    return as_json(views.of_position(position) | facts | found)


def review(robots: Robots, game: Game) -> str:
    found = reviews.review(record := game.record())
    for each, position in zip(found["decisions"], record.replay().positions, strict=True):
        if each["grade"] in _COSTLY:
            each["cards"] = views.of_cards(position)
    return as_json(found)


def record(robots: Robots, game: Game) -> str:
    return as_json(game.record().to_dict())


def _replayed(game: Game, seat: int) -> tuple[Record, Replay, int]:
    record = game.record()
    return record, record.replay(), seat


def summaries(robots: Robots, held: list[tuple[str, Game | None, int | None]]) -> str:
    def summary(game_id: str, game: Game | None, seat: int | None) -> dict[str, Any]:
        if game is None or seat is None:
            return {"id": game_id, "code": "wrong_token" if game else "no_game"}
        view = game.view(seat)
        found = {key: value for key, value in view.items() if key not in _LEFT_OUT_OF_A_SUMMARY}
        found["totals"] = [card["total"] for card in view["cards"]]
        if game.finished and not game.ending:
            found["points_lost"] = skill.points_lost(*_replayed(game, seat))
        return found

    return as_json({"games": [summary(*each) for each in held]})


def match(robots: Robots, games: list[tuple[Game, int]]) -> str:
    newest_first = (_replayed(game, seat) for game, seat in reversed(games) if game.finished)
    counted = (each for each in newest_first if skill.shows_skill(*each))
    if not (recent := list(itertools.islice(counted, matching.RECENT))):
        message = f"none of these is a finished game {skill.GAME_THAT_COUNTS}: begin with a level"
        raise Refusal(422, "no_games", message)
    return as_json(matching.matched(reversed(recent), robots.at_table))
