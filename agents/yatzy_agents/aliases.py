"""Where this package's released modules and names have gone. `yatzy_env.aliases` serves them."""

from yatzy_env import aliases

MOVED: aliases.Table = {
    "evaluation.cluster": ("cluster.workers",),
    "evaluation.intervals": ("stats.intervals",),
    "evaluation.plots": ("reports.plots",),
    "evaluation.ratings": ("evaluation.tournaments", "stats.ratings"),
    "evaluation.ray_session": ("cluster.session",),
    "evaluation.reports": ("reports.pages",),
    "evaluation.sequential": ("stats.sequential",),
    "evaluation.spreadsheets": ("reports.spreadsheets",),
    "evaluation.tables": ("reports.tables",),
    "exact.lookahead": ("exact.turn",),
    "exact.states": ("default_sizes",),
    "files": (".files",),
    "graphs.win": ("graphs.curves",),
    "players.loading": ("players.user_code",),
    "training.calibration": ("players.levels",),
    "training.config": ("learners.settings",),
    "training.dqn": ("learners.dqn",),
    "training.learner": ("learners.learner",),
    "training.learners": ("learners.built_in",),
    "training.ppo": ("learners.ppo",),
    "training.rewards": ("learners.on_sb3",),
    "training.search": ("cluster.search",),
    "training.sweeps": ("cluster.sweeps",),
    "training.trials": ("cluster.trials", "training.journal"),
    "training.tuning": ("training.torch_setup",),
    "training.turns": ("learners.turns",),
    "training.value": ("learners.value",),
    "training.win": ("learners.win",),
}
aliases.add("yatzy_agents", MOVED)
released_names = aliases.released_names
