"""The PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from yatzy_env.engine.playing import GOES_ON
from yatzy_env.envs.episodes import Episodes
from yatzy_env.envs.single import as_action
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules
from yatzy_env.text import rendering

_SEATS = (np.array([0]), np.array([1]))


class YatzyAEC(AECEnv):
    """Both seats, as `player_0` and `player_1`. A player moves up to three times in a row.

    - Observation: a dict with `observation`, as in `YatzyDuel-v0`, and `action_mask`, as int8. The
      mask of the player who waits is all zero.
    - Reward: +1, 0 or -1 at the end. An illegal action loses.
    - End: when both cards are full. A truncation that the caller sets ends it for both players.
    """

    metadata = rendering.METADATA | {"name": "yatzy_v0", "is_parallelizable": False}

    def __init__(self, render_mode: str | None = None, **kwargs: Any) -> None:
        super().__init__()
        self.render_mode = rendering.checked_mode(render_mode)
        self.episodes = Episodes(1, 2, **kwargs)
        self.possible_agents = ["player_0", "player_1"]
        self.action_spaces = {agent: self.episodes.action_space() for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self.episodes.observation_space(),
                action_mask=spaces.Box(0, 1, (self.rules.n_actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    @property
    def rules(self) -> Rules:
        return self.episodes.games.rules

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.episodes.reset(seed, options)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._pass_the_move()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        seat = self.possible_agents.index(agent)
        observations, masks = self.episodes.view(_SEATS[seat])
        if self.episodes.mover() not in (seat, None):
            masks.fill(0)
        return {"observation": observations[0], "action_mask": masks[0]}

    def step(self, action: Any) -> None:
        if not getattr(self, "agents", None):
            raise YatzyError("no game is under way: call reset() before step()")
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            for agent in self.agents:  # nobody plays on alone
                self.truncations[agent] |= not self.terminations[agent]
            self._was_dead_step(action)
            return
        fate, _ = self.episodes.play_one(as_action(action))
        if any(self.truncations.values()):
            self.truncations = dict.fromkeys(self.agents, True)
        if fate != GOES_ON:
            for seat, agent in enumerate(self.possible_agents):
                result = self.episodes.summary(seat)
                self.rewards[agent], self.terminations[agent] = float(result["outcome"]), True
                self.infos[agent] = {key: result[key] for key in ("total", "illegal_action")}
            self._accumulate_rewards()
        self._pass_the_move()

    def render(self) -> Any:
        return rendering.render(self.episodes.games, 0, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _pass_the_move(self) -> None:
        mover = self.episodes.mover()
        self.agent_selection = self.possible_agents[
            self.episodes.games.seat[0] if mover is None else mover
        ]
        if self.render_mode == "human":
            self.render()
