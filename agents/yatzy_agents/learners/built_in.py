"""The learners by name. A user's own needs no entry here: a config names its file."""

#: Each is imported only when it is used, since stable-baselines3 takes time and memory.
LEARNERS = {
    "ppo": "yatzy_agents.learners.ppo:PPOLearner",
    "sb3-ppo": "yatzy_agents.learners.sb3_ppo:MaskablePPOLearner",
    "dqn": "yatzy_agents.learners.dqn:DQNLearner",
    "value": "yatzy_agents.learners.value:ValueLearner",
    "win": "yatzy_agents.learners.win:WinLearner",
    "selfplay": "yatzy_agents.learners.selfplay:SelfPlayLearner",
}
