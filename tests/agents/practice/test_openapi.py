"""`/openapi.json` is true to the answers, and good enough to generate a client from."""

import json
import re
import shutil
from pathlib import Path

import jsonschema
import pytest

from tests.support.commands import ROOT, run
from tests.support.pages import stored
from tests.support.server import Seat, full_room

POSITION = {"dice": [1, 1, 6, 6, 6], "rolls_left": 2}
NODE_MODULES = ROOT / "tests/node_modules"


def use_every_route(server, document):
    post, get = server.http.post, server.http.get
    for path in ("/healthz", "/readyz", "/api/v1/lessons", "/api/v1/levels"):
        get(path)
    for route in ("move", "moves", "hint", "strength", "review"):
        content = document["paths"][f"/api/v1/{route}"]["post"]["requestBody"]["content"]
        name = content["application/json"]["schema"]["$ref"].rpartition("/")[2]
        example = document["components"]["schemas"][name]["examples"][0]
        assert post(f"/api/v1/{route}", json=example).is_success
    post("/api/v1/move", json={"position": POSITION | {"rolls_left": 0}})
    post("/api/v1/moves", json={"positions": [POSITION]})
    post("/api/v1/moves", json={"requests": [{"position": POSITION, "strength": 1, "id": "a"}]})
    post("/api/v1/hint", json={"position": POSITION | {"opponent": {}}})

    whole, marked = Seat(server, strength=150), Seat(server)
    for _ in range(13):
        whole.score_best()
    stored(server, marked.game["id"], dice=[2, 3, 4, 5, 6])
    assert "warning" in marked.post("/moves", step=0, move={"score": "ones"}, tutor=True).json()
    marked.get("/hint")
    marked.post("/take-back", revision=marked.send({"keep": []}).json()["revision"])
    marked.score_best()
    marked.post("/resign")
    for seat in (whole, marked):
        for path in ("/record", "/review", "/layout", "/decisions/1"):
            seat.get(path)
    games = [{"id": seat.game["id"], "token": seat.token} for seat in (whole, marked)]
    for route in ("summaries", "match"):
        post(f"/api/v1/{route}", json={"games": [*games, {"id": "none", "token": ""}]})

    host, guest = full_room(server)
    get(host.path + "/invitation")
    for path in ("/claim", "/cancel"):
        guest.post(path)
    for number, (seat, path) in enumerate(
        ((host, "withdraw"), (guest, "decline"), (guest, "accept")), 1
    ):
        host.post("/offer", number=number)
        seat.post(f"/{path}", number=number)
    guest.post("/rematch")
    post("/api/v1/changes", json={"games": [*games, {"id": "none", "token": ""}], "wait": 1})


def test_every_route__takes_and_answers_what_the_document_says(server, monkeypatch):
    document, answers = server.http.get("/openapi.json").json(), []
    monkeypatch.setitem(server.http.event_hooks, "response", [answers.append])
    use_every_route(server, document)
    unused = {(path, method) for path, item in document["paths"].items() for method in item}
    for answer in answers:
        sent, method = answer.request, answer.request.method.lower()
        (path,) = (
            each
            for each in document["paths"]
            if re.fullmatch(re.sub(r"\{\w+}", "[^/]+", each), sent.url.path)
        )
        operation = document["paths"][path][method]
        unused.discard((path, method))
        status = "4XX" if answer.is_client_error else str(answer.status_code)
        assert status.startswith("2") or path.endswith("/claim"), answer.text
        checks = [(answer.json(), operation["responses"][status])]
        if "requestBody" in operation:
            checks.append((json.loads(sent.content), operation["requestBody"]))
        for data, part in checks:
            schema = part["content"]["application/json"]["schema"]
            assert all("$ref" in each for each in schema.get("anyOf", [schema]))
            jsonschema.Draft202012Validator(document | schema).validate(data)
    assert all(name.isalpha() for name in document["components"]["schemas"])
    assert unused == {("/metrics", "get")}


@pytest.mark.full
def test_generated_client__passes_strict_typescript_without_casts_and_plays(server):
    Path("node_modules").symlink_to(NODE_MODULES)
    Path("openapi.json").write_bytes(server.http.get("/openapi.json").content)
    shutil.copy(Path(__file__).with_name("client.mts"), ".")
    run("node_modules/.bin/openapi-typescript", "openapi.json", "--output", "api.d.mts")
    run("node_modules/.bin/biome", "lint", "--error-on-warnings", "client.mts")
    assert not re.search(r"\bas \w|\w!", re.sub("//.*", "", Path("client.mts").read_text()))
    run("node_modules/.bin/tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "client.mts")
    program = (
        f"console.log(JSON.stringify(await (await import('./client.mjs')).play('{server.url}')))"
    )
    played = json.loads(run("node", "--input-type", "module", "--eval", program))
    assert played == {"robot": "keep 6,6,6", "step": 1, "steps": 1, "decisions": 1, "lesson": 12}
