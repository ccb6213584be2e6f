"""A bot of your own. Judge it with: yatzy evaluate examples/my_bot.py:MyBot"""

from yatzy_env import Move, Position


class MyBot:
    def choose(self, position):
        gains = position.gains()
        box = max(gains, key=gains.get)
        face = max(reversed(position.dice), key=position.dice.count)
        if position.rolls_left == 0 or gains[box] >= 25 or position.dice.count(face) == 5:
            return Move(score=box)
        return Move(keep=[die for die in position.dice if die == face])

    def act(self, rows):
        positions = map(Position.from_row, rows)
        return [position.action(self.choose(position)) for position in positions]
