"""A released path of `yatzy_env.files`. As a file, it lets the package import no engine."""

from yatzy_agents.aliases import released_names

__getattr__ = released_names(__name__)
