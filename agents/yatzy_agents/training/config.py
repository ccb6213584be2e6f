"""The configs that `train` takes: one learner's settings, or a tournament of several."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SerializeAsAny

from yatzy_agents.learners.settings import (
    Common,
    DQNConfig,
    Games,
    LearnerConfig,
    PPOConfig,
    SelfPlayConfig,
    ValueConfig,
    WinConfig,
)


def _entrant(settings: Any) -> Any:
    if not isinstance(settings, dict):
        return settings
    return CONFIGS.get(settings.get("learner", "ppo"), LearnerConfig).model_validate(settings)


Entrant = Annotated[SerializeAsAny[LearnerConfig], BeforeValidator(_entrant)]


class TournamentConfig(Common):
    """Trains several learners, lets them play each other, and exports the winner."""

    learner: Literal["tournament"] = "tournament"
    games: Games = 1000  # between every two entrants
    entrants: Annotated[
        dict[Annotated[str, Field(pattern=r"^[\w-]{1,40}$")], Entrant],
        Field(min_length=2, max_length=16),
    ]


Config = LearnerConfig | TournamentConfig
#: Known here, so that reading such a config needs no torch. Any learner says its own as `Config`.
CONFIGS: dict[str, type[Config]] = {
    "ppo": PPOConfig,
    "dqn": DQNConfig,
    "value": ValueConfig,
    "win": WinConfig,
    "selfplay": SelfPlayConfig,
    "tournament": TournamentConfig,
}
