"""The graphs read rows and look ahead as the kernels do."""

import numpy as np
import pytest
import torch

from tests.support.plain_rules import EVERY
from tests.support.samples import sample_rows
from yatzy_agents.exact.solver import Solution, solution
from yatzy_agents.graphs.observation import Observation, RawObservation
from yatzy_agents.graphs.reading import Reader
from yatzy_agents.graphs.solved import OptimalPolicy
from yatzy_agents.graphs.value import ValuePolicy
from yatzy_env import Games, Rules, action_masks, observations


@pytest.mark.parametrize("seats", [1, 2])
@pytest.mark.parametrize("name", EVERY)
def test_observation__equals_the_kernels(name, seats):
    rules = Rules.named(EVERY[name])
    games = Games.from_rows(sample_rows(seats, games=10, rules=rules), rules=rules)
    reading = Reader(rules)(torch.tensor(games.rows()))
    assert (Observation(seats, rules)(reading).numpy() == games.observations()).all()
    assert (reading.mask.numpy() == games.masks()).all()
    for shown in (1, 2):
        expected = observations(games.rows(), shown, rules, "raw")
        assert (RawObservation(shown, rules)(reading).numpy() == expected).all()


@pytest.mark.parametrize(
    "name", ["forced-joker", "free-joker", "scandinavian", "short", "no-upper", "one-box"]
)
def test_look_ahead__equals_the_solvers_on_the_same_values(name):
    torch.manual_seed(0)
    rules = Rules.named(EVERY[name])
    rows, learned = sample_rows(2, games=10, rules=rules), ValuePolicy([8], rules)
    masks = action_masks(rows, rules)
    for policy, guide in (
        (OptimalPolicy(rules), solution(rules)),
        (learned, Solution(learned.table(), rules)),
    ):
        preferences = policy(torch.tensor(rows)).detach().numpy()
        np.testing.assert_allclose(preferences[masks], guide.action_values(rows)[masks], atol=2e-3)
