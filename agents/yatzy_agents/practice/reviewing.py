"""The table's hints and reviews. Those that take `Robots` are jobs for the back room."""

from typing import Any

from yatzy_agents.evaluation import hints, matching, reviews
from yatzy_agents.evaluation.opponents import Opponent
from yatzy_agents.evaluation.reasons import LANGUAGES
from yatzy_agents.practice import views
from yatzy_agents.practice.back_room import Robots
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.replies import as_json
from yatzy_env import Position

_COSTLY = (*reviews.FAULTS, "for_the_win")
_LEFT_OUT_OF_A_SUMMARY = ("dice", "rolls_left", "cards", "recent", "offers", "joker")


def _opponent(robots: Robots, game: Game) -> Opponent | None:
    robot = robots.at_table
    return Opponent.unless_champion(robot, game.level_for(robot)) if game.level else None


def graded_hint(position: Position, against: Opponent | None = None) -> dict[str, Any]:
    found = hints.hint(position, None, against, LANGUAGES)
    for entry in (moves := found["moves"]):
        entry["grade"] = reviews.grade(entry, moves[0], moves)
    return found


def hint(robots: Robots, game: Game) -> str:
    return as_json(graded_hint(game.position(), _opponent(robots, game)))


def position_at(robots: Robots, game: Game, number: int) -> Position:
    return game.record().replay().positions[number]


def decision(robots: Robots, game: Game, number: int) -> str:
    position, step = position_at(robots, game, number), game.record().steps[number]
    names = game.names[::-1] if step.seat else game.names
    facts = {"level": game.level, "strength": game.strength, "names": names}
    found = graded_hint(position, _opponent(robots, game)) | {"played": step.move.to_dict()}
    return as_json(views.of_position(position) | facts | found)


def review(robots: Robots, game: Game) -> str:
    found = reviews.review(record := game.record(), None, _opponent(robots, game))
    for each, position in zip(found["decisions"], record.replay().positions, strict=True):
        if each["grade"] in _COSTLY:
            each["cards"] = views.of_cards(position)
    return as_json(found)


def record(robots: Robots, game: Game) -> str:
    return as_json(game.record().to_dict())


def _points_lost(game: Game, seat: int) -> float:
    return matching.points_lost(record := game.record(), record.replay(), seat)


def summaries(robots: Robots, held: list[tuple[str, Game | None, int | None]]) -> str:
    def summary(game_id: str, game: Game | None, seat: int | None) -> dict[str, Any]:
        if game is None or seat is None:
            return {"id": game_id, "code": "wrong_token" if game else "no_game"}
        view = game.view(seat)
        found = {key: value for key, value in view.items() if key not in _LEFT_OUT_OF_A_SUMMARY}
        found["totals"] = [card["total"] for card in view["cards"]]
        is_whole = game.finished and not game.ending
        return found | ({"points_lost": _points_lost(game, seat)} if is_whole else {})

    return as_json({"games": [summary(*each) for each in held]})


def match(robots: Robots, games: list[tuple[Game, int]]) -> str:
    losses = [_points_lost(*each) for each in games[-matching.RECENT :]]
    return as_json(matching.matched(losses, robots.at_table))
