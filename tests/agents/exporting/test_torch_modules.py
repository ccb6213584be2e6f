import numpy as np
import pytest
import torch
from torch import nn

from tests.support.plain_rules import HOUSES, NINE_BOXES
from tests.support.samples import sample_rows
from yatzy_agents import export, from_torch, load
from yatzy_agents.exporting.onnx_file import weights_in
from yatzy_env import YatzyError, action_masks, observations

RULES = HOUSES["short"]
ROWS = np.vstack([sample_rows(1, rules=RULES), sample_rows(2, rules=RULES)])


def module_and_moves(observation, seats):
    """Its two norms hold equal weights, and one layer has no bias."""
    seen = ROWS if observation == "position" else observations(ROWS, seats, RULES, observation)
    torch.manual_seed(0)
    module = nn.Sequential(
        *(nn.Linear(seen.shape[1], 32), nn.LayerNorm(32), nn.Dropout()),
        *(nn.Linear(32, 32, bias=False), nn.LayerNorm(32), nn.Linear(32, 36)),
    )
    scores = module.eval()(torch.tensor(seen).float()).detach().numpy()
    return module.train(), np.where(action_masks(ROWS, RULES), scores, -np.inf).argmax(1).tolist()


@pytest.mark.parametrize(
    ("observation", "seats"),
    [("features", 1), ("features", 2), ("raw", 1), ("raw", 2), ("position", 1)],
)
def test_from_torch__plays_the_modules_best_legal_action(observation, seats):
    module, expected = module_and_moves(observation, seats)
    agent = from_torch(module, observation, RULES)
    assert (module.training, agent.plays_to_win) == (True, seats == 2)
    assert agent.act(ROWS).tolist() == expected


@pytest.mark.parametrize("observation", ["features", "raw"])
def test_exported_module__plays_the_same_and_holds_its_weights_by_name(observation):
    module, expected = module_and_moves(observation, 2)
    export(agent := from_torch(module, observation, RULES), "mine.onnx", games=20)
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
        (nn.Linear(85, 44), r'observation="raw" \(85, 102\)'),
        (print, "needs a torch.nn.Module"),
    ],
)
def test_from_torch__names_what_does_not_fit(module, words):
    with pytest.raises(YatzyError, match=words):
        from_torch(module)


def test_from_torch__needs_the_observation_named_where_two_are_equally_wide():
    module = nn.Linear(81, 40)
    with pytest.raises(YatzyError, match=r'81 columns.*observation="features".*observation="raw"'):
        from_torch(module, rules=NINE_BOXES)
    assert from_torch(module, "features", NINE_BOXES).plays_to_win
    assert from_torch(module, rules=NINE_BOXES, seats=2).plays_to_win
    assert not from_torch(module, "raw", NINE_BOXES).plays_to_win
