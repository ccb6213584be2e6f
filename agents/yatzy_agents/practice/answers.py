"""What the robot's routes answer. Batches, hints and recommendations are jobs for the pool."""

import json
from typing import Any

import numpy as np
from pydantic import ValidationError

from yatzy_agents.coaching import hints, reviews
from yatzy_agents.coaching.matching import NoGamesError, recommend_strength
from yatzy_agents.coaching.opponents import Opponent
from yatzy_agents.evaluation import records
from yatzy_agents.players.difficulty import difficulty
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.players.strengths import Level
from yatzy_agents.practice import models, views
from yatzy_agents.practice.job_process import served_languages, served_robot
from yatzy_agents.practice.models import read_position
from yatzy_agents.practice.refusals import Refusal, bad_request
from yatzy_env import Move, Position, Rules, YatzyError
from yatzy_env.errors import shown
from yatzy_env.files import check_version
from yatzy_env.text.dice import dice_as_typed
from yatzy_env.values import read_keys


def strengths(robot: LevelledRobot) -> list[float] | None:
    """Its lowest and highest, unless it has levels only."""
    return [robot.ladder.lowest, robot.ladder.highest] if robot.ladder else None


def of_move(
    body: models.MoveRequest, position: Position, move: Move, hardness: float, seed: int
) -> Any:
    answer = {"move": move.to_dict(), "difficulty": round(hardness, 3), "seed": seed} | body.echo
    if move.score:
        scoring = views.of_scoring(position, move.score)
        return answer | scoring | {"bonus": scoring["upper_bonus"] + scoring["yatzy_bonus"]}
    dice = dice_as_typed(read_keys(body.position, ("dice",), "a position", set())["dice"])
    kept = move.keep or ()
    hold = [i for i, die in enumerate(dice) if dice[:i].count(die) < kept.count(die)]
    return answer | {"hold": hold}


def batch(body: models.BatchRequest) -> dict[str, Any]:
    robot = served_robot()
    level, seed, answer = body.level_for(robot), body.seed_or(), {"robot": robot.hash} | body.echo
    if body.positions is None:
        return {"answers": _each_alone(robot, body.requests or [], level, body.seed)} | answer
    positions = [
        read_position(typed, robot, "positions", place)
        for place, typed in enumerate(body.positions)
    ]
    rows = np.array([each.to_row() for each in positions], np.int64)
    actions = robot.act_at(rows.reshape(-1, robot.rules.row_width), level, seed).tolist()
    moves = [each.move(action).to_dict() for each, action in zip(positions, actions, strict=True)]
    return {"moves": moves, "seed": seed} | answer


def _move_request(data: object) -> models.MoveRequest:
    try:
        return models.MoveRequest.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise bad_request(first["msg"], first["loc"]) from None


def _each_alone(
    robot: LevelledRobot, requests: list[Any], level: Level, seed: int | None
) -> list[Any]:
    answers: list[Any] = [None] * len(requests)
    good = []
    for place, data in enumerate(requests):
        try:
            body = _move_request(data)
            position = read_position(body.position, robot, "position")
            good.append((place, body, position, body.level_for(robot, level), body.seed_or(seed)))
        except Refusal as refusal:
            known_as = data.get("id") if isinstance(data, dict) else None
            echo = {"id": known_as} if models.is_id(known_as) else {}
            answers[place] = {**refusal.to_dict(), **echo}
    if good:
        places, bodies, positions, levels, seeds = map(list, zip(*good, strict=True))
        rows = np.array([each.to_row() for each in positions])
        actions = robot.act_at(rows, levels, np.array(seeds, np.uint64)).tolist()
        moves, hardness = map(Position.move, positions, actions), difficulty(rows, robot.rules)
        found = map(of_move, bodies, positions, moves, hardness.tolist(), seeds)
        for place, answer in zip(places, found, strict=True):
            answers[place] = answer
    return answers


def hint(body: models.HintRequest) -> dict[str, Any]:
    robot, against = served_robot(), None
    position = read_position(body.position, robot, "position")
    if body.level is not None or body.strength is not None:
        if position.opponent is None:
            reason = "a chance against a level or strength needs `opponent`, even if {}"
            raise bad_request(reason, ["position"])
        against = Opponent.unless_champion(robot, body.level_for(robot))
    known = served_languages()
    if unknown := [tag for tag in body.languages if tag not in known]:
        raise bad_request(f"choose from {', '.join(known)}, not {shown(unknown[0])}", ["languages"])
    return hints.hint(position, None, against, map(known.__getitem__, body.languages)) | body.echo


def review(record: dict[str, Any]) -> dict[str, Any]:
    """Other rules than the robot's are refused, since each rule set has to be solved."""
    try:
        json.dumps(record, ensure_ascii=False).encode()
        own = record.pop("id", None) if isinstance(record, dict) else None
        check_version(record, records.FORMAT, records.VERSION, "the body")  # so it is never a path
        echo = {} if own is None else {"id": models.checked_id(own)}
        if (its := Rules.from_stored(record.get("rules"))) != (rules := served_robot().rules):
            raise YatzyError(
                f"the server reviews only games of {rules}, and this record is of {its}: give it "
                'the "rules" that /healthz names if it was played so, or else use `yatzy review`'
            )
        return reviews.review(record, rules) | echo
    except UnicodeEncodeError:
        raise bad_request("the record holds half a character: send whole text") from None
    except YatzyError as error:
        raise bad_request(error) from None


def recommendation(body: models.StrengthRequest) -> dict[str, Any]:
    try:
        return recommend_strength(body.records, body.player, body.seat, served_robot()) | body.echo
    except NoGamesError as error:
        raise Refusal(422, "no_games", str(error)) from None
    except YatzyError as error:
        raise bad_request(error) from None
