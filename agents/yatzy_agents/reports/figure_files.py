"""Writes figures as SVG, PDF or PNG."""

import io
import warnings
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from yatzy_env.errors import YatzyError
from yatzy_env.files import atomic, check_writable

_KINDS = ("svg", "pdf", "png")


def drawn(figure: Figure, kind: str) -> bytes:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # a name in another script
        figure.savefig(image, format=kind, dpi=130)
    return image.getvalue()


def check_figure(path: Path) -> None:
    if path.suffix[1:].lower() not in _KINDS:
        raise YatzyError(f"a figure's file ends in .svg, .pdf or .png, unlike {path}: rename it")
    check_writable(path)


def write_figures(path: Path, figures: Mapping[str, Figure]) -> dict[Path, str]:
    """The first goes to `path`, and the others to NAME-2, NAME-3 and so on. Returns captions."""
    written = {}
    for number, (caption, figure) in enumerate(figures.items(), 1):
        own = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        with atomic(own) as file:
            file.write(drawn(figure, path.suffix[1:].lower()))
        written[own] = caption
    return written
