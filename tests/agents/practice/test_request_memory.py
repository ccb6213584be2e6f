"""A worker seldom collects garbage, so no request may leave its body in a reference cycle."""

import gc
import json
import tracemalloc

import pytest

from tests.support.server import Seat, ThreadServer

SIZE, REPEATS = 400_000, 8
TEXT = "x" * SIZE
POSITION = {"dice": "11666", "rolls_left": 2}
BAD_POSITION = POSITION | {"dice": TEXT}
REQUESTS = {
    "a move": ("move", {"position": POSITION}, 200),
    "a bad position": ("move", {"position": BAD_POSITION}, 422),
    "a bad level": ("move", {"position": POSITION, "level": TEXT}, 422),
    "a bad seed": ("move", {"position": POSITION, "seed": TEXT}, 422),
    "an unknown key": ("move", {"unknown": TEXT}, 422),
    "too deep": ("move", [[[[[[[[[[TEXT]]]]]]]]]], 400),
    "no JSON": ("move", f'{{"id": "{TEXT}'.encode(), 400),
    "too large": ("move", {"id": TEXT * 3}, 413),
    "a bad batch": ("moves", {"positions": [BAD_POSITION]}, 422),
    "bad requests": ("moves", {"requests": [{"position": BAD_POSITION}, {"unknown": TEXT}]}, 200),
    "a hint": ("hint", {"position": POSITION}, 200),
    "a bad hint": ("hint", {"position": BAD_POSITION}, 422),
    "a bad record": ("strength", {"records": [{"format": TEXT}], "seat": 0}, 422),
    "a bad summary": ("summaries", {"games": TEXT}, 422),
    "a bad name": ("rooms", {"name": TEXT}, 422),
    "changes": ("changes", {"games": [{"id": "none", "token": "none"}]}, 200),
    "no game": ("games/none/join", {}, 404),
    "a bad box": ("GAME/moves", {"step": 0, "move": {"score": TEXT}}, 422),
    "a stale move": ("GAME/moves", {"step": 7, "move": {"score": "chance"}}, 409),
}


@pytest.fixture(scope="module")
def seat(tmp_path_factory):
    with ThreadServer(tmp_path_factory.mktemp("data")) as server:
        yield Seat(server)


@pytest.fixture
def without_collections():
    gc.disable()
    yield
    tracemalloc.stop()
    gc.enable()


@pytest.mark.parametrize(("route", "body", "status"), REQUESTS.values(), ids=REQUESTS)
def test_body__is_freed_without_a_collection(seat, without_collections, route, body, status):
    path = f"/api/v1/{route}".replace("GAME", f"games/{seat.game['id']}")
    padded = (body if isinstance(body, bytes) else json.dumps(body).encode()) + b" " * (SIZE // 2)
    for repeat in range(1 + REPEATS):
        if repeat == 1:  # the first request may load what it needs
            tracemalloc.start()
        answer = seat.server.http.post(path, content=padded, headers=seat.headers)
        assert answer.status_code == status, answer.text
    assert tracemalloc.get_traced_memory()[0] < REPEATS * SIZE // 2
