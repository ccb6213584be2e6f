"""A game between a person at the terminal and an agent."""

import numpy as np
import rich.box
import rich.table
from rich.text import Text

from yatzy_agents.cli.terminal import console, printable, show_tables
from yatzy_agents.coaching import hints, reviews
from yatzy_agents.coaching.against import CHAMPION, shipped_like
from yatzy_agents.evaluation.entries import Lineup
from yatzy_agents.evaluation.records import POINTS, Record, Step
from yatzy_agents.languages import language_of
from yatzy_agents.players.robots import Robot
from yatzy_agents.reports import result_tables, tables
from yatzy_env import Games, Move, Position, YatzyError
from yatzy_env.envs.agent import ask
from yatzy_env.rules import DEFAULT
from yatzy_env.rules.transition import ANY_BOX, outcome
from yatzy_env.text.rendering import card_lines

HELP = (
    "Type the dice to keep (444), `roll` to roll all five, or a box to score (full house).\n"
    "`hint` shows the best moves, `card` the cards, and `quit` leaves."
)
_ONLY = np.zeros(1, np.int64)


class TerminalGame:
    def __init__(self, lineup: Lineup, seat: int, language: str) -> None:
        language_of(language, "--lang")
        ((agent, self._agent),), rules, seed = lineup.players, lineup.rules, lineup.seed
        self._name, self._seat = printable(agent), seat
        self._language = language
        self._games = Games(1, 2, seed, rules=rules)
        self._out = console()
        self._has_seen_hint = False  # for the decision at hand
        self.record = Record(["you", agent][:: 1 - 2 * seat], rules=rules)
        self.record.against, self.record.against_seat = CHAMPION, 1 - seat
        if isinstance(self._agent, Robot):
            self.record.strength = self._agent.level
            self.record.against = shipped_like(self._agent, self._agent.level)

    def play(self) -> None:
        games = self._games
        under = "" if games.rules == DEFAULT else f", under {games.rules}"
        self._out.print(f"Yatzy against {self._name}{under}.\n{HELP}")
        while not games.done[0]:
            position = games.position()
            move = (
                self._persons_move(position)
                if position.seat == self._seat
                else self._agents_move(position)
            )
            if move is None:
                self._out.print("You left the game.")
                return
            self.record.steps.append(Step(position.seat, position.dice, move))
            if self._has_seen_hint:
                self.record.advised[len(self.record.steps)] = None
                self._has_seen_hint = False
            gain = games.step([position.action(move)])[0]
            if move.score:
                who = "You score" if position.seat == self._seat else f"{self._name} scores"
                points, box = position.points(move.score), move.score.replace("_", " ")
                bonus = f", and a bonus of {gain - points:.0f}" if gain > points else ""
                self._out.print(f"{who} {points} in {box}{bonus}.", style="bold")
        self._show_cards(None)
        own, other = games.totals[0, [self._seat, 1 - self._seat]]
        verdict = {1: "You win", 0: "A draw", -1: "You lose"}[outcome(own - other)]
        self._out.print(f"{verdict}: {own} to {other}.\n", style="bold yellow")
        review = reviews.review(self.record, against=POINTS)  # no chance of winning is shown
        show_tables(result_tables.review_summary(review))

    def _agents_move(self, position: Position) -> Move:
        move = position.move(ask(self._agent, self._games, _ONLY, self._name)[0])
        keeps = "" if move.score else " and " + str(move).replace("keep", "keeps")
        self._out.print(Text.assemble(f"  {self._name} rolls ", _dice(position), keeps))
        return move

    def _persons_move(self, position: Position) -> Move | None:
        self._show_cards(position)
        while True:
            left = ("no rolls left: score a box", "1 roll left", "2 rolls left")[
                position.rolls_left
            ]
            self._out.print(
                Text.assemble(f"Round {len(position.card) + 1}  ", _dice(position), f"  {left}")
            )
            try:
                line = " ".join(input("> ").casefold().split())
            except EOFError:
                return None
            except UnicodeDecodeError:
                line = ""
            if line in ("q", "quit", "exit"):
                return None
            if line == "hint":
                self._has_seen_hint = True
                hint = hints.hint(position, None, self.record.against, [self._language])
                show_tables(tables.hint(hint, most=5))
            elif line == "card":
                self._show_cards(position)
            elif line in ("", "?", "h", "help"):
                self._out.print(HELP)
            else:
                try:
                    position.action(move := Move.parse(line))
                    return move
                except YatzyError as error:
                    self._out.print(str(error), style="red")

    def _show_cards(self, position: Position | None) -> None:
        cards = [self._games.card(0, seat) for seat in (self._seat, 1 - self._seat)]
        gains = position.gains() if position else {}
        grid = rich.table.Table("", box=rich.box.ROUNDED)
        for label in ("you", "would gain", self._name):
            grid.add_column(label, justify="right")
        for label, own, other in card_lines(cards):
            gain = gains.get(label)
            offer = Text("" if gain is None else f"+{gain}", "green" if gain else "dim")
            style = (
                "" if label in self._games.rules.boxes else "bold" if label == "total" else "cyan"
            )
            grid.add_row(label.replace("_", " "), own, offer, other, style=style)
        self._out.print(grid)
        if position and position.is_joker:
            where = "any open box" if position.joker_step == ANY_BOX else "only the boxes shown"
            self._out.print(f"Five alike is a joker now: {where} may take it.")


def _dice(position: Position) -> Text:
    return Text(" ").join(Text(f"[{die}]", "bold black on white") for die in position.dice)
