"""What the robot's routes answer. Those that take `Robots` are jobs for the back room."""

from typing import Any

import numpy as np

from yatzy_agents.coaching import hints
from yatzy_agents.coaching.matching import NoGamesError, recommend_strength
from yatzy_agents.coaching.opponents import Opponent
from yatzy_agents.players.difficulty import difficulty
from yatzy_agents.players.robots import Robot
from yatzy_agents.practice import bodies
from yatzy_agents.practice.back_room import Robots
from yatzy_agents.practice.replies import Refusal, as_json
from yatzy_env import Card, Games, Move, Position, YatzyError
from yatzy_env.rules import DEFAULT


def of_move(body: bodies.MoveRequest, move: Move, hardness: float, seed: int) -> dict[str, Any]:
    answer: dict[str, Any] = {"move": move.to_dict()}
    if move.score:
        points = body.position.points(move.score)
        answer |= {"points": points, "bonus": body.position.gains()[move.score] - points}
    else:
        dice, kept = body.dice_as_sent, move.keep or ()
        answer["hold"] = [i for i, die in enumerate(dice) if dice[:i].count(die) < kept.count(die)]
    answer |= {"difficulty": round(hardness, 3), "seed": seed}
    return answer | body.echo


def batch(robots: Robots, raw: bytes) -> str:
    robot = robots.served
    body = bodies.parsed(raw, bodies.BatchRequest, robot.rules)
    level, seed = body.level_for(robot), body.seed_or_drawn()
    answer = {"robot": robot.hash} | body.echo
    if body.requests is not None:
        return as_json({"answers": _each_alone(robot, body.requests, level, body.seed)} | answer)
    rows = np.array([each.to_row() for each in body.positions]).reshape(-1, robot.rules.row_width)
    actions = robot.act_at(rows.astype(np.int64), level, seed).tolist()
    moves = [each.move(a).to_dict() for each, a in zip(body.positions, actions, strict=True)]
    return as_json({"moves": moves, "seed": seed} | answer)


def _each_alone(robot: Robot, requests: list[Any], level: Any, seed: int | None) -> list[Any]:
    answers: list[Any] = [None] * len(requests)
    good = []
    for place, data in enumerate(requests):
        try:
            body = bodies.checked(data, bodies.MoveRequest, robot.rules)
            own_seed = seed if body.seed is None and seed is not None else body.seed_or_drawn()
            good.append((place, body, body.level_for(robot, level), own_seed))
        except Refusal as refusal:
            known_as = data.get("id") if isinstance(data, dict) else None
            answers[place] = refusal.to_dict() | (
                {"id": known_as} if bodies.is_id(known_as) else {}
            )
    if good:
        places, asked, levels, seeds = map(list, zip(*good, strict=True))
        rows = np.array([body.position.to_row() for body in asked])
        actions = robot.act_at(rows, levels, np.array(seeds, np.uint64)).tolist()
        found = zip(asked, actions, difficulty(rows, robot.rules).tolist(), seeds, strict=True)
        for place, (body, action, *rest) in zip(places, found, strict=True):
            answers[place] = of_move(body, body.position.move(action), *rest)
    return answers


def hint(robots: Robots, raw: bytes) -> str:
    robot = robots.served
    body = bodies.parsed(raw, bodies.HintRequest, robot.rules)
    against = None
    if body.names_level:
        if body.position.opponent is None:
            message = "position: a chance against a level or strength needs `opponent`, even if {}"
            raise Refusal(422, "bad_request", message)
        against = Opponent.unless_champion(robot, body.level_for(robot))
    return as_json(hints.hint(body.position, None, against, body.languages) | body.echo)


def recommendation(robots: Robots, raw: bytes) -> str:
    body = bodies.parsed(raw, bodies.StrengthRequest, robots.served.rules)
    try:
        found = recommend_strength(body.records, body.player, body.seat, robots.served)
    except YatzyError as error:
        code = "no_games" if isinstance(error, NoGamesError) else "bad_request"
        raise Refusal(422, code, str(error)) from None
    return as_json(found | body.echo)


def warm_up(robots: Robots) -> None:
    """Compile and load all that a job needs, so that the first one does not wait."""
    robot = robots.served
    hints.hint(position := Games(1, 2, rules=robot.rules).position())
    robot.act_at(position.to_row()[None], "easy", 0)
    if robot.rules == DEFAULT:
        Card.from_dict({"yatzy": 50, "ones": 5, "yatzy_bonuses": 1})
        card = Card.from_dict(dict.fromkeys(DEFAULT.boxes[:-2], 0))  # late enough to be solved
        hints.hint(late := Position(position.dice, 2, card, card))
        hints.hint(late, against=Opponent(robot, "easy"))
