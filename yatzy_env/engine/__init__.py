"""The kernels, `Games`, and their buffers and threads."""

from yatzy_env.aliases import released_names

__getattr__ = released_names(__name__)
