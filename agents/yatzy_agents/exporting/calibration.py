"""Measures one policy on each rung, so that its robot can play at any strength."""

import math

import numpy as np
import torch

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.scores import evaluate
from yatzy_agents.exact.solver import solution
from yatzy_agents.graphs.ladder import OnRung
from yatzy_agents.graphs.policy import Policy
from yatzy_agents.players.strengths import RUNGS, Ladder, digest_of_habits, lowest_strength
from yatzy_env import Games

LEAST_GAMES = 500  # for each rung; its mean then has a standard error of about a point
_LEAST_STEP = 2.0  # points between two rungs
_SAMPLED_GAMES = 32


def measure_ladder(policy: Policy, games: int = LEAST_GAMES) -> Ladder:
    """It goes down from the policy's best play. A rung that plays no worse than the one above is
    left out, since a habit may be better than a weak policy's own move."""
    unit, lowest = _unit(policy), lowest_strength(policy.rules)
    found: list[tuple[float, float, list[float]]] = []
    for width, odds in reversed(RUNGS):
        agent = OnRung(policy, width * unit, odds)
        mean = evaluate(agent, max(games, LEAST_GAMES), first_game=deals.SELECTION).adjusted.mean
        if not found or mean < found[0][0] - _LEAST_STEP:
            found.insert(0, (round(mean, 2), width * unit, list(odds)))
        if mean < lowest:
            break
    means, widths, all_odds = map(list, zip(*found, strict=True))
    lowest = min(max(lowest, math.ceil(means[0])), math.floor(means[-1]))
    return Ladder(means, widths, all_odds, lowest, digest_of_habits(policy.rules))


@torch.no_grad()
def _unit(policy: Policy) -> float:
    """About how much of the policy's preferences one point is, among the moves that tempt it."""
    agent, seen = OnRung(policy, *RUNGS[-1]), []
    games = Games(_SAMPLED_GAMES, rules=policy.rules)
    while len(live := np.flatnonzero(~games.done)):
        seen.append(games.rows(live))
        games.step(agent.act(seen[-1]), which=live)
    reading = policy.reader(torch.tensor(rows := np.vstack(seen)))
    tempted, _, loss = (
        part.numpy() for part in agent.rungs.choices(reading, policy.judge_solo(reading))
    )
    values = solution(policy.rules).action_values(rows)
    costs = values.max(1, keepdims=True) - values
    counted = tempted.any(1) & (costs > 1) & (loss > 0)
    return float(np.median(loss[counted] / costs[counted])) if counted.any() else 1.0
