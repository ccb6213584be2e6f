"""Makes a config's learner, ready for its first step."""

import contextlib
from collections.abc import Iterator

from yatzy_agents.bots.user_code import blaming_users_code
from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.learner import Learner
from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.training import checking, starting
from yatzy_agents.training.user_state.saving import UserState
from yatzy_env.errors import YatzyError


@contextlib.contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:  # torch has no class for it on the CPU
        if isinstance(error, RuntimeError) and "memory" not in str(error).lower():
            raise
        raise YatzyError("out of memory: lower layers, n_envs, batch_size or buffer_size") from None


def begun(config: LearnerConfig, is_new: bool = True) -> Learner:
    """The config's learner, ready for its first step. It seeds the global generators."""
    with blaming_users_code(), within_memory():
        learner = learner_class(config.learner)(config)
        checking.check_parts(learner)
        if config.init and is_new:
            starting.start(learner)
    return learner


@contextlib.contextmanager
def with_user_state(config: LearnerConfig, is_new: bool) -> Iterator[tuple[Learner, UserState]]:
    """As `begun`, with the state of the user's code, which is put back afterwards."""
    with blaming_users_code(), within_memory():
        state = UserState(config)
    try:
        learner = begun(config, is_new)
        with blaming_users_code(), within_memory():
            state.watch(learner)
        yield learner, state
    finally:
        with blaming_users_code():
            state.undo()
