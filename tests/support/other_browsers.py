"""Firefox and WebKit as Debian has them, which Playwright cannot drive. Each gives a function that
sends one of WebDriver's commands."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import httpx

from tests.support.commands import wait_until
from tests.support.server import free_port, is_listening


@contextlib.contextmanager
def _listening(port, package, *command):
    for program in {command[0], package[1]}:
        assert shutil.which(program), f"this test needs `sudo apt-get install {package[0]}`"
    home = {"HOME": str(Path.cwd())}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, env=os.environ | home, start_new_session=True, **quiet)
    try:
        wait_until(lambda: process.poll() is not None or is_listening(port))
        yield
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


@contextlib.contextmanager
def firefox():
    """Over Marionette, whose messages are a length, a colon and JSON."""
    port, profile = free_port(), Path("profile").absolute()
    profile.mkdir()
    settings = {"marionette.port": port, "network.dns.disabled": True}
    lines = (f'user_pref("{key}", {json.dumps(value)});\n' for key, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = "firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile
    with (
        _listening(port, ("firefox-esr", "firefox-esr"), *command),
        socket.create_connection(("127.0.0.1", port)) as link,
        link.makefile("rb") as replies,
    ):

        def read():
            length = b"".join(iter(lambda: replies.read(1) or b":", b":"))
            return json.loads(replies.read(int(length)))

        def send(name, body):
            message = json.dumps([0, 0, f"WebDriver:{name}", body]).encode()
            link.sendall(b"%d:%s" % (len(message), message))
            *_, error, answer = read()
            assert not error, error
            return answer and answer.get("value")

        read()
        send("NewSession", {})
        yield send


@contextlib.contextmanager
def webkit():
    port = free_port()
    paths = {"Navigate": "url", "ExecuteScript": "execute/sync", "PerformActions": "actions"}
    command = "xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x1024x24"
    with (
        _listening(
            port,
            ("webkit2gtk-driver xvfb", "WebKitWebDriver"),
            *command,
            "WebKitWebDriver",
            f"--port={port}",
        ),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as http,
    ):

        def post(path, body):
            answer = http.post(path, json=body)
            assert answer.is_success, answer.text
            return answer.json()["value"]

        session = f"/session/{post('/session', {'capabilities': {}})['sessionId']}"
        yield lambda name, body: post(f"{session}/{paths[name]}", body)
        http.delete(session)
