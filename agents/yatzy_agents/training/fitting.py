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

from yatzy_agents.bots.user_code import blaming_users_code
from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.training import checkpoints, learning_curve
from yatzy_agents.training.building import with_user_state, within_memory
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.resuming import check_changes
from yatzy_agents.training.runs import Run
from yatzy_agents.training.selection import Selection
from yatzy_agents.training.torch_setup import OwnGenerators
from yatzy_agents.training.trying import check_resumable
from yatzy_env.errors import YatzyError, shown

_LOGS_PER_RUN = 500
_LEAST_GAMES = 100  # in a logged mean


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, NotImplementedError, ImportError):
        raise YatzyError(f"torch cannot use the device {device!r} here: set device=cpu") from None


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


class Fitting:
    """Call `fit` once. It then puts the state of the user's code back as it was."""

    def __init__(self, run: Run, config: LearnerConfig) -> None:
        self.run, self.config = run, config
        self.curve: list[dict[str, Any]] = []
        self.seconds = 0.0  # spent learning, over all resumes
        self._generators, self._selection = OwnGenerators(), Selection(run)
        #: Whether it resumes from a checkpoint of a release that saved no state of a user's code.
        self._lacks_user_state = False
        with contextlib.ExitStack() as cleanup:
            with self._generators, within_memory():
                checkpoint = checkpoints.load(run.last, "learner") if run.last.exists() else None
                if checkpoint:
                    check_changes(run, checkpoint["config"], config)
                    check_resumable(run, config, checkpoint)
                self.learner, self._user_state = cleanup.enter_context(
                    with_user_state(config, is_new=checkpoint is None)
                )
                if checkpoint:
                    self._resume(checkpoint)
            self._save()
            self._cleanup = cleanup.pop_all()

    def _resume(self, checkpoint: dict[str, Any]) -> None:
        with checkpoints.must_fit(self.run.last), blaming_users_code():
            if "user_state" in checkpoint:
                self._user_state.load(checkpoint["user_state"])
        with checkpoints.must_fit(self.run.last):
            self.learner.load_state_dict(checkpoint["learner"])
        self.curve, self.seconds = checkpoint["curve"], checkpoint["seconds"]
        self._lacks_user_state = self.learner.steps > 0 and "user_state" not in checkpoint
        self._selection.start = checkpoint.get("start")
        was_finished = checkpoint["config"]["steps"] <= self.learner.steps
        if was_finished and self.config.steps > checkpoint["config"]["steps"]:
            self._selection.begin_from_best()

    def fit(self, listener: Listener) -> None:
        config, learner = self.config, self.learner
        # What a killed run logged after its last checkpoint is dropped.
        purge_step = learner.steps + 1 if learner.steps or self.curve else 0
        with self._cleanup, _board(self.run, purge_step) as board:
            if config.init and not (learner.steps or self.curve):
                point = self._evaluate(board)
                self._selection.begin_from_best()
                self._save()
                listener.evaluated(self.run, point)
            while learner.steps < config.steps:
                before = learner.steps
                figures = self._advance()
                if self._lacks_user_state:
                    self._tell_of_lost_state(listener)
                evaluated = self._passed(before, config.evaluations)
                if evaluated or self._passed(before, _LOGS_PER_RUN):
                    self._log(
                        board, figures | learner.take_scores(1 if evaluated else _LEAST_GAMES)
                    )
                if evaluated:
                    point = self._evaluate(board)
                if evaluated or time.monotonic() - self._saved_at >= config.checkpoint_seconds:
                    self._save()
                    board.flush()
                listener.stepped(self.run, learner.steps, config.steps)
                if evaluated:
                    listener.evaluated(self.run, point)
        self.run.update(curve=self.curve)

    def _tell_of_lost_state(self, listener: Listener) -> None:
        """A cache and a counter that is yet to matter look alike, so this is not refused."""
        self._lacks_user_state = False
        if changed := self._user_state.changed():
            listener.stage(
                self.run,
                f"warning: an earlier release wrote this checkpoint, without {changed[0]} of your "
                "code, which therefore begins anew",
            )

    def _passed(self, before: int, marks: int) -> bool:
        """Whether the last advance passed one of so many evenly spaced marks."""
        return before * marks // self.config.steps < self.learner.steps * marks // self.config.steps

    def _advance(self) -> dict[str, float]:
        learner, start, before = self.learner, time.perf_counter(), self.learner.steps
        try:
            with self._generators, blaming_users_code(), within_memory():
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

    def _evaluate(self, board: SummaryWriter) -> dict[str, Any]:
        point: dict[str, Any] = {"steps": self.learner.steps, "seconds": self.seconds}
        with self._generators, OwnGenerators():  # a copy, so that measuring changes no weight
            figures, by_deal = learning_curve.measure(self.learner.policy, self.config)
            point |= figures
            self._selection.consider(self.learner, point, by_deal, self.curve)
        self.curve.append(point)
        self.run.update(curve=self.curve)
        self._log(board, {f"eval/{k}": v for k, v in point.items() if k not in ("ci95", "steps")})
        return point

    def _log(self, board: SummaryWriter, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            board.add_scalar(name, value, self.learner.steps)

    def _save(self) -> None:
        with self._generators, blaming_users_code():
            state, user_state = self.learner.state_dict(), self._user_state.saved()
        checkpoints.check_plain(state, "a learner's state_dict")
        checkpoints.save(
            self.run.last,
            learner=state,
            user_state=user_state,
            start=self._selection.start,
            config=self.config.model_dump(),
            curve=self.curve,
            seconds=self.seconds,
        )
        self._saved_steps, self._saved_at = self.learner.steps, time.monotonic()
