"""Runs an exported JavaScript robot in Node.js, and serves folders as a plain host does."""

import contextlib
import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.commands import ROOT, run


def call_in_node(module, function, *given):
    """What a function returns. The `module` is a path, from `tests/agents` if it is relative."""
    script = f"""
        import {{ json }} from "node:stream/consumers";
        import {{ {function} }} from {json.dumps((ROOT / "tests/agents" / module).as_uri())};
        console.log(JSON.stringify(await {function}(...await json(process.stdin))));
    """
    return json.loads(run("node", "--input-type=module", "--eval", script, input=json.dumps(given)))


def in_node(function, package, given):
    """What a function of `web_checks.mjs` returns."""
    folder = Path(package).absolute().as_uri() + "/"
    return call_in_node("exporting/web_checks.mjs", function, folder, given)


class _Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.server.drops(self.path):
            self.close_connection = True
        else:
            super().do_GET()

    def log_request(self, *_):
        self.server.paths.append(self.path)

    def log_message(self, *_):
        pass


class _Host(ThreadingHTTPServer):
    request_queue_size = 128


@contextlib.contextmanager
def static_host(folder, drops=lambda path: False):
    """It has a `url`, and notes the `paths` that it answers. It hangs up on any that it `drops`."""
    with _Host(
        ("127.0.0.1", 0), functools.partial(_Files, directory=Path(folder).absolute())
    ) as host:
        host.url, host.paths, host.drops = f"http://127.0.0.1:{host.server_port}", [], drops
        threading.Thread(target=host.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
