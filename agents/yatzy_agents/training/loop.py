"""Builds or resumes one learner, and drives it to its last step with logs, evaluations and
checkpoints."""

import contextlib
import copy
import errno
import math
import threading
import time
from collections.abc import Iterator
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from yatzy_agents import sigterm
from yatzy_agents.bots.external import close_bots
from yatzy_agents.bots.user_code import running
from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.learner import Learner, seed_generators
from yatzy_agents.learners.opponents import pool_of
from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.training import best_checkpoint, checkpoints, learner_checks, learning_curve
from yatzy_agents.training.config import validated
from yatzy_agents.training.config_files import as_change
from yatzy_agents.training.init_weights import load_init
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.migrations import (
    loaded_with_new_critic,
    restore_variables,
    without_named_files,
)
from yatzy_agents.training.resuming import check_changes
from yatzy_agents.training.runs import Run
from yatzy_agents.training.torch_setup import OwnGenerators, tuned_torch
from yatzy_agents.training.user_state import UserState
from yatzy_env.errors import YatzyError, argument

_LOGS_PER_RUN = 500
_LEAST_GAMES = 100  # in a logged mean
_CURE = (
    "save it in state_dict() and restore it in load_state_dict(), or if it is only a cache, put it "
    "behind functools.cache"
)
_NEW_CRITIC = (
    "this run began before ppo played whole turns: it keeps its policy and its curve, but its "
    "critic, optimizer and games begin anew"
)
_EVENTS = "events.out.tfevents."


class TrainingLoop(contextlib.ExitStack):
    """Making one builds and checks the learner, from the run's last checkpoint if there is one.
    That writes nothing. Use it in a `with` block, which ends the opponents' processes."""

    def __init__(self, config: Any, run: Run | None = None, is_trial: bool = False) -> None:
        super().__init__()
        learner_checks.check_device(config.device)
        self.config: LearnerConfig = config
        self._generators = OwnGenerators(config.device)
        self._curve: list[dict[str, Any]] = []
        self._start: dict[str, Any] | None = None  # as in `best_checkpoint`
        self._seconds = 0.0  # spent learning, over all resumes
        self._notes: list[str] = []  # for the listener
        self._is_saved = False  # whether the checkpoint says how it now begins
        self._untouched: Any = None  # a copy of its settings and objects, to try a resume with
        self._tried: set[str] = set()  # the parts and state that a resume is known to restore
        self.has_advanced = False  # whether an update ran through
        checkpoint = checkpoints.load(run.last, "learner") if run and run.last.exists() else {}
        if run and checkpoint:
            check_changes(run, checkpoint["config"], config)
        with contextlib.suppress(Exception):  # an object may hold what cannot be copied
            self._untouched = copy.deepcopy(config.with_objects())
        with contextlib.ExitStack() as on_failure, self._working():
            on_failure.push(self)
            seed_generators(config.seed)  # for what a file draws as it is imported
            self.user_state = UserState(config.users_code)
            self.callback(running(())(self.user_state.put_back))
            self.learner: Learner = learner_class(config.learner)(config)
            self.callback(close_bots, [agent for _, agent in pool_of(self.learner)])
            learner_checks.check_parts(self.learner)
            self.user_state.watch(self.learner)
            if run and checkpoint:
                self._load(run, checkpoint, is_trial)
            elif config.init:
                load_init(self.learner)
            on_failure.pop_all()
        self._saved_steps, self._saved_at = self.learner.steps, time.monotonic()

    @contextlib.contextmanager
    def _working(self) -> Iterator[None]:
        """For all that may run a user's code or draw random numbers."""
        code = [each for each in self.config.users_code.values() if each.what != "opponent"]
        try:
            with self._generators, tuned_torch(self.config.threads), running(code):
                yield
        except (RuntimeError, MemoryError) as error:  # torch has no class for it on the CPU
            if isinstance(error, RuntimeError) and "memory" not in str(error).lower():
                raise
            raise YatzyError(
                "out of memory: lower layers, n_envs, batch_size or buffer_size"
            ) from None

    def _load(self, run: Run, checkpoint: dict[str, Any], is_trial: bool) -> None:
        stored, state = checkpoint["learner"], self.user_state
        steps = stored["steps"]
        self._curve, self._seconds = checkpoint["curve"], checkpoint["seconds"]
        is_extended = checkpoint["config"]["steps"] <= steps < self.config.steps
        self._start = best_checkpoint.point_of(run) if is_extended else checkpoint.get("start")
        self._is_saved = not is_extended
        with checkpoints.must_fit(run.last):
            if checkpoint["version"] < 4 and loaded_with_new_critic(self.learner, stored):
                self._notes.append(_NEW_CRITIC)
            else:
                self.learner.load_state_dict(stored)
        if not (0 < steps < self.config.steps and (state.code or state.parts)):
            return
        with OwnGenerators(self.config.device):
            if "user_state" in checkpoint:
                state.unsaved = state.load(checkpoint["user_state"], checkpoint["code"])
                self._tried = {*state.parts, *checkpoint["user_state"]["changed"]}
            else:
                state.note_edits(without_named_files(run.read().get("code", {}), state.code), {})
            if variables := checkpoint.get("variables"):
                state.unsaved = restore_variables(variables, state)
            elif checkpoint["version"] < 3 and not is_trial:  # it holds no state, so look for any
                with self._trial(run) as trial:
                    trial.try_update()
                    with trial._working():
                        found = trial.user_state.saved()["unsaved"]
                state.unsaved = [name for name in found if "reward" in name]
                self._notes.append("warning: this older checkpoint holds no state of your code")
        self._notes += [
            f"its {key} was edited, and the steps to come use the edit" for key in state.edited
        ]
        if state.unsaved and not is_trial:
            raise YatzyError(
                f"{run.folder} cannot be resumed without {state.unsaved[0]}: {_CURE}. Then train "
                f"anew, with {as_change('init', str(run.folder))} to start from its best policy"
            )

    def _trial(self, run: Run) -> "TrainingLoop":
        """A resume, with the files read anew and with copies of the objects as they were given."""
        settings = copy.deepcopy(self._untouched) or self.config.with_objects()
        return TrainingLoop(validated(settings), run, is_trial=True)

    def fit(self, run: Run, listener: Listener) -> None:
        config, learner = self.config, self.learner
        if not self._is_saved:
            self._save(run)
        # What a killed run logged after its last checkpoint is dropped.
        with _board(run, learner.steps + 1 if learner.steps or self._curve else 0) as board:
            if config.init and not (learner.steps or self._curve):
                self._log(board, figures := self._evaluate(run))
                self._start = best_checkpoint.point_of(run)
                self._save(run)
                listener.logged(run, 0, figures)
                listener.evaluated(run, self._curve[-1])
            try:
                while learner.steps < config.steps:
                    with sigterm.deferred():
                        self._update(run, board, listener)
            except sigterm.Terminated:
                self._save(run)
                raise
        run.update(curve=self._curve)

    def _update(self, run: Run, board: SummaryWriter, listener: Listener) -> None:
        """With any log, evaluation and checkpoint that is due."""
        config, before = self.config, self.learner.steps
        figures = self._advance(run)
        evaluated = self._passed(before, config.evaluations)
        if logged := evaluated or self._passed(before, _LOGS_PER_RUN):
            figures |= self.learner.take_scores(1 if evaluated else _LEAST_GAMES)
            figures |= self._evaluate(run) if evaluated else {}
            self._log(board, figures)
        if evaluated or time.monotonic() - self._saved_at >= config.checkpoint_seconds:
            self._save(run)
            board.flush()
        while self._notes:
            listener.stage(run, self._notes.pop(0))
        listener.stepped(run, self.learner.steps, config.steps)
        if logged:
            listener.logged(run, self.learner.steps, figures)
        if evaluated:
            listener.evaluated(run, self._curve[-1])

    def check_export(self) -> None:
        """Refuse now a user's network that could not become a robot."""
        if self.config.users_code.keys() & {"learner", "network"}:
            with self._working(), OwnGenerators(self.config.device):
                learner_checks.check_export(self.learner.policy)

    def try_update(self) -> None:
        """For a loop that is then dropped: raise what a user's code would raise at once."""
        with self._working(), contextlib.suppress(FloatingPointError):
            if self.config.users_code:
                self.learner.advance()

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

    def _evaluate(self, run: Run) -> dict[str, float]:
        """Adds a point to the curve, and returns its figures for the log."""
        point: dict[str, Any] = {"steps": self.learner.steps, "seconds": self._seconds}
        with self._working(), OwnGenerators(self.config.device):  # so measuring changes no weight
            figures, by_deal = learning_curve.measure(self.learner.policy, self.config)
            point |= figures
            self._curve.append(point)
            best_checkpoint.consider(run, self.learner, self._curve, by_deal, self._start)
        return {f"eval/{k}": v for k, v in point.items() if k not in ("ci95", "steps")}

    def _log(self, board: SummaryWriter, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            board.add_scalar(name, value, self.learner.steps)

    def _save(self, run: Run) -> None:
        """If it holds any new kind of state, it tries whether a resume would be refused."""
        state, was_whole = self.user_state, not self.user_state.unsaved
        with self._working():
            entries = {"learner": self.learner.state_dict(), "user_state": (own := state.saved())}
        entries |= {"config": self.config.model_dump(), "code": state.hashes()}
        others = {"start": self._start, "curve": self._curve, "seconds": self._seconds}
        run.check_held()
        checkpoints.save(run.last, **entries, **others)
        run.update(code=entries["code"], curve=self._curve)
        untried = {*state.parts, *own["changed"]} - self._tried
        if untried and self.has_advanced and self._untouched and not state.unsaved:
            self._tried |= untried
            try:
                with self._trial(run) as trial:
                    state.unsaved = own["unsaved"] = trial.user_state.unsaved
            except YatzyError as error:
                self._notes.append(f"warning: a resume will be refused: {error}")
            if state.unsaved:  # so that no edit can hide it
                checkpoints.save(run.last, **entries, **others)
        if was_whole and state.unsaved:
            told = f"a resume will be refused, for want of {state.unsaved[0]}"
            self._notes.append(f"warning: {told}: {_CURE}")
        self._saved_steps, self._saved_at = self.learner.steps, time.monotonic()


@contextlib.contextmanager
def _board(run: Run, purge_step: int) -> Iterator[SummaryWriter]:
    """Its thread would print a failure to write, which it also raises here at the next flush."""
    before = threading.excepthook
    threading.excepthook = lambda failure: issubclass(failure.exc_type, OSError) or before(failure)
    try:
        # TensorBoard reads files in the order of their names, which begin with the time. Those of
        # this same second, or of a host whose clock is ahead, must come before the new one.
        now = f"{_EVENTS}{int(time.time()):010}"
        late = sorted(path for path in run.tensorboard.glob(f"{_EVENTS}*") if path.name > now)
        for place, path in enumerate(late):
            path.replace(path.with_name(f"{now}-{place:04}"))
        with SummaryWriter(run.tensorboard, purge_step=purge_step) as board:
            yield board
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise YatzyError(
            f"cannot write in {run.folder}: {error.strerror}; "
            f"make room, and go on with {argument('resume', True)}"
        ) from None
    finally:
        threading.excepthook = before
