"""Runs an exported JavaScript robot in Node.js, and serves folders as a plain host does."""

import contextlib
import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.commands import ROOT, run

_CHECKS = ROOT / "tests/agents/exporting/web_checks.mjs"


def in_node(function, package, given):
    """What a function of `web_checks.mjs` returns."""
    folder = json.dumps(Path(package).absolute().as_uri() + "/")
    script = f"""
        import {{ json }} from "node:stream/consumers";
        import {{ {function} }} from {json.dumps(_CHECKS.as_uri())};
        console.log(JSON.stringify(await {function}({folder}, await json(process.stdin))));
    """
    return json.loads(run("node", "--input-type=module", "--eval", script, input=json.dumps(given)))


class _Files(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.paths.append(self.path)

    def log_message(self, *_):
        pass


class _Host(ThreadingHTTPServer):
    request_queue_size = 128


@contextlib.contextmanager
def static_host(folder):
    """It has a `url`, and notes the `paths` that are asked for."""
    with _Host(
        ("127.0.0.1", 0), functools.partial(_Files, directory=Path(folder).absolute())
    ) as host:
        host.url, host.paths = f"http://127.0.0.1:{host.server_port}", []
        threading.Thread(target=host.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
