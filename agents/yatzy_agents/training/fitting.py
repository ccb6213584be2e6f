"""Drives one learner to its last step, with logs, evaluations and checkpoints."""

import contextlib
import errno
import math
import threading
import time
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import duel
from yatzy_agents.evaluation.scores import evaluate
from yatzy_agents.graphs.win import WinPolicy
from yatzy_agents.learners.built_in import LEARNERS
from yatzy_agents.learners.learner import Learner
from yatzy_agents.learners.settings import AnyLearner
from yatzy_agents.training import checkpoints
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.resuming import check_changes
from yatzy_agents.training.runs import Run
from yatzy_agents.training.torch_setup import OwnGenerators
from yatzy_env.errors import YatzyError

_LOGS_PER_RUN = 500


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, NotImplementedError, ImportError):
        raise YatzyError(f"torch cannot use the device {device!r} here: set device=cpu") from None


@contextlib.contextmanager
def _within_memory() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:  # torch has no class for it on the CPU
        if isinstance(error, RuntimeError) and "memory" not in str(error).lower():
            raise
        raise YatzyError("out of memory: lower layers, n_envs, batch_size or buffer_size") from None


@contextlib.contextmanager
def _board(run: Run, purge_step: int) -> Iterator[SummaryWriter]:
    """Its thread would print a failure to write, which it also raises here at the next flush."""
    before = threading.excepthook
    threading.excepthook = lambda failure: issubclass(failure.exc_type, OSError) or before(failure)
    try:
        with SummaryWriter(run.folder / "tensorboard", purge_step=purge_step) as board:
            yield board
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise YatzyError(
            f"cannot write in {run.folder}: {error.strerror}; make room, and go on with --resume"
        ) from None
    finally:
        threading.excepthook = before


def _measure(learner: Learner) -> dict[str, Any]:
    """A point of the learning curve. Its `score` is the luck-adjusted figure that it aims at."""
    config, policy = learner.config, learner.policy
    if policy.plays_to_win:
        opponent = getattr(config, "opponent", "optimal")
        estimator = policy if isinstance(policy, WinPolicy) else None
        met = duel(
            policy,
            opponent,
            config.eval_games,
            config.seed,
            first_game=deals.SELECTION,
            estimator=estimator,
        )
        mean, figures = (
            met.adjusted,
            {"win_share": met.adjusted.mean, "mean": met.to_dict()["mean_totals"][0]},
        )
    else:
        result = evaluate(policy, config.eval_games, config.seed, first_game=deals.SELECTION)
        names = ("mean", "adjusted_mean", "upper_bonus_rate", "yatzy_rate", "yatzy_bonus_rate")
        data = result.to_dict()
        mean, figures = result.adjusted, {name: data[name] for name in names}
    return {"score": mean.mean, "ci95": list(mean.ci95), **figures}


class Fitting:
    def __init__(self, run: Run, config: AnyLearner) -> None:
        self.run, self.config = run, config
        self.curve: list[dict[str, Any]] = []
        self.seconds = 0.0  # spent learning, over all resumes
        self._generators = OwnGenerators()
        with self._generators, _within_memory():
            self.learner = LEARNERS[config.learner](config)
            if run.last.exists():
                self._resume(checkpoints.load(run.last, "learner"))
        self._save()

    def _resume(self, checkpoint: dict[str, Any]) -> None:
        check_changes(self.run, checkpoint["config"], self.config)
        with checkpoints.must_fit(self.run.last):
            self.learner.load_state_dict(checkpoint["learner"])
        self.curve, self.seconds = checkpoint["curve"], checkpoint["seconds"]

    def fit(self, listener: Listener) -> None:
        config, learner = self.config, self.learner
        # What a killed run logged after its last checkpoint is dropped.
        with _board(self.run, purge_step=learner.steps + 1) as board:
            while learner.steps < config.steps:
                before = learner.steps
                figures = self._advance()
                if self._passed(before, _LOGS_PER_RUN):
                    self._log(board, figures | learner.take_scores())
                evaluated = self._passed(before, config.evaluations)
                if evaluated:
                    point = self._evaluate()
                    self._log(
                        board,
                        {f"eval/{k}": v for k, v in point.items() if k not in ("ci95", "steps")},
                    )
                if evaluated or time.monotonic() - self._saved_at >= config.checkpoint_seconds:
                    self._save()
                    board.flush()
                listener.stepped(self.run, learner.steps, config.steps)
                if evaluated:
                    listener.evaluated(self.run, point)
        self.run.update(curve=self.curve)

    def _passed(self, before: int, marks: int) -> bool:
        """Whether the last advance passed one of so many evenly spaced marks."""
        return before * marks // self.config.steps < self.learner.steps * marks // self.config.steps

    def _advance(self) -> dict[str, float]:
        learner, start, before = self.learner, time.perf_counter(), self.learner.steps
        try:
            with self._generators, _within_memory():
                figures = learner.advance()
            weights_finite = all(weight.isfinite().all() for weight in learner.network.parameters())
            if not (weights_finite and math.isfinite(figures["train/loss"])):
                raise FloatingPointError
        except FloatingPointError:
            raise YatzyError(
                f"the loss turned NaN after step {before:,}; the last good checkpoint, of step "
                f"{self._saved_steps:,}, stays in {self.run.last}; lower the learning_rate"
            ) from None
        seconds = time.perf_counter() - start
        self.seconds += seconds
        return figures | {"time/steps_per_second": (learner.steps - before) / seconds}

    def _evaluate(self) -> dict[str, Any]:
        """Noise must not pick the best: the newest policy is it, unless it is clearly worse."""
        with self._generators:
            point = {"steps": self.learner.steps, "seconds": self.seconds, **_measure(self.learner)}
        if all(point["ci95"][1] >= earlier["ci95"][0] for earlier in self.curve):
            checkpoints.save(self.run.best, policy=self.learner.policy.state_dict(), **point)
        self.curve.append(point)
        self.run.update(curve=self.curve)
        return point

    def _log(self, board: SummaryWriter, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            board.add_scalar(name, value, self.learner.steps)

    def _save(self) -> None:
        with self._generators:
            state = self.learner.state_dict()
        checkpoints.save(
            self.run.last,
            learner=state,
            config=self.config.model_dump(),
            curve=self.curve,
            seconds=self.seconds,
        )
        self._saved_steps, self._saved_at = self.learner.steps, time.monotonic()
