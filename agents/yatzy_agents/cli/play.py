from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from yatzy_agents.cli.options import AGENT_HELP, Language, RulesOption, check_outputs


def play(
    agent: Annotated[str | None, Argument(help=AGENT_HELP)] = None,
    seat: Annotated[int, Option(min=0, max=1, help="0 to move first, 1 to move second.")] = 0,
    seed: Annotated[int | None, Option(help="Decides the dice; by default drawn.")] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE.json", help="Keep the game's record.")
    ] = None,
    rules: RulesOption = None,
    language: Language = None,
) -> None:
    """Play a game in the terminal.

    The agent is by default robot, or optimal under other rules. The levels are beginner, easy,
    medium, hard and champion, and robot@190 plays for a mean of 190.
    """
    from yatzy_agents.bots.seeds import drawn_seed
    from yatzy_agents.cli.terminal_game import TerminalGame
    from yatzy_agents.evaluation.entries import entered
    from yatzy_env.rules import DEFAULT, Rules

    check_outputs(save)
    agent = agent or ("robot" if Rules.named(rules) == DEFAULT else "optimal")
    with entered([agent], drawn_seed() if seed is None else seed, rules) as lineup:
        game = TerminalGame(lineup, seat, language or "en")
        try:
            game.play()
        finally:
            if save and game.record.steps:
                game.record.save(save)
                print(f"Saved the game. Review it with: yatzy review {save}")
