"""What a learner that plays move by move gets from its config: games, opponents and rewards."""

import inspect
from typing import Any

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.bots import user_code
from yatzy_agents.bots.finding import made
from yatzy_agents.bots.seeds import seed_for_bots
from yatzy_agents.graphs.moves import MovePolicy
from yatzy_agents.learners.late_starts import reopened
from yatzy_agents.learners.learner import Learner
from yatzy_agents.learners.opponents import PoolEpisodes, labels, load_opponent, pool_of
from yatzy_agents.learners.optimizers import make_optimizer
from yatzy_agents.learners.settings import SELF, EpisodeConfig, RewardsConfig
from yatzy_env import Rules
from yatzy_env.engine.advancing import AT_ONCE
from yatzy_env.engine.stepper import Endings
from yatzy_env.envs.episodes import Episodes
from yatzy_env.errors import YatzyError, shown


def move_policy(config: RewardsConfig, unit: str = "logits") -> MovePolicy:
    """The config's `network` or `layers`, with the head that scores moves."""
    network = user_code.find(config.network, "network") if config.network else None
    duel = config.opponent is not None
    return MovePolicy(config.layers, duel, unit, config.rules, network, config.inputs)


class _Itself:
    """The learner's policy as it is now."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner

    def act(self, rows: np.ndarray) -> np.ndarray:
        return self._learner.policy.act(rows)


def _found_reward(config: EpisodeConfig, rules: Rules) -> Any:
    reward = user_code.find(name := config.reward or "", "reward")
    try:
        reward = (
            made(reward, seed_for_bots(config.seed), rules) if inspect.isclass(reward) else reward
        )
        inspect.signature(reward).bind(*range(5))
    except TypeError as error:
        raise YatzyError(
            f"the reward {name} must be a function of (rows, actions, next_rows, rewards, done), "
            f"or a class that makes one: {error}"
        ) from error
    return reward


class EpisodeLearner(Learner):
    """A training method whose games, opponents and rewards come from its config.

    A subclass implements `make_policy`, and an `advance` that calls `rows` and `play`.
    """

    Config: Any = EpisodeConfig
    saved_parts: tuple[str, ...] = ("episodes", "_is_whole", "_reward")

    def __init__(self, config: EpisodeConfig) -> None:
        super().__init__(config)
        self._reward: Any = config.reward and _found_reward(config, self.rules)
        self.episodes: Any = self._make_episodes(config)
        self.games = self.episodes.games
        self._is_whole = np.ones(len(self.games), bool)  # only such games count in the logs
        self.build()
        if isinstance(getattr(self, "policy", None), torch.nn.Module):
            self.policy.train()  # from_torch gives one that is set to play
        self.episodes.reset(config.seed, None)

    def build(self) -> None:
        """Set `policy`, `network` and `optimizer`. Override it to add a critic or a target."""
        self.network = self.policy = self.make_policy(self.config).to(self.config.device)
        self.optimizer = make_optimizer(self.config, self.network.parameters())

    def rows(self) -> Tensor:
        """int64 [n_envs, width]: the positions in which the learner is to move."""
        return torch.tensor(self.episodes.observe(), device=self.config.device)

    def play(self, actions: Any) -> tuple[Tensor, Tensor]:
        """Make a move in every game, and count the steps. Returns the rewards, and which games
        ended. The next game has then begun in those."""
        _, rewards, done = self.step(torch.as_tensor(actions).cpu().numpy())
        device = self.config.device
        return torch.tensor(rewards, device=device), torch.tensor(done, device=device)

    def learn_from(self, loss: Tensor) -> dict[str, float]:
        """One step of the optimizer, at the scheduled learning rate. Returns the figures to log."""
        rate = self.scheduled_rate()
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return {"train/loss": loss.item(), "train/learning_rate": rate}

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `play`, in NumPy. Returns the next rows too, first."""
        config, episodes = self.config, self.episodes
        before = episodes.observe() if config.reward else None
        drawn = episodes.drawn.copy() if pool_of(self) else None
        rows, _, rewards, endings = episodes.advance(actions, AT_ONCE)
        done = endings.terminated
        self.steps += len(done)
        if len(whole := np.flatnonzero(done & self._is_whole)):
            self.count_finished({key: each[whole] for key, each in endings.results.items()})
            if drawn is not None:
                for place, outcome in zip(drawn[whole], rewards[whole], strict=True):
                    self.count(f"win_share/{episodes.pool[place][0]}", (outcome + 1) / 2)
        if before is not None:
            rewards = self._users_rewards(before, actions, rows, rewards, endings)
        self._is_whole |= done
        if config.late_starts and len(ended := np.flatnonzero(done)):
            late = ended[np.random.random(len(ended)) < config.late_starts]
            cards = reopened(episodes.last_cards(late)["points"], self.games.start_card)
            rows = self._begin_from(cards, late)
        scale = 1 if config.opponent else config.reward_scale
        return rows, rewards.astype(np.float32) * scale, done

    def _begin_from(self, cards: np.ndarray, slots: np.ndarray) -> np.ndarray:
        if len(slots):
            self.episodes.begin_from(cards, slots)
            self._is_whole[slots] = False
        return self.episodes.observe()

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = super().arrays()
        if self.config.late_starts:
            arrays["is_whole"] = self._is_whole
        if pool_of(self):
            arrays["seats"] = self.episodes.seat()
        if len(self.config.opponents) > 1:
            arrays["opponents"] = self.episodes.drawn
        return arrays

    def _make_episodes(self, config: EpisodeConfig) -> Episodes:
        settings: dict[str, Any] = {"observation": "position", "on_illegal": "raise"}
        settings |= {"rules": self.rules, "start_card": config.start_card}
        n = -(-config.n_envs // config.games_per_turn)
        if config.games_per_turn > 1 or not (sources := config.opponents):
            return Episodes(n, 1 + bool(config.opponent), threads=config.threads, **settings)
        agents = [
            _Itself(self) if source == SELF else load_opponent(source, config.seed, self.rules)
            for source in sources
        ]
        pool = list(zip(labels(sources), agents, strict=True))
        return PoolEpisodes(n, pool, **settings)

    def _users_rewards(
        self, rows: np.ndarray, actions: Any, after: np.ndarray, rewards: Any, endings: Endings
    ) -> np.ndarray:
        after, done = after.copy(), endings.terminated
        if done.any():
            after[done] = np.stack(self.episodes.last_observations(endings)[done])
        arguments = (rows, np.array(actions), after, rewards, done.copy())
        answer = np.asarray(self._reward(*arguments))
        fits = answer.shape == done.shape and answer.dtype.kind in "biuf"
        if not (fits and np.isfinite(answer).all()):
            given = f"{answer.dtype} {list(answer.shape)}" if answer.ndim else shown(answer.item())
            raise YatzyError(
                f"the reward {self.config.reward} must return finite numbers of shape "
                f"[{len(done)}], one a game, not {'NaN or infinity' if fits else given}"
            )
        return answer
