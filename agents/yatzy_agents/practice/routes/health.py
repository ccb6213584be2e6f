"""The routes that watch the server."""

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse

from yatzy_agents.practice import answers, models
from yatzy_agents.practice.dependencies import NEEDS_KEY, TheBatcher
from yatzy_agents.practice.refusals import Refusal

router = APIRouter(tags=["server"])


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def health(request: Request, batcher: TheBatcher) -> models.Health:
    """Answers 200 once the server can play."""
    return {
        "status": "ok",
        "version": request.app.version,
        "robot": batcher.robot.hash,
        "rules": batcher.robot.rules.stored(),
        "strengths": answers.strengths(batcher.robot),
    }


@router.head("/readyz", include_in_schema=False)
@router.get("/readyz")
async def readiness(request: Request) -> models.Readiness:
    """Answers 200 if games can be stored too, and otherwise 503."""
    state = request.app.state
    if not state.settings.api_only and (trouble := await state.table.cleanup.trouble()):
        request.scope["logged"]["error"] = trouble
        raise Refusal(503, "storage", "the store cannot be written: the server's log says why")
    return {"status": "ready"}


@router.get("/metrics", dependencies=[NEEDS_KEY], response_class=PlainTextResponse)
def metrics(request: Request) -> PlainTextResponse:
    """For Prometheus, summed over all the workers."""
    text = request.app.state.metrics.text()
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")
