"""The routes from which the page teaches, and follows a player from game to game."""

from fastapi import APIRouter

from yatzy_agents.players.strengths import level_means
from yatzy_agents.practice import answers, models, reviewing
from yatzy_agents.practice.dependencies import TheBatcher, TheTable
from yatzy_agents.practice.table import Table
from yatzy_agents.practice.uploads import JsonRoute

router = APIRouter(prefix="/api/v1", tags=["lessons"], route_class=JsonRoute)


@router.get("/lessons")
async def all_lessons(table: TheTable) -> models.Lessons:
    """Each lesson's exercises, with the engine's answers."""
    return await table.jobs.run(reviewing.all_lessons, urgent=True)


@router.get("/levels")
async def levels(batcher: TheBatcher) -> models.Levels:
    """The levels and strengths of the table's robot."""
    means = level_means((robot := batcher.robot).rules, robot.best_mean, robot.ladder)
    return {"means": means, "strengths": answers.strengths(robot)}


async def _find_all(body: models.OwnGames, table: Table) -> list[reviewing.Found]:
    games = await table.store.chore(table.store.get_many, [each.id for each in body.games])
    return [
        (each.id, game := games.get(each.id), game.seat_of(each.token) if game else None)
        for each in body.games
    ]


@router.post("/summaries")
async def summaries(body: models.OwnGames, table: TheTable) -> models.Summaries:
    """How each of a player's games stands."""
    return await table.jobs.run(reviewing.summaries, await _find_all(body, table), urgent=True)


@router.post("/match")
async def match(body: models.OwnGames, table: TheTable) -> models.Match:
    """The strength that gives an even game, from the player's games here, oldest first."""
    return await table.jobs.run(reviewing.match, await _find_all(body, table), urgent=True)
