"""Writes an agent's solo games as an imitation dataset, in flat memory."""

import contextlib
import json
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np

from yatzy_agents.bots.asking import actions_in
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.entries import entered
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.loading import Player
from yatzy_agents.progress import PLAYING, counting
from yatzy_agents.results import DictResult
from yatzy_env import Games
from yatzy_env.errors import YatzyError, shown
from yatzy_env.files import atomic, check_writable
from yatzy_env.rules import RulesLike
from yatzy_env.rules.actions import masked_twins
from yatzy_env.rules.rows import read_turns

FORMAT, VERSION = "yatzy-dataset", 1
_BATCH = 512  # games


def _decisions(player: Player, games: Games) -> dict[str, np.ndarray]:
    """One entry a decision, game after game."""
    (name, agent), steps, slots = player, [], []
    while len(live := np.flatnonzero(~games.done)):
        rows, masks = games.rows(live), games.masks(live)
        actions = actions_in(agent, games, live, name)
        steps.append(
            {
                "rows": rows,
                "actions": masked_twins(read_turns(rows, games.rules).roll, actions),
                "masks": masks,
                "rewards": games.step(actions, which=live).astype(np.float32),
                "terminations": games.done[live],
                "action_values": solution(games.rules).action_values(rows).astype(np.float32),
            }
        )
        slots.append(live)
    order = np.argsort(np.concatenate(slots), kind="stable")
    return {key: np.concatenate([step[key] for step in steps])[order] for key in steps[0]}


def _add_array(archive: zipfile.ZipFile, key: str, like: Any, count: int, data: IO[bytes]) -> None:
    header = np.lib.format.header_data_from_array_1_0(like) | {"shape": (count, *like.shape[1:])}
    with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
        np.lib.format.write_array_header_1_0(member, header)
        data.seek(0)
        shutil.copyfileobj(data, member)


class Dataset(DictResult):
    """What a dataset holds, as `yatzy dataset --json` prints it."""

    kind = "dataset"

    def __repr__(self) -> str:
        return "<Dataset {dataset}: {decisions:,} decisions of {agent}, seed {seed}>".format(**self)


def dataset(
    agent: Any,
    out: Path | str,
    games: int = 10_000,
    seed: int | None = None,
    *,
    rules: RulesLike = None,
    start_card: object = None,
    on_batch: Callable[[range], object] = lambda numbers: None,
    replace: bool = True,
) -> Dataset:
    """Write an .npz file, as `docs/formats.md` specifies it, and say what it holds.

    The games are the environments' first of that seed, so no evaluation deals them. The seed
    and a user's bot are as in `evaluate`. Unless `replace`, an `out` that exists is refused.
    """
    if not isinstance(games, int) or not 1 <= games <= deals.MOST_GAMES:
        raise YatzyError(f"games must be from 1 to {deals.MOST_GAMES:,}, not {shown(games)}")
    if (out := Path(out)).suffix != ".npz":
        raise YatzyError(f"a dataset is a NumPy archive: name it {out.stem}.npz, not {out.name}")
    check_writable(out, replace)
    count, parts = 0, dict[str, IO[bytes]]()
    with (
        entered([agent], seed, rules, start_card=start_card) as lineup,
        atomic(out, replace) as file,
        contextlib.ExitStack() as scratch,
        counting(PLAYING, games) as played,
    ):
        (player,), rules, seed = lineup.players, lineup.rules, lineup.seed
        for numbers in deals.batches(games, 0, _BATCH):
            for key, array in (batch := _decisions(player, lineup.dealt(numbers, seats=1))).items():
                if key not in parts:
                    parts[key] = scratch.enter_context(tempfile.TemporaryFile(dir=out.parent))
                parts[key].write(array.tobytes())
            count += len(batch["rows"])
            on_batch(numbers)
            played(len(numbers))
        facts = {"format": FORMAT, "version": VERSION, "agent": player[0], "games": games}
        facts |= {"decisions": count, "seed": seed, "rules": rules.stored()}
        facts |= deals.start_facts(lineup.start_card)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.comment = json.dumps(facts).encode()
            for key, data in parts.items():
                _add_array(archive, key, batch[key], count, data)
    return Dataset(facts, dataset=str(out))
