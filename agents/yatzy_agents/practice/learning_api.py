"""The routes from which the page teaches, and follows a player from game to game."""

from fastapi import APIRouter, Request, Response

from yatzy_agents.players.strengths import targets
from yatzy_agents.practice import bodies, lessons, reviewing, seats
from yatzy_agents.practice.bodies import read_body
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.replies import Refusal, reply, written
from yatzy_agents.practice.robot_api import MATCH
from yatzy_agents.practice.schemas import OBJECT, array_of, described, object_of

router = APIRouter(prefix="/api/v1", tags=["table"])


@router.get("/lessons", **described(None, OBJECT))
async def all_lessons(request: Request) -> Response:
    """Each lesson's exercises, with the engine's answers."""
    return written(await request.app.state.back_room.run(lessons.answered, urgent=True))


@router.get("/levels", **described(None, object_of(means=OBJECT, strengths={})))
async def levels(request: Request) -> Response:
    """The `means` of the table's levels, and its lowest and highest `strengths` if it has any."""
    robot = request.app.state.at_table.robot
    strengths = robot.ladder and [robot.ladder.lowest, robot.ladder.highest]
    return reply({"means": targets(robot.rules), "strengths": strengths})


@router.get("/games/{game_id}/decisions/{step}", **described(None, OBJECT, needs="token"))
async def decision(request: Request, game_id: str, step: str) -> Response:
    """One of the player's decisions as it stood, with its hint. `step` is the review's."""
    game, seat = await seats.own_game(request, game_id)
    seats.require_no_contest(game)
    own = {str(number + 1): number for number in game.steps_of(seat)}
    if step not in own:
        raise Refusal(404, "no_step", "this is none of your steps: the review lists them")
    back_room = request.app.state.back_room
    return written(await back_room.run(reviewing.decision, game, own[step], urgent=True))


async def _held(request: Request) -> list[tuple[str, Game | None, int | None]]:
    """Each id of the body, with its game and the token's seat in it."""
    asked, store = (await read_body(request, bodies.Seats)).games, seats.store_of(request)
    games = await store.chore(store.get_many, [each.id for each in asked])
    return [
        (each.id, game := games.get(each.id), game.seat_of(each.token) if game else None)
        for each in asked
    ]


@router.post("/summaries", **described(bodies.Seats, object_of(games=array_of(OBJECT))))
async def summaries(request: Request) -> Response:
    """How each of a player's games stands, with `points_lost` if it was played to its end.
    That is null for a game that does not show the player's own skill."""
    back_room = request.app.state.back_room
    return written(await back_room.run(reviewing.summaries, await _held(request), urgent=True))


@router.post("/match", **described(bodies.Seats, MATCH))
async def match(request: Request) -> Response:
    """The strength that gives an even game, from the player's games here, oldest first."""
    held = [(game, seat) for _, game, seat in await _held(request) if game and seat is not None]
    return written(await request.app.state.back_room.run(reviewing.match, held, urgent=True))
