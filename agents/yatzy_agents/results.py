"""What all results share. `reports` says how each kind of result is shown."""

from collections.abc import Sequence
from typing import Any, ClassVar


class Result:
    """It has a short `repr`, and shows in a notebook as its command shows it in a terminal."""

    kind: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def to_frame(self) -> Any:
        """A pandas `DataFrame`, whose columns are named after the keys of the JSON.

        It has a row for each agent, move, player, config or trial that the result lists, and
        otherwise one row.
        """
        from yatzy_agents.reports.frames import frame_of

        return frame_of(self)

    def _repr_html_(self) -> str | None:
        from yatzy_agents.reports.pages import cell_of

        return cell_of(self)


class DictResult(Result, dict[str, Any]):
    """A result that is the dict which its command prints with --json."""

    def to_dict(self) -> dict[str, Any]:
        """A plain dict, which prints whole."""
        return {key: x.to_dict() if isinstance(x, Result) else x for key, x in self.items()}


class PlottedResult(Result):
    def plot(self) -> Any:
        """One Matplotlib figure, with the plots of its report. It needs the `plots` extra."""
        from yatzy_agents.reports.pages import figure_of

        return figure_of(self)


def first_few(texts: Sequence[str], most: int = 4) -> str:
    return ", ".join(texts[:most]) + f" and {len(texts) - most:,} more" * (len(texts) > most)
