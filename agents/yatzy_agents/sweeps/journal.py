"""The trials of a sweep so far, as `sweep.json` holds them.

With the trials' own run folders, that is all that a resume needs. Ray Tune's pickled state is
never read back, since it does not outlive a Ray release.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from yatzy_agents.sweeps.config import SweepConfig
from yatzy_agents.training.comparing import across_seeds
from yatzy_agents.training.migrations import migrated
from yatzy_agents.training.runs import MAX_INDEX_BYTES, Run, release
from yatzy_agents.training.sources import with_names
from yatzy_env.files import check_version, read_json, write_json

FORMAT, VERSION = "yatzy-sweep", 2
Trial = dict[str, Any]
FAILED = -1.0  # below every score


def trial_name(point: dict[str, Any]) -> str:
    """The same point always has the same folder, so a repeat or a retry goes on from its runs."""
    return hashlib.sha256(json.dumps(point, sort_keys=True).encode()).hexdigest()[:8]


def trial_run(folder: Path, point: dict[str, Any], seed: int) -> Run:
    return Run(folder / "trials" / trial_name(point) / f"seed-{seed}")


@dataclass
class Journal:
    """It keeps the `version` and the `release` with which it began, as a run does."""

    folder: Path
    config: SweepConfig
    trials: dict[str, Trial]
    version: int = VERSION
    release: str | None = field(default_factory=release)

    @classmethod
    def load(cls, folder: Path, given: dict[str, Any]) -> "Journal":
        """`given` are the caller's objects, by name."""
        data = read_json(folder / "sweep.json", "sweep journal", MAX_INDEX_BYTES)
        check_version(data, FORMAT, VERSION, folder / "sweep.json")
        is_version_1 = float(data["version"]) == 1
        settings = with_names(data["config"], given)
        config = SweepConfig.of(migrated(settings, has_old_ppo=is_version_1))
        return cls(
            folder, config, data["trials"], 1 if is_version_1 else VERSION, data.get("release")
        )

    def save(self) -> None:
        data = {"format": FORMAT, "version": self.version, "config": self.config.to_dict()}
        write_json(
            self.folder / "sweep.json", data | {"release": self.release, "trials": self.trials}
        )

    def is_complete(self, name: str) -> bool:
        return self.trials.get(name, {}).get("status") == "complete"

    def note(self, point: dict[str, Any], result: Mapping[str, Any], ended: bool) -> Trial:
        name = trial_name(point)
        if self.is_complete(name):
            return self.trials[name]  # the search drew this point again
        reached, scores = result.get("evaluation", 0), json.loads(result.get("scores", "[]"))
        is_complete = reached == self.config.base["evaluations"]
        status = "complete" if is_complete else "stopped" if ended else "running"
        mean, ci95 = across_seeds(scores, self.config.plays_to_win) if scores else (FAILED, None)
        self.trials[name] = {
            "name": name,
            "point": point,
            "settings": self.config.settings(point),
            "status": "failed" if "failure" in result else status,
            "failure": result.get("failure"),
            "evaluations": reached,
            "scores": scores,
            "mean": mean,
            "ci95": ci95,
        }
        self.save()
        return self.trials[name]

    def ranked(self) -> list[Trial]:
        return sorted(
            self.trials.values(),
            key=lambda t: (t["status"] != "complete", -t["evaluations"], -t["mean"]),
        )
