"""The stateless routes, for a site's own back end."""

from fastapi import APIRouter, Request

from yatzy_agents.practice import answers, models
from yatzy_agents.practice.dependencies import NEEDS_KEY, TheBatcher, TheJobs
from yatzy_agents.practice.refusals import bad_request
from yatzy_agents.practice.settings import MAX_REVIEWED_BYTES
from yatzy_agents.practice.uploads import JsonRoute

router = APIRouter(
    prefix="/api/v1", tags=["robot"], dependencies=[NEEDS_KEY], route_class=JsonRoute
)


@router.post("/move")
async def robots_move(body: models.MoveRequest, batcher: TheBatcher) -> models.MoveAnswer:
    """The robot's move. The same position, level or strength, and seed always get the same."""
    robot, seed = batcher.robot, body.seed_or()
    position = models.read_position(body.position, robot, "position")
    choice = await batcher.choose(position, body.level_for(robot), seed)
    return answers.of_move(body, position, *choice, seed) | {"robot": robot.hash}


@router.post("/moves")
async def robots_moves(
    body: models.BatchRequest, jobs: TheJobs, request: Request
) -> models.BatchMoves | models.BatchAnswers:
    """The robot's `moves` in many `positions`, or its `answers` to many `requests`."""
    return await jobs.run(answers.batch, body, held=len(await request.body()))


@router.post("/hint")
async def hint(body: models.HintRequest, jobs: TheJobs, request: Request) -> models.Hint:
    """Every legal move with its `why`, best first by expected final total. One has `play` true."""
    return await jobs.run(answers.hint, body, held=len(await request.body()))


@router.post("/strength")
async def recommend_strength(
    body: models.StrengthRequest, jobs: TheJobs, request: Request
) -> models.Recommendation:
    """The strength that gives a player an even game."""
    return await jobs.run(answers.recommendation, body, held=len(await request.body()))


@router.post("/review")
async def review_record(
    body: models.UnreadRecord, jobs: TheJobs, request: Request
) -> models.RecordReview:
    """Each decision of a record with its grade, and each total split into skill and luck."""
    if (size := len(await request.body())) > MAX_REVIEWED_BYTES:
        raise bad_request(f"a record may have {MAX_REVIEWED_BYTES:,} bytes: send only the game")
    return await jobs.run(answers.review, body, held=size)
