"""The numbers that the winning robot goes by, in its graph and in Python."""

POINTS_TIE = 5e-4
#: The rarest win in the last round, 1 in 7776, still outweighs a whole box.
POINTS_PER_WIN = 1e6
WIN_TIE = 2e-6
#: The network's estimates this close to 0 or 1 count as decided, so that points decide instead.
DECIDED = 5e-4
LOGISTIC_SLOPE = 1.7  # makes a logistic curve close to the normal one
SKEW_STEP, CHANCE_STEP = 1 / 32, 1 / 255
