"""The table's colours. Each is a variable of the same name in `static/style.css`."""

import re

from PIL import ImageColor

from yatzy_env.errors import YatzyError, shown
from yatzy_env.values import read_keys

COLOURS = {
    "background": "#0c1b3a",
    "panel": "#16294f",
    "button": "#223a6b",
    "line": "#3a558c",
    "text": "#f4f7ff",
    "quiet": "#b4c3e4",
    "accent": "#ffd166",
    "opponent": "#8fd3ff",
    "warning": "#ff9d94",
    "good": "#8fe3a8",
    "die": "#ffffff",
    "pips": "#0c1b3a",
    "shade": "#000000",
}
#: What is written on what.
_PAIRS = (
    *(
        (ink, ground)
        for ink in ("text", "quiet", "accent", "opponent")
        for ground in ("background", "panel", "button")
    ),
    ("warning", "panel"),
    ("pips", "die"),
)
_LEAST_CONTRAST = 3  # the least that WCAG 2 asks of any text or symbol


def read_colours(data: object) -> dict[str, str]:
    """All of them, as #rrggbb. A set in which something cannot be read is refused."""
    given = read_keys(data, tuple(COLOURS), "colours")
    colours = COLOURS | {key: _colour(key, value) for key, value in given.items()}
    faint = [
        f"{ink} on {ground}"
        for ink, ground in _PAIRS
        if _contrast(colours[ink], colours[ground]) < _LEAST_CONTRAST
    ]
    if faint:
        raise YatzyError(
            f"with these colours, {', '.join(faint)} cannot be read: make one of each pair lighter "
            f"or darker, until their contrast is at least {_LEAST_CONTRAST} to 1"
        )
    return colours


def _colour(key: str, value: object) -> str:
    text = value.strip() if isinstance(value, str) else ""
    try:
        parts = ImageColor.getrgb(re.sub("^(?=[0-9a-fA-F]{6}$)", "#", text))
    except ValueError:
        parts = None
    if parts is None or len(parts) != 3 or max(parts) > 255:  # a fourth part is transparency
        found = (
            "; without them, YAML takes # for a comment"
            if value is None
            else f", not {shown(value)}"
        )
        raise YatzyError(f'{key} must be a colour in quotes, such as "{COLOURS[key]}"{found}')
    return f"#{bytes(parts).hex()}"


def _luminance(colour: str) -> float:
    """As WCAG 2 defines it."""
    parts = [part / 255 for part in ImageColor.getrgb(colour)]
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def _contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def as_css(colours: dict[str, str]) -> str:
    is_dark = _luminance(colours["background"]) < _luminance(colours["text"])
    variables = "".join(f"--{name}: {colour}; " for name, colour in colours.items())
    return f":root, ::backdrop {{ {variables}color-scheme: {'dark' if is_dark else 'light'}; }}\n"
