"""Labels the groups of a comparison: by their folders, and by the settings that a user chose."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from yatzy_agents.learners.opponents import labels
from yatzy_agents.results import first_few
from yatzy_agents.training import sources
from yatzy_env.rules import Rules

_ALWAYS_SHOWN = ("network", "reward", "init")


class Runs(NamedTuple):
    """Those of one config."""

    settings: dict[str, Any]
    folders: list[Path]
    chosen: list[str] | None  # the keys that the user set, if the runs say


def labelled(groups: Sequence[Runs]) -> list[str]:
    folders = [[Path(os.path.abspath(x)) for x in each.folders] for each in groups]  # noqa: PTH100
    places = [_places(own, folders) for own in folders]
    paths = [str(place) for own in places for place in own]
    short = dict(zip(paths, labels(paths), strict=True)) if paths else {}
    names = [first_few([short[str(place)] for place in own], 3) for own in places]
    changes = [" ".join(_changes(group, groups)) for group in groups]
    return [f"{name} ({text})" if text else name for name, text in zip(names, changes, strict=True)]


def _places(own: list[Path], everyone: list[list[Path]]) -> list[Path]:
    """The folder that holds a config's seeds and nothing else, or else each run's own."""
    parent = own[0].parent
    inside = [each for folders in everyone for each in folders if parent in each.parents]
    is_of_seeds = all(each.name.startswith("seed-") for each in own)
    return [parent] if inside == own and is_of_seeds else own


def _changes(group: Runs, everyone: Sequence[Runs]) -> list[str]:
    """What sets a config apart. A setting that only followed from another one is left out."""
    own, configs = group.settings, [each.settings for each in everyone]
    kin = [other for other in configs if other["learner"] == own["learner"]]
    others, chosen = (kin, own) if group.chosen is None else (configs, group.chosen)
    keys = [x for x in own if x in chosen and any(other.get(x) != own[x] for other in others)]
    keys += [key for key in _ALWAYS_SHOWN if own.get(key) and key not in keys]
    words = [Path(own["learner"]).name] * (len(kin) < len(configs))
    for key in keys:
        if key == "start_card":
            words += [f"start_card={_brief_card(own[key], [other.get(key) for other in others])}"]
        elif key == "rules":
            words += [f"rules={Rules.named(own[key])}"]
        elif key in sources.KEYS and own[key] and key != "learner":
            paths = [path for other in others for path in _listed(other.get(key))]
            short = dict(zip(paths, labels(paths), strict=True))
            words += [f"{key}={','.join(short[path] for path in _listed(own[key]))}"]
        elif key not in ("learner", "code"):
            words += [f"{key}={own[key]}"]
    if sum(other | {"code": 0} == own | {"code": 0} for other in kin) > 1 and own.get("code"):
        words += [f"code={','.join(own['code'].values())}"]
    return words


def _listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else value or []


def _brief_card(card: dict[str, int] | None, cards: list[Any]) -> str:
    sizes = {json.dumps(each): len(each) for each in cards if each}
    is_told_by_size = card and list(sizes.values()).count(len(card)) == 1
    return f"{len(card or {})}-filled" if is_told_by_size else str(card)
