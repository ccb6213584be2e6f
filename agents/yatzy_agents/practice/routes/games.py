"""Begins, plays, ends and reviews a game at the table."""

from typing import Annotated, Any, Literal, cast

from fastapi import APIRouter, Query, Request, Response

from yatzy_agents.coaching.against import shipped_like
from yatzy_agents.players.strengths import nearest_level
from yatzy_agents.practice import card_layout, models, reviewing
from yatzy_agents.practice.dependencies import OwnSeat, Seat, TheTable, wants_transcript
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.refusals import Refusal
from yatzy_agents.practice.settings import MAX_WAIT_SECONDS
from yatzy_agents.practice.uploads import JsonRoute
from yatzy_env import IllegalActionError, Move

router = APIRouter(prefix="/api/v1/games", tags=["games"], route_class=JsonRoute)


def _stale(game: Game) -> Refusal:
    return Refusal(409, "stale", f"the game is at step {len(game.steps)}: fetch it, and move again")


async def _note_advice(seat: Seat, first_choice: Move | None) -> None:
    """Mark the decision at hand as advised. The advice is sent only once that is stored."""
    revision = seat.game.shown_revision
    while not seat.game.is_advised:
        seat.game.note_advice(first_choice)
        if not await seat.save() and seat.game.shown_revision != revision:
            raise _stale(seat.game)


@router.post("", status_code=201)
async def new_game(body: models.NewGame, table: TheTable, request: Request) -> models.Seated:
    """Begin a game against the robot."""
    level = body.level_for(robot := table.batcher.robot)
    name = level if isinstance(level, str) else nearest_level(level, robot.rules)
    game = Game(name, table.rules, strength=body.strength, against=shipped_like(robot, level))
    return await table.begin(game, body.name, body.token, wants_transcript(request))


@router.post("/{game_id}/moves")
async def play(body: models.PlayersMove, seat: OwnSeat) -> models.GameView:
    """Make a move, and then the robot's turn if it follows. A repeated move changes nothing.
    With `tutor`, a mistake is not made: the game comes back with the hint as its `warning`."""
    if body.tutor:
        seat.require_hints()
    revision = seat.game.shown_revision if body.revision is None else body.revision
    while (body.step, revision) == (len((game := seat.game).steps), game.shown_revision):
        seat.require_turn()
        position = game.position()
        try:
            position.action(body.move)
        except IllegalActionError as error:
            raise Refusal(422, "illegal_move", str(error)) from None
        if body.tutor:
            hint = await seat.table.jobs.run(reviewing.warning, game, body.move, urgent=True)
            if hint:
                await _note_advice(seat, body.move)
                return {**seat.view(), "warning": hint}
        game.play(position, body.move)
        await seat.table.batcher.play_turn(game)
        await seat.save()  # if another request came first, its dice stand
    if not game.made(body.step, seat.number, body.move):
        raise _stale(game)
    return seat.view()


@router.get(
    "/{game_id}",
    response_model=models.GameView,
    responses={204: {"description": "The game is still as the client knows it."}},
)
async def see_game(
    request: Request,
    seat: OwnSeat,
    known: int | str = "",
    presence: Literal["", "here", "away", "left"] = "",
    wait: Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS, allow_inf_nan=False)] = 0,
) -> Any:
    """The game as this seat sees it, or 204 if its revision is still `known`, and the friend's
    `presence` too if that is given. With `wait`, it waits up to so many seconds for a change."""
    long_poll = seat.table.long_poll

    def is_known() -> bool:
        return long_poll.is_known(seat.game, seat.number, known, presence)

    if wait and is_known() and await long_poll.wait(request, [(seat.game, seat.number)], wait):
        await seat.reload()
    return Response(status_code=204) if is_known() else seat.view()


@router.post("/{game_id}/take-back")
async def take_back(body: models.TakeBack, seat: OwnSeat) -> models.GameView:
    """Undo the player's last decision in a practice game, and all that followed it. A repeated
    take-back changes nothing."""
    if seat.game.level is None:
        raise Refusal(403, "take_backs_off", "only a game against the robot has take-backs")
    while not seat.game.took_back(body.revision):
        seat.require_turn()
        if body.revision != (game := seat.game).shown_revision:
            raise _stale(game)
        if not (own := game.steps_of(seat.number)):
            raise Refusal(409, "no_step", "there is no move to take back")
        position = await seat.table.jobs.run(reviewing.position_at, game, own[-1], urgent=True)
        game.take_back(own[-1], position)
        await seat.save()
    return seat.view()


@router.post("/{game_id}/resign")
async def resign(seat: OwnSeat) -> models.GameView:
    """Give the game up, and lose it. A room that still waits is cancelled."""
    return await seat.end_game(lambda game: "resigned" if game.is_full else "cancelled")


@router.post("/{game_id}/cancel")
async def cancel(body: models.Cancelling, seat: OwnSeat) -> models.GameView:
    """Call a game off before making a move in it. Nobody wins."""

    def ending(game: Game) -> str:
        if body.revision not in (None, game.shown_revision):
            raise Refusal(409, "stale", "the game has changed: fetch it, and decide again")
        if game.steps_of(seat.number):
            raise Refusal(409, "begun", "you have made a move: resign instead")
        return "cancelled"

    return await seat.end_game(ending)


@router.get("/{game_id}/hint")
async def hint_in_game(seat: OwnSeat, revision: int | str = "") -> models.GradedHint:
    """The player's moves, best first, each with its `grade` and `reason`. It is off in rooms.
    With a `revision`, it is refused if the game has moved on. The decision counts as advised."""
    seat.require_hints()
    seat.require_turn()
    if str(revision) not in ("", str(seat.game.shown_revision)):
        raise _stale(seat.game)
    hint = await seat.table.jobs.run(reviewing.hint, seat.game, urgent=True)
    await _note_advice(seat, None)
    return hint


@router.get("/{game_id}/review")
async def review(seat: OwnSeat) -> models.Review:
    """What `yatzy review --json` prints, and the `cards` at each costly decision. A room's is
    refused until its game ends."""
    seat.require_hints()
    return await seat.table.jobs.run(reviewing.review, seat.game)


@router.get("/{game_id}/decisions/{step}")
async def past_decision(step: int | str, seat: OwnSeat) -> models.PastDecision:
    """One of the player's decisions as it stood, with its hint. `step` is the review's."""
    seat.require_hints()
    own = {str(number + 1): number for number in seat.game.steps_of(seat.number)}
    if str(step) not in own:
        raise Refusal(404, "no_step", "this is none of your steps: the review lists them")
    return await seat.table.jobs.run(reviewing.decision, seat.game, own[str(step)], urgent=True)


@router.get("/{game_id}/layout")
async def layout(seat: OwnSeat) -> models.Layout:
    """The boxes and bonuses of this game's rules, which may no longer be the server's."""
    return cast(models.Layout, card_layout.layout(seat.game.rules))


@router.get("/{game_id}/record")
async def record(seat: OwnSeat) -> models.GameRecord:
    """The game so far, as `yatzy review` reads it."""
    return await seat.table.jobs.run(reviewing.record, seat.game)
