"""Writes figures as SVG, PDF or PNG."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from yatzy_env.errors import YatzyError
from yatzy_env.files import atomic, check_writable

_KINDS = ("svg", "pdf", "png")
#: In the metadata of a file whose name the user did not choose, so that it may be written again.
_FURTHER = "yatzy-further-plot"


def check_figure(path: Path) -> None:
    if path.suffix[1:].lower() not in _KINDS:
        raise YatzyError(f"a figure's file ends in .svg, .pdf or .png, unlike {path}: rename it")
    check_writable(path)


def write_figures(path: Path, figures: Mapping[str, Any]) -> dict[Path, str]:
    """The first goes to `path`, and the others to NAME-2, NAME-3 and so on. Returns captions."""
    further = [path.with_stem(f"{path.stem}-{number}") for number in range(2, len(figures) + 1)]
    for own in further:
        if own.is_dir() or (own.exists() and _FURTHER.encode() not in own.read_bytes()):
            raise YatzyError(
                f"a further plot would replace {own}: move that, or give --figure another name"
            )
    written = dict(zip([path, *further], figures, strict=False))
    for own, caption in written.items():
        metadata = None if own == path else {"Creator": _FURTHER}
        with atomic(own) as file:
            file.write(figures[caption].drawn(path.suffix[1:].lower(), metadata))
    return written
