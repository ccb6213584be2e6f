"""The configs that `train` takes: one learner's settings, or a tournament of several."""

from typing import Annotated, Literal

from pydantic import Field

from yatzy_agents.aliases import released_names
from yatzy_agents.learners.settings import (
    AnyLearner,
    Common,
    DQNConfig,
    Games,
    PPOConfig,
    ValueConfig,
    WinConfig,
)

__getattr__ = released_names(__name__)


class TournamentConfig(Common):
    """Trains several learners, lets them play each other, and exports the winner."""

    learner: Literal["tournament"] = "tournament"
    games: Games = 1000  # between every two entrants
    entrants: Annotated[
        dict[Annotated[str, Field(pattern=r"^[\w-]{1,40}$")], AnyLearner],
        Field(min_length=2, max_length=16),
    ]


Config = AnyLearner | TournamentConfig
CONFIGS: dict[str, type[Config]] = {
    "ppo": PPOConfig,
    "dqn": DQNConfig,
    "value": ValueConfig,
    "win": WinConfig,
    "tournament": TournamentConfig,
}
