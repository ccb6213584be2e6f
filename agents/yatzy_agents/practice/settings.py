"""The server's settings and limits."""

import ipaddress
import json
import os
import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError

from yatzy_env.errors import YatzyError, argument, for_caller, shown, suggestion

MAX_BODY_BYTES = 2**20
MAX_REVIEWED_BYTES = 64 * 1024
MAX_NESTING = 8
MAX_BATCH = 512
MAX_RECORDS = 100
MAX_NAME_LENGTH = 40
MAX_ID_LENGTH = 200
MAX_WAIT_SECONDS = 50  # under the minute after which many proxies give up
BURST_SECONDS = 10  # a client may spend this many seconds of its rate at once
ROOM_IDLE_SECONDS = 24 * 3600  # a room with no move for this long no longer counts as open
PREFIX = "YATZY_SERVE_"
_VARIABLE = f"{PREFIX}SETTINGS"
_OF_THE_COMMAND = ("host", "port", "workers", "proxies")  # flags that are no settings of the app
_USUAL_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Settings:
    """The server's settings. Each is a flag of `yatzy serve`."""

    data: str = "yatzy-data"
    robot: str | None = None  # by default the shipped one, or under other rules `optimal`
    threads: int = 1  # for inference, in each worker
    origins: list[str] = field(default_factory=list)
    rate_limit: float = 100  # requests a second from one address, in each worker; 0 is no limit
    max_rooms: int = 10_000
    rules: Any = None  # as `Rules.stored` gives them; by default the robot's
    database: str | None = field(default=None, repr=False)  # PostgreSQL, in place of `data`
    api_key: str | None = field(default=None, repr=False)
    api_only: bool = False
    delete_after: float | None = None  # days without a move
    max_unplayed: int = 100_000
    away_after: float = 120  # seconds, after which a friend may end the game
    site: str | None = None  # a file with the table's name, looks and languages
    quiet: bool = False  # logs only what goes wrong

    def __post_init__(self) -> None:
        typed = (each for text in self.origins for each in re.findall(r"[^\s,]+", text))
        setting = for_caller("`origins`", "--origin")
        vars(self)["origins"] = [read_origin(each, setting) for each in typed]
        if self.api_key is not None and not re.fullmatch("[!-~]+", self.api_key):
            raise YatzyError(
                f"{argument('api_key')} must be printable ASCII, with no spaces, and not empty"
            )
        for name in ("threads", "delete_after", "max_unplayed", "away_after"):
            if (value := getattr(self, name)) is not None and not 0 < value < 10**10:
                raise YatzyError(f"{argument(name)} must be more than 0, not {value:g}")
        if self.database is not None and self.data != Settings.data:
            raise YatzyError(
                f"{argument('database')} keeps the games in place of {argument('data')}: "
                "give one of them"
            )
        for name in _OF_THE_TABLE if self.api_only else ():
            if getattr(self, name) != getattr(Settings, name):
                raise YatzyError(
                    f"{argument('api_only', True)} keeps no games: leave out {argument(name)}"
                )

    def publish(self) -> None:
        """Hand the settings to the worker processes, which uvicorn starts afresh."""
        os.environ[_VARIABLE] = json.dumps(asdict(self))

    @classmethod
    def published(cls) -> "Settings":
        """Those of `yatzy serve`, or under another server those of the variables."""
        if _VARIABLE in os.environ:
            return cls(**json.loads(os.environ[_VARIABLE]))
        check_variables()
        found = {}
        for each in fields(cls):
            if (text := os.environ.get(name := _variable(each.name))) is not None:
                try:
                    value = [text] if each.name == "origins" else text
                    kind: Any = each.type
                    found[each.name] = TypeAdapter(kind).validate_python(value)
                except ValidationError as error:
                    raise YatzyError(f"{name}: {error.errors()[0]['msg']}") from None
        return cls(**found)


_OF_THE_TABLE = ("database", "delete_after", "max_unplayed", "max_rooms", "away_after", "site")


def _variable(name: str) -> str:
    return PREFIX + {"origins": "origin"}.get(name, name).upper()


def check_variables() -> None:
    """A misspelt or empty variable could leave a server without its key or its database."""
    known = [_variable(name) for name in (*(f.name for f in fields(Settings)), *_OF_THE_COMMAND)]
    for name, value in os.environ.items():
        if name.startswith(PREFIX) and name not in (*known, _VARIABLE):
            raise YatzyError(f"unknown variable {name}: {suggestion(name, known)}")
        if name in (_variable("api_key"), _variable("database")) and not value.strip():
            raise YatzyError(f"{name} is empty: give it a value, or unset it")


def read_origin(typed: str, setting: str) -> str:
    """As a browser sends it, since nothing else would ever match."""
    if typed in ("*", "null"):
        return typed
    try:
        parts = urlsplit(typed)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not re.fullmatch(r"[\w.:-]+", host) or not parts.scheme:
        bare = "://" not in typed and re.fullmatch(r"[\w.-]+(:\d+)?/?", typed)
        example = f"https://{typed.rstrip('/') if bare else 'site.example'}"
        raise YatzyError(f"{setting}: {shown(typed)} is no site's origin: write it as {example}")
    host = f"[{host}]" if ":" in host else host
    origin = f"{parts.scheme}://{host}"
    origin += "" if port in (None, _USUAL_PORTS.get(parts.scheme)) else f":{port}"
    if parts.path.strip("/") or parts.query or parts.fragment or parts.username:
        raise YatzyError(f"{setting}: an origin is a whole site, and takes no path: write {origin}")
    return origin


def trusted_proxies(typed: str) -> list[str]:
    """The networks of `--proxies`. On a socket for both kinds of address, an IPv4 client has an
    IPv4-mapped IPv6 address, so each IPv4 network is also given in that form."""
    if typed.strip() == "*":
        return ["*"]
    networks = []
    for each in filter(None, map(str.strip, typed.split(","))):
        try:
            network = ipaddress.ip_network(each)
        except ValueError:
            raise YatzyError(
                f"{argument('proxies')} takes addresses and networks, such as 10.0.0.0/8, "
                f"not {shown(each)}"
            ) from None
        networks.append(str(network))
        if network.version == 4:
            networks.append(f"::ffff:{network.network_address}/{96 + network.prefixlen}")
    return networks
