"""The offer of a rematch. A finished room holds its latest one, and numbers them from 1."""

from typing import Literal

from typing_extensions import TypedDict

Answer = Literal["accepted", "declined", "withdrawn"]


class RematchOffer(TypedDict):
    """`by` is the seat that offered. The next game exists only once it is `accepted`."""

    number: int
    by: Literal[0, 1]
    state: Literal["open", "accepted", "declined", "withdrawn"]


def last_number(offer: RematchOffer | None) -> int:
    return offer["number"] if offer else 0


def follows(later: RematchOffer | None, earlier: RematchOffer | None) -> bool:
    """Whether `later` is the same offer, its answer, or a newer offer."""
    if later and earlier and later["number"] == earlier["number"]:
        return later["by"] == earlier["by"] and earlier["state"] in ("open", later["state"])
    return last_number(later) >= last_number(earlier)
