import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.commands import ROOT, run


def test_help__imports_nothing_heavy():
    script = "import sys, yatzy_agents.cli; print(*sys.modules)"
    assert not {"numpy", "numba", "rich", "pydantic"} & set(
        run(sys.executable, "-c", script).split()
    )


@pytest.fixture(scope="module")
def unpacked_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    skipped = shutil.ignore_patterns(
        ".*", "runs", "build", "node_modules", "*.egg-info", "__pycache__"
    )
    shutil.copytree(ROOT, folder / "source", ignore=skipped)
    run(
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        folder,
        folder / "source",
    )
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return folder / "site"


def test_wheel__holds_every_file_of_the_packages(unpacked_wheel):
    homes = {
        "yatzy_env": "yatzy_env",
        "agents/yatzy_agents": "yatzy_agents",
        "configs": "yatzy_agents/configs",
    }
    for source, home in homes.items():
        for path in (ROOT / source).rglob("*.*"):
            assert (
                path.suffix == ".pyc"
                or (unpacked_wheel / home / path.relative_to(ROOT / source)).exists()
            )


def test_wheel__plays_without_the_extras(unpacked_wheel):
    script = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["torch", "fastapi", "ray"]))
        from yatzy_agents import cli
        from yatzy_agents.training.config_files import STOCK
        import yatzy_agents
        print(STOCK, [name for name in yatzy_agents.__all__ if not hasattr(yatzy_agents, name)])
        for command in ("play robot", "train ppo", "export ppo", "serve", "sweep sweep"):
            try:
                cli.main(command.split())
            except SystemExit as stop:
                print(stop.code)
    """
    variables = os.environ | {"PYTHONPATH": str(unpacked_wheel)}
    output = run(sys.executable, "-c", script, input="chance\nhint\n", env=variables)
    assert str(unpacked_wheel) in output
    assert "configs []" in output
    assert "robot scores" in output
    assert [
        output.count(f'pip install ".[{extra}]"') for extra in ("train", "serve", "cluster")
    ] == [2, 1, 1]
    assert not list(unpacked_wheel.rglob("*.nb[ic]"))


def test_wheel__writes_the_package_and_the_site_with_no_extra_and_no_npm(unpacked_wheel):
    script = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["torch", "fastapi", "starlette", "sqlalchemy"]))
        from yatzy_agents import cli
        print(cli.__file__)
        for command in ("export optimal --web web", "site --out public --robot value"):
            try:
                cli.main(command.split())
            except SystemExit as stop:
                assert not stop.code, stop.code
    """
    variables = os.environ | {"PYTHONPATH": str(unpacked_wheel), "PATH": ""}
    assert str(unpacked_wheel) in run(sys.executable, "-c", script, env=variables)
    assert {"index.js", "index.d.ts", "data.js"} <= {each.name for each in Path("web").iterdir()}
    assert len(list(Path("public").glob("static/*/web_robot/robot.js"))) == 1
