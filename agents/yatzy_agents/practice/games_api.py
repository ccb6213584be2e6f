"""The routes of the table: practice games and private rooms."""

from fastapi import APIRouter, Request, Response

from yatzy_agents.players.levels import nearest_level
from yatzy_agents.practice import bodies, reviewing, seats
from yatzy_agents.practice.bodies import read_body
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.replies import Refusal, reply, written
from yatzy_agents.practice.robot_api import HINT
from yatzy_agents.practice.schemas import INTEGER, STRING, array_of, described, object_of
from yatzy_agents.practice.seats import find_game, own_game
from yatzy_env import IllegalActionError

router = APIRouter(prefix="/api/v1", tags=["table"])
_OBJECT = {"type": "object"}
_GAME = object_of(
    id=STRING,
    status={"enum": ["waiting", "playing", "finished"]},
    **dict.fromkeys(
        ("revision", "step", "seat", "turn", "round", "rolls_left", "outcome"), INTEGER
    ),
    level={"type": ["string", "null"]},
    strength={"type": ["number", "null"]},
    names=array_of(STRING),
    dice=array_of(INTEGER),
    cards=array_of(_OBJECT),
    recent=array_of(_OBJECT),
    offers=_OBJECT,
    joker={"enum": ["own", "lower", "zero", None]},
)
_SEATED = object_of(token=STRING, game=_GAME)


def _require_turn(game: Game, seat: int) -> None:
    if game.finished:
        raise Refusal(409, "finished", "the game is over")
    if not game.is_full or game.turn != seat:
        raise Refusal(409, "not_your_turn", "it is not your turn: wait for the other player")


def _require_no_contest(game: Game) -> None:
    if game.level is None and not game.finished:
        raise Refusal(403, "hints_off", "hints and reviews are off in a room until the game ends")


async def _open(request: Request, game: Game, name: str) -> Response:
    token = game.sit(name)
    await seats.add(request, game)
    return reply({"token": token, "game": game.view(0)}, 201)


@router.post("/games", **described(bodies.NewPractice, _SEATED, 201))
async def new_practice_game(request: Request) -> Response:
    """Begin a game against the robot. The token is told only once."""
    body = await read_body(request, bodies.NewPractice)
    level = body.level_for(robot := request.app.state.at_table.robot)
    name = level if isinstance(level, str) else nearest_level(level, robot.rules)
    return await _open(request, Game(name, strength=body.strength), body.name)


@router.post("/rooms", **described(bodies.Seating, _SEATED, 201))
async def new_room(request: Request) -> Response:
    """Make a private room, and take its first seat. Its id is the invitation."""
    body = await read_body(request, bodies.Seating)
    return await _open(request, Game(None), body.name)


@router.post("/games/{game_id}/join", **described(bodies.Seating, _SEATED))
async def join_room(request: Request, game_id: str) -> Response:
    """Take a room's second seat."""
    body = await read_body(request, bodies.Seating)
    game = await find_game(request, game_id)
    if not game.is_full:
        token = game.sit(body.name)
        if await seats.save(request, game):
            return reply({"token": token, "game": game.view(1)})
    raise Refusal(409, "room_full", "both seats are taken")


@router.get("/games/{game_id}", **described(None, _GAME, needs="token"))
async def see_game(request: Request, game_id: str, known: str = "") -> Response:
    """The game as this seat sees it, or 204 if its revision is still `known`."""
    game, seat = await own_game(request, game_id)
    return Response(status_code=204) if known == str(game.revision) else reply(game.view(seat))


@router.post("/games/{game_id}/moves", **described(bodies.PlayersMove, _GAME, needs="token"))
async def play(request: Request, game_id: str) -> Response:
    """Make a move, and then the robot's turn if it follows. A repeated move changes nothing."""
    body = await read_body(request, bodies.PlayersMove)
    game, seat = await own_game(request, game_id)
    if body.step == len(game.steps):
        _require_turn(game, seat)
        try:
            game.play(game.position(), body.move)
        except IllegalActionError as error:
            raise Refusal(422, "illegal_move", str(error)) from None
        if game.is_robots_turn:
            await request.app.state.at_table.play(game)
        if not await seats.save(request, game):
            game = await find_game(
                request, game_id
            )  # another request came first, and its dice stand
    if not game.made(body.step, seat, body.move):
        raise Refusal(
            409, "stale", f"the game is at step {len(game.steps)}: fetch it, and move again"
        )
    return reply(game.view(seat))


@router.get("/games/{game_id}/hint", **described(None, HINT, needs="token"))
async def hint_in_game(request: Request, game_id: str) -> Response:
    """The player's moves, best first, each with its `grade` and `reason`. It is off in rooms."""
    game, seat = await own_game(request, game_id)
    _require_no_contest(game)
    _require_turn(game, seat)
    return written(await request.app.state.back_room.run(reviewing.hint, game, urgent=True))


@router.get("/games/{game_id}/review", **described(None, _OBJECT, needs="token"))
async def review(request: Request, game_id: str) -> Response:
    """What `yatzy review --json` prints. In a room it waits for the game's end."""
    game, _ = await own_game(request, game_id)
    _require_no_contest(game)
    return written(await request.app.state.back_room.run(reviewing.review, game))


@router.get("/games/{game_id}/record", **described(None, _OBJECT, needs="token"))
async def record(request: Request, game_id: str) -> Response:
    """The game so far, as `yatzy review` reads it."""
    game, _ = await own_game(request, game_id)
    return written(await request.app.state.back_room.run(reviewing.record, game))
