import gc
import logging
import os
import shutil

import pytest

from tests.support.commands import BROWSER_FLAGS
from tests.support.postgres import Postgres
from tests.support.server import Server

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side
os.environ.setdefault("RAY_worker_niceness", "0")  # or else they starve its workers
# Whichever test compiles first would otherwise find that among its own warnings.
logging.getLogger("yatzy_env").addFilter(lambda record: "at first use" not in record.getMessage())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"chromium", "node", "postgres"} & set(item.fixturenames):
            item.add_marker("full")


def pytest_collection_finish():
    gc.freeze()  # or else every full collection would walk through all of torch again
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Linux shares the cores out by session. Within that of the tests, a job's low priority would
    let the other tests starve a hint until the page gives up."""
    flags = "--rate-limit", 0, "--origin", "https://site.example"
    with Server(tmp_path_factory.mktemp("data"), *flags, own_session=True) as running:
        yield running


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(scope="session")
def chromium():
    names = [os.environ.get("YATZY_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        pytest.fail(
            "no browser: run `sudo apt-get install chromium`, or set YATZY_CHROMIUM to one", False
        )
    return found


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        yield launched
        launched.close()
