"""A bot of your own. Judge it with: yatzy evaluate examples/my_bot.py"""

from yatzy_env import Move, Position


class MyBot:
    def __init__(self, rules=None):  # it is given those of --rules
        self.rules = rules

    def choose(self, position):
        box, gain = max(position.gains().items(), key=lambda offer: offer[1])
        face = max(reversed(position.dice), key=position.dice.count)
        keep = [die for die in position.dice if die == face]
        rolls_on = position.rolls_left and gain < 25 and len(keep) < 5
        return Move(keep=keep) if rolls_on else Move(score=box)

    def act(self, rows):
        positions = [Position.from_row(row, self.rules) for row in rows]
        return [position.action(self.choose(position)) for position in positions]
