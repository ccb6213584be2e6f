"""The shipped files' size, and their time for one position."""

from benchmarks.measure import compare, seconds
from yatzy_agents.players.loading import SHIPPED
from yatzy_agents.players.robots import Robot
from yatzy_env import Games

ROWS = Games(1000, seats=2).rows()


def microseconds(robot: Robot) -> float:
    return 1e6 * seconds(lambda: [robot.run(row[None], "action") for row in ROWS]) / len(ROWS)


def main() -> None:
    ppo = Robot(SHIPPED / "ppo.onnx")
    for path in sorted(SHIPPED.glob("*.onnx")):
        robot, label = (
            Robot(path),
            f"{path.name} ({path.stat().st_size / 1e6:.2f} MB), one position, to ppo",
        )
        compare(
            label,
            lambda own=robot: microseconds(own),
            lambda: microseconds(ppo),
            "us",
            "at most 20",
        )
