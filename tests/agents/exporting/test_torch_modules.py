import numpy as np
import pytest
import torch
from torch import nn

from tests.support.plain_rules import HOUSES
from tests.support.samples import sample_rows
from yatzy_agents import export, from_torch, load
from yatzy_agents.exporting.onnx_file import weights_in
from yatzy_env import YatzyError, action_masks, observations

RULES = HOUSES["short"]
ROWS = np.vstack([sample_rows(1, rules=RULES), sample_rows(2, rules=RULES)])


def module_and_moves(observation, seats):
    """Its two norms hold equal weights, and one layer has no bias."""
    seen = ROWS if observation == "position" else observations(ROWS, seats, RULES)
    torch.manual_seed(0)
    module = nn.Sequential(
        *(nn.Linear(seen.shape[1], 32), nn.LayerNorm(32), nn.Dropout()),
        *(nn.Linear(32, 32, bias=False), nn.LayerNorm(32), nn.Linear(32, 36)),
    )
    scores = module.eval()(torch.tensor(seen).float()).detach().numpy()
    return module.train(), np.where(action_masks(ROWS, RULES), scores, -np.inf).argmax(1).tolist()


@pytest.mark.parametrize(
    ("observation", "seats"), [("features", 1), ("features", 2), ("position", 1)]
)
def test_from_torch__plays_the_modules_best_legal_action(observation, seats):
    module, expected = module_and_moves(observation, seats)
    agent = from_torch(module, observation, RULES)
    assert (module.training, agent.plays_to_win) == (True, seats == 2)
    assert agent.act(ROWS).tolist() == expected


def test_exported_module__plays_the_same_and_holds_its_weights_by_name():
    module, expected = module_and_moves("features", 2)
    export(agent := from_torch(module, rules=RULES), "mine.onnx", games=20)
    robot, weights = load("mine.onnx"), agent.state_dict()
    assert robot.act(ROWS).tolist() == expected
    torch.testing.assert_close(weights_in(robot.data, weights), dict(weights), rtol=0, atol=0)
    (levels,) = robot.run(ROWS, "levels")
    assert (levels == levels[:, 4:]).all()  # it is weaker than every level, so all are its champion


@pytest.mark.parametrize(
    ("module", "words"),
    [
        (nn.Linear(72, 45), r"one score an action, \[3, 44\].*gives \[3, 45\]"),
        (nn.Linear(34, 44), 'fails on observation="features"'),
        (print, "needs a torch.nn.Module"),
    ],
)
def test_from_torch__names_what_does_not_fit(module, words):
    with pytest.raises(YatzyError, match=words):
        from_torch(module)
