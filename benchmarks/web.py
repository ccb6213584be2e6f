"""The JavaScript robot: its size, a move beside onnxruntime-web's, and its strengths."""

import os
import random
import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.measure import ROOT, compare
from tests.support.commands import BROWSER_FLAGS
from tests.support.samples import sample_rows
from tests.support.web import in_node, static_host
from yatzy_agents.exporting.web_package import write_package
from yatzy_agents.practice.static_site import write_site
from yatzy_env import Position

GAMES, STRENGTHS = 5000, list(range(120, 251, 10))
_LOAD = """async () => {
    const { loadRobot } = await import("/value/index.js");
    await import("/value/data.js");
    const start = performance.now();
    window.tables = await loadRobot();
    return performance.now() - start;
}"""
_TIME = """async ([positions, isOurs]) => {
    const start = performance.now();
    for (const each of positions) {
        await (isOurs ? tables.move(each, { strength: 190 }) : robot(each, 190));
    }
    return (performance.now() - start) / positions.length;
}"""


def time_moves(folder: Path) -> None:
    """The positions are shuffled, so no move can use the look-ahead of the one before."""
    positions = [Position.from_row(row).to_dict() for row in sample_rows(1, games=40)]
    random.Random(0).shuffle(positions)
    (folder / "repository").symlink_to(ROOT)
    chromium = shutil.which(os.environ.get("YATZY_CHROMIUM", "chromium"))
    with static_host(folder) as host, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS).new_page()
        page.goto(f"{host.url}/repository/examples/browser/")
        page.wait_for_selector("#play:enabled")
        print(f"unpacking value's tables takes {page.evaluate(_LOAD):.0f} ms")
        compare(
            "a move of value from tables, to one of value.onnx in onnxruntime-web",
            lambda: page.evaluate(_TIME, [positions, True]),
            lambda: page.evaluate(_TIME, [positions, False]),
            "ms",
            "at most 1",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("robot", "value", "selfplay"):
            for kind, made in (
                ("package", write_package(name, folder / name)),
                ("site", write_site(folder / f"site-{name}", name)),
            ):
                plain, gzipped = made["bytes"] / 1000, made["gzipped_bytes"] / 1000
                print(f"the {kind} of {name}: {plain:.0f} KB, or {gzipped:.0f} KB gzipped")
        time_moves(folder)
        asked = {"strengths": STRENGTHS, "games": GAMES, "seed": 20261230}
        for strength, totals in zip(
            STRENGTHS, in_node("adjustedTotals", folder / "robot", asked), strict=True
        ):
            margin = 1.96 * np.std(totals, ddof=1) / GAMES**0.5
            print(f"robot@{strength} averages {np.mean(totals):.2f} ± {margin:.2f}")
