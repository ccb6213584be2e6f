from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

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
    seed: Annotated[int | None, Option(help="The training seed.")] = None,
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
        Option(min=1, help="A tournament's entrants at once; by default one a core."),
    ] = None,
) -> None:
    """Train, evaluate, and write OUT/robot.onnx.

    With no config it trains four learners briefly, holds a tournament, and exports the winner.
    """
    import shlex

    from yatzy_agents.cli.terminal import console, show, working
    from yatzy_agents.cli.training_progress import TrainingProgress, program, tell_of_gain
    from yatzy_agents.exporting.web_sources import judgement_of
    from yatzy_agents.extras import require
    from yatzy_agents.players.robots import Robot
    from yatzy_agents.reports import tables
    from yatzy_agents.training import pipeline

    changes = changes_from(sets, seed=seed, rules=rules, start_card=start_card_from(start_card))
    require("train")
    from yatzy_agents.training.torch_setup import keep_freed_memory

    keep_freed_memory()
    with working() as bars:
        progress = TrainingProgress(bars)
        try:
            result = pipeline.train(
                config, out, changes, resume=resume, listener=progress, workers=workers
            )
        except (KeyboardInterrupt, SystemExit) as stop:
            if progress.folder:
                folder = shlex.quote(str(progress.folder))
                bars.console.print(
                    f"Stopped. Go on with: {program()} train --resume --out {folder}"
                )
            raise Exit(getattr(stop, "code", 130)) from None

    def shown(data: dict[str, Any]) -> list[tables.Table]:
        standings = tables.tournament(data["tournament"]) if "tournament" in data else []
        name = f"{data.get('winner', 'The robot')}, given {data['given']}"
        return [*standings, tables.strength(name, data)]

    show(result, as_json, shown)
    robot = shlex.quote(result["robot"])
    is_for_the_table = result.get("rules", "forced-joker") == "forced-joker"
    where, flags = ("In a browser:", "") if is_for_the_table else ("As a move API:", " --api-only")
    static = f"\n  With no server:   {program()} site --robot {robot} --out public"
    is_static = is_for_the_table and judgement_of(Robot(result["robot"])) is not None
    tell_of_gain(result, as_json)
    console(stderr=as_json).print(
        f"Wrote {robot}\n"
        f"  Play against it:  {program()} play {robot}\n"
        f"  {where:<18}{program()} serve --robot {robot}{flags}{static * is_static}",
        soft_wrap=True,
    )
