from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from yatzy_agents.cli.options import Json, RulesOption, Seed


def export(
    agents: Annotated[list[str], Argument(help="Run folders, robots, names or module:attribute.")],
    out: Annotated[
        Path | None, Option(help="The file to write or replace; by default a new robot.onnx.")
    ] = None,
    games: Annotated[int, Option(help="To choose by, and as many others to measure.")] = 10_000,
    seed: Seed = 0,
    as_json: Json = False,
    rules: RulesOption = None,
) -> None:
    """Write the best of some agents as one ONNX file.

    The file holds its five levels, the strengths between, and what was measured.
    """
    from yatzy_agents.cli.terminal import show, working
    from yatzy_agents.reports import run_tables, tables
    from yatzy_agents.training import exporting, outputs

    path = out or Path("robot.onnx")
    outputs.check_export_apart(path, agents)
    with working() as bars:
        bars.add_task("exporting", total=None)
        result = exporting.export(agents, path, games, seed, rules, replace=out is not None)

    def shown(data: dict[str, Any]) -> list[tables.Table]:
        strength = tables.strength(f"{data['winner']}, written to {data['robot']}", data)
        return (
            [run_tables.selection(data["selection"]), strength] if data["selection"] else [strength]
        )

    show(result, as_json, shown)
