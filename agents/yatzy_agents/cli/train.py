import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from yatzy_agents.cli.options import (
    Json,
    RulesOption,
    Sets,
    StartCard,
    changes_from,
    start_card_from,
)


def train(
    config: Annotated[
        str | None, Argument(help="A YAML file, or a stock name such as ppo.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The run's folder; by default a new one in runs/.")
    ] = None,
    seed: Annotated[
        str | None,
        Option(metavar="N[,N...]", help="The training seed, or several to train and compare."),
    ] = None,
    sets: Sets = None,
    resume: Annotated[
        bool,
        Option(
            "--resume",
            help="Go on with --out, or the latest run. A CONFIG begins one that is not there.",
        ),
    ] = False,
    as_json: Json = False,
    rules: RulesOption = None,
    start_card: StartCard = None,
    workers: Annotated[
        int | None,
        Option(min=1, help="Seeds or a tournament's entrants at once; by default one a core."),
    ] = None,
    export: Annotated[bool, Option(help="Calibrate the levels, and write the robot.")] = True,
) -> None:
    """Train, evaluate, and write OUT/robot.onnx.

    With no config it trains four learners briefly, holds a tournament, and exports the winner.
    """
    from yatzy_agents.cli.terminal import show
    from yatzy_agents.cli.training import tell_of_gain, training
    from yatzy_agents.training import pipeline

    seeds = re.findall(r"[^\s,،;\[\]]+", seed or "") or [seed]
    asked = seeds if len(seeds) > 1 else seeds[0]
    changes = changes_from(sets, seed=asked, rules=rules, start_card=start_card_from(start_card))
    with training("train" + " --no-export" * (not export)) as listener:
        result = pipeline.train(
            config, out, changes, resume=resume, export=export, listener=listener, workers=workers
        )
    show(result, as_json)
    if result.kind == "training":
        tell_of_gain(result, as_json)
        _tell_what_next(result, as_json)


def _tell_what_next(result: dict[str, Any], as_json: bool) -> None:
    import shlex

    from yatzy_agents.cli.terminal import console
    from yatzy_agents.cli.training import program
    from yatzy_agents.exporting.web_sources import judgement_of
    from yatzy_agents.players.robots import Robot

    if not result["robot"]:
        later = f"{program()} train --resume --out {shlex.quote(result['run'])}"
        return console(stderr=as_json).print(f"To export it later: {later}", soft_wrap=True)
    robot = shlex.quote(result["robot"])
    is_for_the_table = result.get("rules", "forced-joker") == "forced-joker"
    where, flags = ("In a browser:", "") if is_for_the_table else ("As a move API:", " --api-only")
    static = f"\n  With no server:   {program()} site --robot {robot} --out public"
    is_static = is_for_the_table and judgement_of(Robot(result["robot"])) is not None
    console(stderr=as_json).print(
        f"Wrote {robot}\n"
        f"  Play against it:  {program()} play {robot}\n"
        f"  {where:<18}{program()} serve --robot {robot}{flags}{static * is_static}",
        soft_wrap=True,
    )
