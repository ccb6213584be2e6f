"""The server's settings and limits."""

import json
import os
from dataclasses import asdict, dataclass, field
from typing import Any

MAX_BODY_BYTES = 2**20
MAX_NESTING = 8
MAX_BATCH = 512
MAX_NAME_LENGTH = 40
BURST_SECONDS = 10  # a client may spend this many seconds of its rate at once
ROOM_IDLE_SECONDS = 24 * 3600  # a room with no move for this long no longer counts as open
_VARIABLE = "YATZY_SERVE_SETTINGS"


@dataclass(frozen=True)
class Settings:
    data: str = "yatzy-data"
    robot: str | None = None  # by default the shipped one
    threads: int = 1  # for inference, in each worker
    origins: list[str] = field(default_factory=list)
    rate_limit: float = 100  # requests a second from one address, in each worker; 0 is no limit
    max_rooms: int = 10_000
    rules: Any = None  # those that the robot must be of, as `Rules.stored` gives them

    def publish(self) -> None:
        """Hand the settings to the worker processes, which uvicorn starts afresh."""
        os.environ[_VARIABLE] = json.dumps(asdict(self))

    @classmethod
    def published(cls) -> "Settings":
        return cls(**json.loads(os.environ.get(_VARIABLE, "{}")))
