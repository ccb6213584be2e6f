"""What people and printed sheets call the boxes."""

import difflib
from collections.abc import Sequence

from yatzy_env.errors import YatzyError, shown
from yatzy_env.values import folded

_LABELS = {
    "ones": "یک‌ها, aces, ace, 1s",
    "twos": "دوها, deuces, 2s",
    "threes": "سه‌ها, treys, 3s",
    "fours": "چهارها, 4s",
    "fives": "پنج‌ها, 5s",
    "sixes": "شش‌ها, 6s",
    "one_pair": "یک جفت, pair, 1 pair, two of a kind, 2 of a kind",
    "two_pairs": "دو جفت, two pair, 2 pairs, 2 pair",
    "three_of_a_kind": "سه‌تایی, 3 of a kind, 3 kind, three kind, three alike",
    "four_of_a_kind": "چهارتایی, 4 of a kind, 4 kind, four kind, four alike",
    "full_house": "فول هاوس, house",
    "small_straight": "ردیف کوتاه, sm straight, sml straight, low straight, short straight",
    "large_straight": "ردیف بلند, lg straight, lrg straight, high straight, long straight, "
    "big straight",
    "yatzy": "یاتزی, yatzee, yahtzy, five of a kind, 5 of a kind, five alike",
    "chance": "شانس",
}
ALL_NAMES = tuple(_LABELS)
_BOX_OF = {
    folded(label): box for box, labels in _LABELS.items() for label in (box, *labels.split(", "))
}
_LONGEST_LABEL = 100
_LEAST_LIKENESS, _LEAST_MARGIN = 0.8, 0.05


def box_named(label: object, boxes: Sequence[str] = ALL_NAMES) -> str:
    """The box that a label stands for. A refusal suggests or lists only `boxes`."""
    if isinstance(label, str) and len(label) <= _LONGEST_LABEL:
        if box := label if label in _LABELS else _BOX_OF.get(folded(label)):
            return box
        if (box := _misspelt(folded(label))) in boxes:
            raise YatzyError(f"unknown box {shown(label)}: did you mean '{box}'?")
    raise YatzyError(f"unknown box {shown(label)}: choose from {', '.join(boxes)}")


def _misspelt(typed: str) -> str | None:
    """The box whose label is a slip of the finger away, if there is just one."""
    likeness = {label: difflib.SequenceMatcher(None, typed, label).ratio() for label in _BOX_OF}
    best = max(likeness, key=likeness.__getitem__)
    rival = max(ratio for label, ratio in likeness.items() if _BOX_OF[label] != _BOX_OF[best])
    is_clear = likeness[best] >= max(_LEAST_LIKENESS, rival + _LEAST_MARGIN)
    return _BOX_OF[best] if is_clear and typed[0] == best[0] else None
