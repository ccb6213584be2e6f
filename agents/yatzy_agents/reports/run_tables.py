"""Comparisons of runs, sweeps and an export's choice, as tables."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from yatzy_agents.reports.tables import Table, estimate, strength, tournament, under

_DIFFERENCE = ("difference", "95% interval", "clear of 0")


def measure_of_group(group: dict[str, Any]) -> str:
    against = ", ".join(map(_brief, group.get("against", ())))
    return group["measure"] + (f" against {against}" if against else "") + under(group["config"])


def behind_the_best(data: dict[str, Any]) -> dict[str, list[tuple[str, Any, str]]]:
    """For the first group of each game: each other's name, its difference from that one with the
    interval, and the measure."""
    pairs = data.get("differences", ())
    others = {pair["groups"][1] for pair in pairs}
    found: dict[str, list[tuple[str, Any, str]]] = {}
    for pair in pairs:
        (best, name), ci95 = pair["groups"], pair["ci95"]
        if best not in others:
            figure = -pair["difference"], ci95 and [-ci95[1], -ci95[0]]
            found.setdefault(best, []).append((name, figure, pair["measure"]))
    return found


def _style(measure: str) -> str:
    return ".2%" if "share" in measure else ".2f"


def _difference(name: str, value: float, ci95: Sequence[float] | None, measure: str) -> list[str]:
    verdict = "one seed" if not ci95 else "yes" if ci95[0] * ci95[1] > 0 else "no"
    return [name, *estimate(value, ci95, "+" + _style(measure)), verdict]


def _seeds(group: dict[str, Any], pairs: Sequence[dict[str, Any]]) -> list[Table]:
    measure, runs = (
        group["measure"],
        zip(group["runs"], group["scores"], group["score_intervals"], strict=True),
    )
    rows = [[run, *estimate(score, ci95, _style(measure))] for run, score, ci95 in runs]
    differences = [
        _difference(
            "seed {} minus seed {}".format(*pair["seeds"]),
            pair["difference"],
            pair["ci95"],
            measure,
        )
        for pair in pairs
    ]
    note = (
        "These intervals are across games. The runs differ only in their seed, so such "
        "differences say nothing about a setting."
    )
    return [
        Table("Each run", ("run", measure, "95% interval"), rows),
        Table("Differences between seeds", ("seeds", *_DIFFERENCE), differences, note),
    ]


def comparison(data: dict[str, Any]) -> list[Table]:
    def source(group: dict[str, Any]) -> str:
        last, seeds = group["last_points"], len(group["seeds"])
        if 0 < last < seeds:
            return f"last point in {last} of {seeds}"
        return "last point" if last else "final measure"

    rows = [
        [
            group["name"],
            measure_of_group(group),
            str(len(group["seeds"])),
            *estimate(group["mean"], group["ci95"], _style(group["measure"])),
            "-" if group["seconds"] is None else f"{group['seconds']:.0f}",
            source(group),
        ]
        for group in data["groups"]
    ]
    note = "Intervals are across training seeds."
    if any(group["runs"] and group["ci95"] is None for group in data["groups"]):
        note += " A config with one seed has none, and is no finding: train it with more seeds."
    if any(group["last_points"] for group in data["groups"]):
        note += " A last point is only that of a learning curve, which rests on few games."
    optima = {f"{x['optimum']:.2f}{under(x['config'])}" for x in data["groups"] if x["optimum"]}
    note += f" The optimum is {'; '.join(sorted(optima))}." * bool(optima)
    header = (
        "config",
        "luck-adjusted measure",
        "seeds",
        "mean",
        "95% interval",
        "seconds",
        "taken from",
    )
    differences = [
        Table(
            f"Differences from {best}",
            ("config", *_DIFFERENCE),
            [_difference(name, mean, ci95, measure) for name, (mean, ci95), measure in others],
            "Even between equal configs, one interval in twenty is clear of 0 by chance."
            * any(ci95 for _, (_, ci95), _ in others),
        )
        for best, others in behind_the_best(data).items()
    ]
    if pairs := data.get("between_seeds"):
        differences += _seeds(data["groups"][0], pairs)
    left_out = [list(each) for each in data["left_out"].items()]
    differences += [Table("Left out", ("run", "reason"), left_out)] if left_out else []
    return [Table("Runs by config", header, rows, note), *differences]


def training(data: dict[str, Any]) -> list[Table]:
    standings = tournament(data["tournament"]) if "tournament" in data else []
    name = data.get("winner", "The robot" if data["robot"] else "The policy")
    return [*standings, strength(f"{name}, given {data['given']}", data)]


def export(data: dict[str, Any]) -> list[Table]:
    choice = [_selection(data["selection"])] if data["selection"] else []
    return [*choice, strength(f"{data['winner']}, written to {data['robot']}", data)]


def _selection(data: dict[str, Any]) -> Table:
    rows = [
        [entry["agent"], *estimate(entry["score"], entry["ci95"], _style(data["measure"]))]
        for entry in data["scores"]
    ]
    return Table(
        "The choice, on games of its own", ("agent", data["measure"], "95% interval"), rows
    )


def _brief(value: Any) -> Any:
    return (
        PurePath(value.removesuffix("robot.onnx") or value).name
        if isinstance(value, str)
        else value
    )


def settings_of(trial: dict[str, Any]) -> str:
    return " ".join(
        f"{key}={value:.3g}" if isinstance(value, float) else f"{key}={_brief(value)}"
        for key, value in trial["settings"].items()
    )


def sweep(data: dict[str, Any]) -> list[Table]:
    rows = [
        [
            trial["name"],
            settings_of(trial),
            trial["status"],
            str(trial["evaluations"]),
            *(estimate(trial["mean"], trial["ci95"], "#.4g") if trial["scores"] else ["-", "-"]),
        ]
        for trial in data["trials"]
    ]
    header = ("trial", "settings", "status", "evaluations", "luck-adjusted", "95% across seeds")
    trials = Table(
        "Trials",
        header,
        rows,
        f"Wrote {data['config']}. The best trial's score is optimistic, as it was picked for it.",
    )
    differences = comparison(data["comparison"])[1:] if "comparison" in data else []
    return [trials, *differences, *([strength(data["robot"], data)] if data["robot"] else [])]
