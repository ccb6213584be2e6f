"""Peak memory, in fresh processes."""

from benchmarks.measure import compare, peak_megabytes

BATCH = """
import gymnasium, numpy
env = gymnasium.make_vec("yatzy_env:{name}", {n})
outputs = env.reset(seed=0)
for box in range(13):
    outputs = env.step(outputs[-1]["action_mask"][:, 31:].argmax(1) + 31)
"""
EVALUATION = "import yatzy_agents; yatzy_agents.evaluate('heuristic', {games})"


def main() -> None:
    for name in ("Yatzy-v0", "YatzyDuel-v0"):
        _, base, *peaks = (
            peak_megabytes(BATCH.format(name=name, n=n)) for n in (1, 1, 10**5, 10**6)
        )
        each = [(peak - base) * 1e6 / n for peak, n in zip(peaks, (10**5, 10**6), strict=True)]
        print(f"{name}: {each[0]:,.0f} bytes a game at 100,000, {each[1]:,.0f} at a million")
    compare(
        "evaluating 100,000 games, to 10,000",
        lambda: peak_megabytes(EVALUATION.format(games=100_000)),
        lambda: peak_megabytes(EVALUATION.format(games=10_000)),
        "MB",
        "at most 1.2",
        repeats=2,
    )
