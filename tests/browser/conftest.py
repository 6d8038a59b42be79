import os
import re

import pytest

from marketscope_app.lessons.reader import FOLDER_VARIABLE
from tests.browser.driver import Visitor, browsing, chromium_path, serving

# Bokeh trips over its own assertion if a tab closes while its last message waits to be handled.
CLOSED_MID_MESSAGE = re.compile(
    r"Traceback.*\n(?:  (?!.*marketscope).*\n)+"
    r" +assert self._session is not None\n(?:[ ^]+\n)?AssertionError"
)


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    # A test's pages are too short-lived to repay their optimised compiling.
    with browsing("--js-flags=--no-turbofan --no-maglev --single-threaded-gc") as browser:
        yield browser


@pytest.fixture(scope="session")
def lesson_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lessons")


@pytest.fixture
def own_lessons(lesson_folder):
    """The folder from which the server takes a lecturer's lessons."""
    yield lesson_folder
    for file in lesson_folder.iterdir():
        file.unlink()


@pytest.fixture(scope="session")
def server(browser, lesson_folder, tmp_path_factory):
    log, env = tmp_path_factory.mktemp("server") / "log", {FOLDER_VARIABLE: str(lesson_folder)}
    with log.open("w") as file, serving(log=file, env=env) as (address, _):
        yield address
    assert "Traceback" not in CLOSED_MID_MESSAGE.sub("", log.read_text())


@pytest.fixture
def visitor(browser, server):
    """A fresh tab, which must end with no console error and no outside request."""
    visitor = Visitor(browser, server)
    yield visitor
    visitor.close()
