learner: my_learner.py:QLearner  # beside this file
noise: 0.05
