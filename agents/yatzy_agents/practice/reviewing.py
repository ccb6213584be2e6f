"""The table's hints and reviews. They are jobs for the back room."""

from yatzy_agents.evaluation import hints, reviews
from yatzy_agents.evaluation.opponents import Opponent
from yatzy_agents.evaluation.reasons import LANGUAGES
from yatzy_agents.practice.back_room import Robots
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.replies import as_json


def _opponent(robots: Robots, game: Game) -> Opponent | None:
    robot = robots.at_table
    return Opponent.unless_champion(robot, game.level_for(robot)) if game.level else None


def hint(robots: Robots, game: Game) -> str:
    found = hints.hint(game.position(), None, _opponent(robots, game), LANGUAGES)
    for entry in (moves := found["moves"]):
        entry["grade"] = reviews.grade(entry, moves[0], moves)
    return as_json(found)


def review(robots: Robots, game: Game) -> str:
    return as_json(reviews.review(game.record(), None, _opponent(robots, game)))


def record(robots: Robots, game: Game) -> str:
    return as_json(game.record().to_dict())
