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

from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.learner import Learner
from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.players.user_code import blaming_users_code
from yatzy_agents.training import checking, checkpoints, curves, starting
from yatzy_agents.training.config import CONFIGS
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.resuming import check_changes
from yatzy_agents.training.runs import Run
from yatzy_agents.training.torch_setup import OwnGenerators, tuned_torch
from yatzy_env.errors import YatzyError, shown

_LOGS_PER_RUN = 500
_LEAST_GAMES = 100  # in a logged mean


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


def begun(config: LearnerConfig, is_new: bool = True) -> Learner:
    """The config's learner, ready for its first step. It seeds the global generators."""
    with blaming_users_code(), _within_memory():
        learner = learner_class(config.learner)(config)
        checking.check_parts(learner)
        if config.init and is_new:
            starting.start(learner)
    return learner


def try_out(config: LearnerConfig) -> list[str]:
    """Refuse now what would fail later. Returns what else its user should know."""
    is_users = config.learner not in CONFIGS
    with OwnGenerators(), tuned_torch(config.threads):
        learner, twin = begun(config), begun(config, is_new=False) if is_users else None
        with blaming_users_code(), _within_memory(), contextlib.suppress(FloatingPointError):
            if is_users or getattr(config, "network", None):
                checking.check_export(learner.policy)
            if twin and not checking.resumes_exactly(learner, twin):
                return [
                    "a resume would not give the same weights: put all that changes as it learns, "
                    "such as a replay buffer, in arrays() or state_dict()"
                ]
            if not twin and getattr(config, "reward", None):
                learner.advance()
    return []


class Fitting:
    def __init__(self, run: Run, config: LearnerConfig) -> None:
        self.run, self.config = run, config
        self.curve: list[dict[str, Any]] = []
        self.seconds = 0.0  # spent learning, over all resumes
        self._generators = OwnGenerators()
        with self._generators, _within_memory():
            self.learner = begun(config, is_new=not run.last.exists())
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
                evaluated = self._passed(before, config.evaluations)
                if evaluated or self._passed(before, _LOGS_PER_RUN):
                    self._log(
                        board, figures | learner.take_scores(1 if evaluated else _LEAST_GAMES)
                    )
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
            with self._generators, blaming_users_code(), _within_memory():
                figures = self._checked(learner.advance(), before)
            weights_finite = all(weight.isfinite().all() for weight in learner.network.parameters())
            if not (weights_finite and math.isfinite(figures.get("train/loss", 0))):
                raise FloatingPointError
        except FloatingPointError:
            raise YatzyError(
                f"the loss turned NaN after step {before:,}; the last good checkpoint, of step "
                f"{self._saved_steps:,}, stays in {self.run.last}; lower the learning_rate"
            ) from None
        seconds = time.perf_counter() - start
        self.seconds += seconds
        return figures | {"time/steps_per_second": (learner.steps - before) / seconds}

    def _checked(self, figures: Any, before: int) -> dict[str, float]:
        advance = f"advance() of the learner {self.config.learner}"
        if self.learner.steps <= before:
            raise YatzyError(f"{advance} must add to self.steps, or the run would never end")
        try:
            return {name: float(torch.as_tensor(each).detach()) for name, each in figures.items()}
        except (AttributeError, TypeError, ValueError, RuntimeError):
            raise YatzyError(
                f'{advance} must return figures like {{"train/loss": 0.5}}, not {shown(figures)}'
            ) from None

    def _evaluate(self) -> dict[str, Any]:
        """Noise must not pick the best: the newest policy is it, unless it is clearly worse."""
        point: dict[str, Any] = {"steps": self.learner.steps, "seconds": self.seconds}
        with self._generators, OwnGenerators():  # a copy, so that measuring changes no weight
            point |= curves.measure(self.learner)
        if all(point["ci95"][1] >= earlier["ci95"][0] for earlier in self.curve):
            checkpoints.save(self.run.best, policy=self.learner.policy.state_dict(), **point)
        self.curve.append(point)
        self.run.update(curve=self.curve)
        return point

    def _log(self, board: SummaryWriter, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            board.add_scalar(name, value, self.learner.steps)

    def _save(self) -> None:
        with self._generators, blaming_users_code():
            state = self.learner.state_dict()
        checkpoints.check_plain(state, "a learner's state_dict")
        checkpoints.save(
            self.run.last,
            learner=state,
            config=self.config.model_dump(),
            curve=self.curve,
            seconds=self.seconds,
        )
        self._saved_steps, self._saved_at = self.learner.steps, time.monotonic()
