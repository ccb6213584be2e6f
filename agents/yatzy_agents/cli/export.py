from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from yatzy_agents.cli.options import Json, RulesOption


def export(
    agents: Annotated[list[str], Argument(help="Run folders, robots, names or module:attribute.")],
    out: Annotated[
        Path | None, Option(help="The file to write or replace; by default a new robot.onnx.")
    ] = None,
    web: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Write one agent as a JavaScript package instead."),
    ] = None,
    games: Annotated[
        int | None, Option(help="To choose by, and as many others to measure: 10,000.")
    ] = None,
    seed: Annotated[int | None, Option(help="Decides the dice: 0.")] = None,
    as_json: Json = False,
    rules: RulesOption = None,
) -> None:
    """Write the best of some agents as one ONNX file.

    The file holds its five levels, the strengths between, and what was measured. With --web, it
    writes an npm package that plays for points, and needs no runtime.
    """
    if web is not None:
        return _export_for_web(
            agents, web, {"out": out, "games": games, "seed": seed}, as_json, rules
        )
    from yatzy_agents.cli.terminal import show, working
    from yatzy_agents.training import exporting, outputs

    path = out or Path("robot.onnx")
    outputs.check_export_apart(path, agents)
    with working():
        count = 10_000 if games is None else games
        result = exporting.export(agents, path, count, seed or 0, rules, replace=out is not None)
    show(result, as_json)


def _export_for_web(
    agents: list[str], folder: Path, of_onnx: dict[str, Any], as_json: bool, rules: str | None
) -> None:
    import shlex

    from yatzy_agents.cli.web_output import tell_of_files
    from yatzy_agents.exporting.web_package import write_package
    from yatzy_env import YatzyError

    for name, value in of_onnx.items():
        if value is not None:
            raise YatzyError(f"--{name} is for an ONNX file: leave it out, or leave out --web")
    if len(agents) > 1:
        raise YatzyError(
            "--web takes one agent: export the best to an ONNX file, and then that file"
        )
    step = f"Install it with: npm install {shlex.quote(str(folder.absolute()))}"
    tell_of_files(write_package(agents[0], folder, rules), as_json, "the package", step)
