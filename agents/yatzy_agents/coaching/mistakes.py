"""Names the kind of a mistake, from the move played and the best one."""

from yatzy_env import Move, Position

_LEAST_RUN = 3  # different faces that, kept alone, aim at a straight


def habit_of(position: Position, played: Move, best: Move) -> str:
    if played.score == "chance" and best.score != "chance":
        return "spends chance early"
    if played.score and best.score:
        return _of_box(position, played.score, best.score)
    if played.keep is None:
        return "stops rolling too soon"
    if best.keep is None:
        return "rolls on instead of scoring"
    if _is_run(played.keep) != _is_run(best.keep):
        return "chases straights" if _is_run(played.keep) else "passes up straights"
    if set(played.keep) >= set(best.keep) and len(played.keep) > len(best.keep):
        return "keeps too many dice"
    if set(played.keep) <= set(best.keep) and len(played.keep) < len(best.keep):
        return "keeps too few dice"
    return "keeps the wrong faces"


def _is_run(keep: tuple[int, ...]) -> bool:
    return len(set(keep)) == len(keep) >= _LEAST_RUN


def _of_box(position: Position, played: str, best: str) -> str:
    upper = position.rules.boxes[: position.rules.n_upper]
    if not position.points(played):
        return "gives up the wrong box"
    if best in upper and played not in upper and position.points(best):
        return "neglects the upper section"
    if (
        played in upper
        and position.points(played) < 3 * position.rules.upper_faces[upper.index(played)]
    ):
        return "fills an upper box too low"
    return "scores in the wrong box"
