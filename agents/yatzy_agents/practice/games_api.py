"""The routes of the table: practice games and private rooms."""

import re

from fastapi import APIRouter, Request, Response

from yatzy_agents.coaching.against import shipped_like
from yatzy_agents.players.strengths import nearest_level
from yatzy_agents.practice import advice, bodies, reviewing, seats
from yatzy_agents.practice.advice import stale
from yatzy_agents.practice.bodies import read_body
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.replies import Refusal, reply, written
from yatzy_agents.practice.robot_api import HINT
from yatzy_agents.practice.schemas import GAME, OBJECT, STRING, described, object_of
from yatzy_agents.practice.seats import find_game, own_game
from yatzy_agents.practice.settings import MAX_WAIT_SECONDS
from yatzy_agents.practice.watching import PRESENCES, Watcher
from yatzy_env import IllegalActionError

router = APIRouter(prefix="/api/v1", tags=["table"])
_SEATED = object_of(token=STRING, game=GAME)
_INVITATION = object_of(
    status={"enum": ["waiting", "full", "over"]},
    host={"type": ["string", "null"]},
    seat={"enum": [0, 1, None]},
)


def _require_turn(game: Game, seat: int) -> None:
    if game.finished:
        raise Refusal(409, "finished", "the game is over")
    if not game.is_full or game.turn != seat:
        raise Refusal(409, "not_your_turn", "it is not your turn: wait for the other player")


async def _open(request: Request, game: Game, name: str) -> Response:
    token = game.sit(name)
    await seats.add(request, game)
    return reply({"token": token, "game": seats.view(request, game, 0)}, 201)


@router.post("/games", **described(bodies.NewPractice, _SEATED, 201))
async def new_practice_game(request: Request) -> Response:
    """Begin a game against the robot. The token is told only once."""
    body = await read_body(request, bodies.NewPractice)
    level = body.level_for(robot := request.app.state.at_table.robot)
    name = level if isinstance(level, str) else nearest_level(level, robot.rules)
    game = Game(name, strength=body.strength, against=shipped_like(robot, level))
    return await _open(request, game, body.name)


@router.post("/rooms", **described(bodies.Seating, _SEATED, 201))
async def new_room(request: Request) -> Response:
    """Make a private room, and take its first seat. Its id is the invitation."""
    body = await read_body(request, bodies.Seating)
    return await _open(request, Game(None), body.name)


@router.get("/games/{game_id}/invitation", **described(None, _INVITATION))
async def invitation(request: Request, game_id: str) -> Response:
    """Who invites, and whether the seat is free. It needs no token; with one, it has its `seat`."""
    game = await find_game(request, game_id)
    if game.level:
        raise Refusal(404, "no_room", "this is a game against the robot, and no invitation")
    status = "over" if game.finished else "full" if game.is_full else "waiting"
    host = game.names[0] if status == "waiting" else None
    seat = game.seat_of(seats.token_of(request) or "")
    return reply({"status": status, "host": host, "seat": seat})


@router.post("/games/{game_id}/join", **described(bodies.Joining, _SEATED))
async def join_room(request: Request, game_id: str) -> Response:
    """Take a room's second seat."""
    body = await read_body(request, bodies.Joining)
    while True:
        game, token = await find_game(request, game_id), body.token
        if (seat := game.seat_of(token or "")) is None:
            if game.is_full:
                raise Refusal(409, "room_full", "both seats are taken")
            if game.finished:
                raise Refusal(409, "finished", "the host has cancelled this room")
            token, seat = game.sit(body.name, token), 1
            if not await seats.save(request, game):
                continue
        return reply({"token": token, "game": seats.view(request, game, seat)})


@router.get("/games/{game_id}", **described(None, GAME, needs="token"))
async def see_game(
    request: Request, game_id: str, known: str = "", wait: str = "0", presence: str = ""
) -> Response:
    """The game as this seat sees it, or 204 if its revision is still `known`, and the friend's
    `presence` too if that is given. With `wait`, it waits up to so many seconds for a change."""
    if not re.fullmatch(r"\d{1,2}(\.\d+)?", wait) or float(wait) > MAX_WAIT_SECONDS:
        raise Refusal(422, "bad_request", f"wait: give seconds, from 0 to {MAX_WAIT_SECONDS}")
    if presence not in ("", *PRESENCES):
        raise Refusal(422, "bad_request", f"presence: give one of {', '.join(PRESENCES)}")
    watcher: Watcher = request.app.state.watcher

    def is_known(game: Game, seat: int) -> bool:
        is_same_presence = presence in ("", watcher.presence(game, seat))
        return known == str(game.shown_revision) and is_same_presence

    game, seat = await own_game(request, game_id)
    if float(wait) and is_known(game, seat):
        request.scope["logged"]["waited"] = True
        if await watcher.wait(request, game, seat, float(wait)):
            game = await find_game(request, game_id)
    if is_known(game, seat):
        return Response(status_code=204, headers={"cache-control": "no-store"})
    return reply(seats.view(request, game, seat))


@router.post("/games/{game_id}/moves", **described(bodies.PlayersMove, GAME, needs="token"))
async def play(request: Request, game_id: str) -> Response:
    """Make a move, and then the robot's turn if it follows. A repeated move changes nothing.
    With `tutor`, a mistake is not made: the game comes back with the hint as its `warning`."""
    body = await read_body(request, bodies.PlayersMove)
    game, seat = await own_game(request, game_id)
    if body.tutor:
        seats.require_no_contest(game)
    revision = game.shown_revision if body.revision is None else body.revision
    while (body.step, revision) == (len(game.steps), game.shown_revision):
        _require_turn(game, seat)
        position = game.position()
        try:
            position.action(body.move)
        except IllegalActionError as error:
            raise Refusal(422, "illegal_move", str(error)) from None
        if body.tutor:
            view = seats.view(request, game, seat)
            if warning := await advice.warning(request, game, body.move):
                return reply(view | {"warning": warning})
        game.play(position, body.move)
        if game.is_robots_turn:
            await request.app.state.at_table.play(game)
        if not await seats.save(request, game):  # another request came first, and its dice stand
            game = await find_game(request, game_id)
    if not game.made(body.step, seat, body.move):
        raise stale(game)
    return reply(seats.view(request, game, seat))


@router.post("/games/{game_id}/take-back", **described(bodies.TakeBack, GAME, needs="token"))
async def take_back(request: Request, game_id: str) -> Response:
    """Undo the player's last decision in a practice game, and all that followed it."""
    body = await read_body(request, bodies.TakeBack)
    game, seat = await own_game(request, game_id)
    if game.level is None:
        raise Refusal(403, "take_backs_off", "only a game against the robot has take-backs")
    while True:
        _require_turn(game, seat)
        if body.revision != game.shown_revision:
            raise stale(game)
        if not (own := game.steps_of(seat)):
            raise Refusal(409, "no_step", "there is no move to take back")
        back_room = request.app.state.back_room
        position = await back_room.run(reviewing.position_at, game, own[-1], urgent=True)
        game.take_back(own[-1], position)
        if await seats.save(request, game):
            return reply(seats.view(request, game, seat))
        game = await find_game(request, game_id)


@router.get("/games/{game_id}/hint", **described(None, HINT, needs="token"))
async def hint_in_game(request: Request, game_id: str, revision: str = "") -> Response:
    """The player's moves, best first, each with its `grade` and `reason`. It is off in rooms.
    With a `revision`, it is refused if the game has moved on. The decision counts as advised."""
    game, seat = await own_game(request, game_id)
    seats.require_no_contest(game)
    _require_turn(game, seat)
    if revision not in ("", str(game.shown_revision)):
        raise stale(game)
    return written(await advice.hint(request, game))


@router.get("/games/{game_id}/review", **described(None, OBJECT, needs="token"))
async def review(request: Request, game_id: str) -> Response:
    """What `yatzy review --json` prints, and the `cards` at each costly decision. In a room it
    waits for the game's end."""
    game, _ = await own_game(request, game_id)
    seats.require_no_contest(game)
    return written(await request.app.state.back_room.run(reviewing.review, game))


@router.get("/games/{game_id}/record", **described(None, OBJECT, needs="token"))
async def record(request: Request, game_id: str) -> Response:
    """The game so far, as `yatzy review` reads it."""
    game, _ = await own_game(request, game_id)
    return written(await request.app.state.back_room.run(reviewing.record, game))
