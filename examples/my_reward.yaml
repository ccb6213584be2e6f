extends: ppo
reward: my_reward.py:toward_the_bonus  # beside this file
steps: 3_000_000
final_games: 10_000
