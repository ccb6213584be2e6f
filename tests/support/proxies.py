"""What may stand between the server and PostgreSQL or a browser, on loopback."""

import contextlib
import os
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.commands import wait_until
from tests.support.postgres import PASSWORD
from tests.support.server import free_port, is_listening

_READY_AND_IDLE = b"Z\0\0\0\x05I"  # how PostgreSQL ends an answer outside a transaction


def _at_port(url, port):
    return url.replace(f":{urlsplit(url).port}/", f":{port}/")


@contextlib.contextmanager
def pgbouncer(url):
    """The database's address through a real PgBouncer in transaction mode."""
    program = shutil.which("pgbouncer", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    assert program, "the tests need PgBouncer: run `sudo apt-get install pgbouncer`"
    port, user = free_port(), "postgres" if os.geteuid() == 0 else None  # it refuses to be root
    with tempfile.TemporaryDirectory(prefix="yatzy-pgbouncer-") as folder:
        Path(folder, "users").write_text(f'"yatzy" "{PASSWORD}"\n')
        Path(folder, "settings.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={urlsplit(url).port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
        )
        if user:
            shutil.chown(folder, user)
        with subprocess.Popen([program, "-q", "settings.ini"], cwd=folder, user=user) as process:
            try:
                wait_until(lambda: process.poll() is not None or is_listening(port))
                yield _at_port(url, port)
            finally:
                process.kill()


class BreakingProxy(socketserver.ThreadingTCPServer):
    """Passes connections on to a database. It can break one whose commit has just succeeded."""

    daemon_threads = True

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target, self.url = urlsplit(url).port, _at_port(url, self.server_address[1])
        self.meanwhile = None
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()

    @contextlib.contextmanager
    def losing_a_reply(self, meanwhile=lambda: None):
        """To the next write of a game. `meanwhile` is called between the commit and the break."""
        self.meanwhile, self.has_broken = meanwhile, False
        yield
        assert self.has_broken


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        self.meanwhile = None
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.target)) as database,
        ):
            threading.Thread(target=self.pass_statements, args=[database], daemon=True).start()
            while answer := database.recv(65536):
                if self.meanwhile and answer.endswith(_READY_AND_IDLE):
                    self.meanwhile()
                    self.server.has_broken = True
                    break
                self.request.sendall(answer)
        with contextlib.suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)

    def pass_statements(self, database):
        writes = (b"INSERT INTO yatzy_games", b"UPDATE yatzy_games SET revision")
        with contextlib.suppress(OSError):
            while sent := self.request.recv(65536):
                if self.server.meanwhile and any(each in sent for each in writes):
                    self.meanwhile, self.server.meanwhile = self.server.meanwhile, None
                database.sendall(sent)
            database.shutdown(socket.SHUT_RDWR)


class StallingLink(socketserver.ThreadingTCPServer):
    """Passes connections on to a server. While it `is_stalled`, it swallows all that is sent."""

    daemon_threads, allow_reuse_address, request_queue_size = True, True, 128

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Link)
        self.target, self.url = port, f"http://127.0.0.1:{self.server_address[1]}"
        self.is_stalled, self.connections = False, []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def server_close(self):
        self.shutdown()
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        super().server_close()


class _Link(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.connections.append(self.request)
        with socket.create_connection(("127.0.0.1", self.server.target)) as target:
            threading.Thread(target=self.relay, args=[self.request, target], daemon=True).start()
            self.relay(target, self.request)

    def relay(self, source, sink):
        with contextlib.suppress(OSError):
            while sent := source.recv(65536):
                if not self.server.is_stalled:
                    sink.sendall(sent)
            sink.shutdown(socket.SHUT_WR)
