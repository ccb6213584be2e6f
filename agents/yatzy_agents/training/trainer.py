"""Builds or resumes one learner, and drives it to its last step with logs, evaluations and
checkpoints."""

import contextlib
import errno
import math
import threading
import time
from collections.abc import Iterator
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from yatzy_agents.bots.external import COMMAND, OutsideBot
from yatzy_agents.bots.user_code import blaming_users_code
from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.learner import Learner
from yatzy_agents.learners.opponents import opponents_of
from yatzy_agents.learners.settings import CONFIGS, LearnerConfig
from yatzy_agents.players.loading import is_users
from yatzy_agents.training import best_checkpoint, checkpoints, learner_checks, learning_curve
from yatzy_agents.training.init_weights import load_init
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.resuming import check_changes
from yatzy_agents.training.runs import Run
from yatzy_agents.training.sources import learns_with_users_code
from yatzy_agents.training.torch_setup import OwnGenerators, tuned_torch
from yatzy_agents.training.user_state import CURE, UserState
from yatzy_env.errors import YatzyError

_LOGS_PER_RUN = 500
_LEAST_GAMES = 100  # in a logged mean
_NOT_RESTORED = "may not be as it was, so the weights may differ from an unbroken run's"


class _LostState(YatzyError):
    """Names the variables of a user's code that a resume cannot put back."""


class Trainer(contextlib.ExitStack):
    """Making one builds and checks the learner, and writes nothing.

    Use it in a `with` block, which ends the opponents' processes, and puts the state of a user's
    code back as it was.
    """

    def __init__(self, config: LearnerConfig, checkpoint: dict[str, Any] | None = None) -> None:
        super().__init__()
        self.config, self._generators = config, OwnGenerators()
        self._curve: list[dict[str, Any]] = []
        self._start: dict[str, Any] | None = None  # as in `best_checkpoint`
        self._seconds = 0.0  # spent learning, over all resumes
        self._not_restored: list[str] = []  # what a resume warns of
        self._is_extended = False  # whether the run was finished, and has more steps now
        self.has_advanced = False  # whether an update of this trainer ran through
        learner_checks.check_device(config.device)
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            with self._working():
                self._build(is_new=checkpoint is None)
                if checkpoint:
                    self._load(checkpoint)
            on_failure.pop_all()

    @classmethod
    def of(cls, config: LearnerConfig, run: Run | None) -> "Trainer":
        """One that goes on from the run's last checkpoint, if there is one."""
        if not (run and run.last.exists()):
            return cls(config)
        checkpoint = checkpoints.load(run.last, "learner")
        checkpoint["path"] = run.last  # for an error
        check_changes(run, checkpoint["config"], config)
        try:
            unsaved = _unsaved_in(config, checkpoint)
            trainer = cls(config, checkpoint)
        except _LostState as lost:
            raise YatzyError(
                f"{run.folder} cannot be resumed: its checkpoint lacks {lost}. Train anew, with "
                f"--set init={run.folder} to start from its best policy, and {CURE}"
            ) from None
        trainer._not_restored += unsaved
        return trainer

    @contextlib.contextmanager
    def _working(self) -> Iterator[None]:
        """For all that may run a user's code or draw random numbers."""
        try:
            with self._generators, tuned_torch(self.config.threads), blaming_users_code():
                yield
        except (RuntimeError, MemoryError) as error:  # torch has no class for it on the CPU
            if isinstance(error, RuntimeError) and "memory" not in str(error).lower():
                raise
            raise YatzyError(
                "out of memory: lower layers, n_envs, batch_size or buffer_size"
            ) from None

    def _build(self, is_new: bool) -> None:
        config = self.config
        self.user_state = UserState(config)
        self.callback(blaming_users_code()(self.user_state.close))
        self.learner: Learner = learner_class(config.learner)(config)
        for agent in opponents_of(self.learner):
            if isinstance(agent, OutsideBot):
                self.callback(agent.close)
        learner_checks.check_parts(self.learner)
        self.user_state.watch(self.learner)
        if is_new and config.init:
            load_init(self.learner)

    def _load(self, checkpoint: dict[str, Any]) -> None:
        steps, saved = checkpoint["learner"]["steps"], checkpoint.get("user_state")
        self._curve, self._seconds = checkpoint["curve"], checkpoint["seconds"]
        self._start = checkpoint.get("start")
        self._is_extended = checkpoint["config"]["steps"] <= steps < self.config.steps
        with checkpoints.must_fit(checkpoint["path"]):
            self.learner.load_state_dict(checkpoint["learner"])
        with OwnGenerators():
            lost = self.user_state.load(saved) if saved else []
        if not 0 < steps < self.config.steps:
            return
        if refused := [name for name in lost if not self.user_state.is_left_to_learner(name)]:
            raise _LostState(", ".join(refused[:3]))
        self._not_restored += lost[:3]

    def fit(self, run: Run, listener: Listener) -> None:
        config, learner = self.config, self.learner
        for name in self._not_restored:
            listener.stage(run, f"warning: {name} {_NOT_RESTORED}")
        if self._is_extended:
            self._start = best_checkpoint.point_of(run)
        if learner.steps < config.steps:  # a finished one's state may not have been put back
            self._save(run)
        # What a killed run logged after its last checkpoint is dropped.
        with _board(run, learner.steps + 1 if learner.steps or self._curve else 0) as board:
            if config.init and not (learner.steps or self._curve):
                point = self._evaluate(run, board)
                self._start = best_checkpoint.point_of(run)
                self._save(run)
                listener.evaluated(run, point)
            while learner.steps < config.steps:
                before, is_first = learner.steps, not self.has_advanced
                figures = self._advance(run)
                for warning in self._unsaved_state() if is_first else ():
                    listener.stage(run, f"warning: {warning}")
                evaluated = self._passed(before, config.evaluations)
                if evaluated or self._passed(before, _LOGS_PER_RUN):
                    scores = learner.take_scores(1 if evaluated else _LEAST_GAMES)
                    self._log(board, figures | scores)
                if evaluated:
                    point = self._evaluate(run, board)
                if evaluated or time.monotonic() - self._saved_at >= config.checkpoint_seconds:
                    self._save(run)
                    board.flush()
                listener.stepped(run, learner.steps, config.steps)
                if evaluated:
                    listener.evaluated(run, point)
        run.update(curve=self._curve)

    def check_export(self) -> None:
        """Refuse now a user's network that could not become a robot."""
        if self.config.learner not in CONFIGS or getattr(self.config, "network", None):
            with self._working(), OwnGenerators():
                learner_checks.check_export(self.learner.policy)
                self.user_state.rewind()

    def try_update(self) -> list[str]:
        """For a trainer that is then dropped: raise what would fail at once, or give warnings."""
        with self._working(), contextlib.suppress(FloatingPointError):
            self.learner.advance()
        return self._unsaved_state()

    def _unsaved_state(self) -> list[str]:
        with self._working():
            changes = self.user_state.changes()
        names = [name for name, (_, now) in changes.items() if not now.is_restorable]
        names = [name for name in names if not self.user_state.is_left_to_learner(name)]
        return [f"a resume may be refused because of {names[0]}: {CURE}"] if names else []

    def _passed(self, before: int, marks: int) -> bool:
        """Whether the last update passed one of so many evenly spaced marks."""
        return before * marks // self.config.steps < self.learner.steps * marks // self.config.steps

    def _advance(self, run: Run) -> dict[str, float]:
        learner, start, before = self.learner, time.perf_counter(), self.learner.steps
        try:
            with self._working():
                figures = learner_checks.checked_figures(learner, learner.advance(), before)
            weights_finite = all(weight.isfinite().all() for weight in learner.network.parameters())
            if not (weights_finite and math.isfinite(figures.get("train/loss", 0))):
                raise FloatingPointError
        except FloatingPointError:
            self.has_advanced = True
            raise YatzyError(
                f"the loss turned NaN after step {before:,}; the last good checkpoint, of step "
                f"{self._saved_steps:,}, stays in {run.last}; lower the learning_rate"
            ) from None
        seconds = time.perf_counter() - start
        self._seconds, self.has_advanced = self._seconds + seconds, True
        return figures | {"time/steps_per_second": (learner.steps - before) / seconds}

    def _evaluate(self, run: Run, board: SummaryWriter) -> dict[str, Any]:
        point: dict[str, Any] = {"steps": self.learner.steps, "seconds": self._seconds}
        with self._working(), OwnGenerators():  # a copy, so that measuring changes no weight
            figures, by_deal = learning_curve.measure(self.learner.policy, self.config)
            point |= figures
            best_checkpoint.consider(run, self.learner, point, by_deal, self._curve, self._start)
        self._curve.append(point)
        run.update(curve=self._curve)
        self._log(board, {f"eval/{k}": v for k, v in point.items() if k not in ("ci95", "steps")})
        return point

    def _log(self, board: SummaryWriter, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            board.add_scalar(name, value, self.learner.steps)

    def _save(self, run: Run) -> None:
        with self._working():
            state, user_state = self.learner.state_dict(), self.user_state.saved()
        checkpoints.check_plain(state, "a learner's state_dict")
        checkpoints.save(
            run.last,
            learner=state,
            user_state=user_state,
            start=self._start,
            config=self.config.model_dump(),
            curve=self._curve,
            seconds=self._seconds,
        )
        self._saved_steps, self._saved_at = self.learner.steps, time.monotonic()


def _unsaved_in(config: LearnerConfig, checkpoint: dict[str, Any]) -> list[str]:
    """What may have state that a checkpoint lacks.

    An older one holds none of a user's code, so a trial update looks for that. A reward's refuses
    the resume, unless it may be a cache.
    """
    if not 0 < checkpoint["learner"]["steps"] < config.steps:
        return []
    is_old, changes = "user_state" not in checkpoint, {}
    if is_old and learns_with_users_code(config):
        with Trainer(config, checkpoint) as trial:
            trial.user_state.watch(trial.learner)
            trial.try_update()
            changes = trial.user_state.changes()
    for name, (first, _) in changes.items():
        if name.startswith("reward") and not (first is None or isinstance(first, dict)):
            raise _LostState(name)
    return list(changes)[:3] + [
        f"the opponent {source}"
        for source in dict.fromkeys(getattr(config, "opponents", ()))
        if source.startswith(COMMAND) or (is_old and is_users(source))
    ]


@contextlib.contextmanager
def _board(run: Run, purge_step: int) -> Iterator[SummaryWriter]:
    """Its thread would print a failure to write, which it also raises here at the next flush."""
    before = threading.excepthook
    threading.excepthook = lambda failure: issubclass(failure.exc_type, OSError) or before(failure)
    try:
        with SummaryWriter(run.tensorboard, purge_step=purge_step) as board:
            yield board
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise YatzyError(
            f"cannot write in {run.folder}: {error.strerror}; make room, and go on with --resume"
        ) from None
    finally:
        threading.excepthook = before
