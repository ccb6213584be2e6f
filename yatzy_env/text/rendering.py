"""A game's dice and cards, as text and as an image."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from yatzy_env.errors import one_of

METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 2}

#: For each face, where its pips are on a grid of 3 by 3.
PIPS = {1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8]}
_NAVY, _STRIPE, _WHITE, _GOLD = "#0f2147", "#1a3163", "#ffffff", "#ffd166"


class Scene(NamedTuple):
    """One game as an onlooker sees it."""

    dice: tuple[int, ...]  # none, for a card alone
    rolls_left: int
    cards: Sequence[Any]  # a `Card` for each seat
    seat: int
    done: bool


def checked_mode(mode: str | None) -> str | None:
    one_of("render_mode", mode, (*METADATA["render_modes"], None))
    return mode


def render(games: Any, slot: int, mode: str | None) -> str | np.ndarray | None:
    """One of some `Games`. The "human" mode prints the text, so that it needs no screen."""
    if mode == "human":
        print(text(games, slot), end="\n\n")
    if mode == "ansi":
        return text(games, slot)
    return image(games, slot) if mode == "rgb_array" else None


def card_lines(cards: Sequence[Any]) -> list[list[str]]:
    """The lines of a scorecard: a label, then one entry a card."""
    rules = cards[0].rules
    boxes = [[name, *(str(card.get(name, "-")) for card in cards)] for name in rules.boxes]
    upper = [
        ["upper total", *(f"{card.upper}/{rules.upper_goal}" for card in cards)],
        ["upper bonus", *(str(card.upper_bonus) for card in cards)],
    ]
    extras = [["yatzy bonuses", *(str(card.yatzy_bonuses * rules.yatzy_bonus) for card in cards)]]
    return [
        *boxes[: rules.n_upper],
        *(upper if rules.upper_bonus else []),
        *boxes[rules.n_upper :],
        *(extras if rules.yatzy_bonus else []),
        ["total", *(str(card.total) for card in cards)],
    ]


def _parts(scene: Scene) -> tuple[str, tuple[int, ...], list[list[str]]]:
    card, seats = scene.cards[scene.seat], range(len(scene.cards))
    mover = f"seat {scene.seat} to move, " if len(seats) == 2 else ""
    status = f"round {len(card) + 1}/{card.rules.n_boxes}, {mover}rolls left: {scene.rolls_left}"
    lines = [["", *(f"seat {seat}" for seat in seats)], *card_lines(scene.cards)]
    lines = [[label.replace("_", " "), *entries] for label, *entries in lines]
    return "game over" if scene.done else status, scene.dice, lines


def text(games: Any, slot: int = 0) -> str:
    status, dice, lines = _parts(games.scene(slot))
    table = [f"{label:<16}" + "".join(f"{cell:>8}" for cell in cells) for label, *cells in lines]
    return "\n".join([status, " ".join(f"[{die}]" for die in dice), *table])


def image(games: Any, slot: int = 0) -> np.ndarray:
    """uint8 [544, 368, 3] under the default rules. Video encoders like sides that 16 divides."""
    return np.array(_picture(games.scene(slot)))


def png(scene: Scene) -> bytes:
    _picture(scene).save(file := io.BytesIO(), "png", compress_level=3)
    return file.getvalue()


def _picture(scene: Scene) -> Any:
    from PIL import Image, ImageDraw, ImageFont

    status, dice, lines = _parts(scene)
    first = 126 if dice else -3  # the height of the line that names the seats
    canvas = Image.new("RGB", (368, (23 * len(lines) + first + 4 + 15) // 16 * 16), _NAVY)
    pen, font = ImageDraw.Draw(canvas), ImageFont.load_default(16)
    if dice:
        pen.text((184, 22), status, _GOLD, font, "mm")
    for place, die in enumerate(dice):
        left, top = 20 + 68 * place, 44
        pen.rounded_rectangle((left, top, left + 56, top + 56), 9, _WHITE)
        for pip in PIPS[die]:
            x, y = left + 13 + 15 * (pip % 3), top + 13 + 15 * (pip // 3)
            pen.ellipse((x - 5, y - 5, x + 5, y + 5), _NAVY)
    for number, (label, *cells) in list(enumerate(lines))[not dice :]:
        y = first + 23 * number
        if number % 2:
            pen.rectangle((12, y - 11, 356, y + 11), _STRIPE)
        colour = _GOLD if label in ("", "total") else _WHITE
        pen.text((20, y), label, colour, font, "lm")
        for place, cell in enumerate(reversed(cells)):
            pen.text((346 - 84 * place, y), cell, colour, font, "rm")
    return canvas
