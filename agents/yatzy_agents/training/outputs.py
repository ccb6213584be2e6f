"""Keeps a command's output from replacing its own input, or a file of a run."""

import os
from collections.abc import Iterable
from pathlib import Path

from yatzy_env.errors import YatzyError

_INDEXES = ("run.json", "sweep.json")
_FILES_OF_A_RUN = (
    *_INDEXES,
    "config.yaml",
    "best.yaml",
    "robot.onnx",
    "checkpoints/last.pt",
    "checkpoints/best.pt",
)


def _run_that_owns(path: Path) -> Path | None:
    """The folder of the run or sweep in which `path` is, or would be, one of its own files."""
    path = path.resolve()
    for folder in path.parents[:2]:
        is_run = any((folder / index).is_file() for index in _INDEXES)
        if is_run and path.relative_to(folder).as_posix() in _FILES_OF_A_RUN:
            return folder
    return None


def _is_same(source: str | Path, path: Path) -> bool:
    """`source` may be an agent's name, such as bot.py:Name or robot.onnx@easy."""
    text = os.fspath(source)
    places = (text, text.rpartition(":")[0], text.rpartition("@")[0])
    return any(os.path.exists(each) and path.exists() and path.samefile(each) for each in places)  # noqa: PTH110


def check_apart(out: Path, inputs: Iterable[str | Path] = ()) -> None:
    if any(_is_same(each, out) for each in inputs):
        raise YatzyError(f"{out} is read by this command, and would be lost: write to another file")
    if run := _run_that_owns(out):
        raise YatzyError(f"{out} belongs to the run in {run}: write to another file")


def check_export_apart(out: Path, sources: list[str]) -> None:
    """A robot may be written again from itself alone, or from its own run."""
    if len(sources) == 1 and out.suffix == ".onnx":
        own = (out, _run_that_owns(out))
        if any(each and _is_same(sources[0], each) for each in own):
            return
    check_apart(out, sources)
