import os

import pytest

from tests.browser.driver import Visitor, browsing, chromium_path, serving


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with browsing() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with log.open("w") as file, serving(log=file) as (address, _):
        yield address
    assert "Traceback" not in log.read_text()


@pytest.fixture
def visitor(browser, server):
    """A fresh tab, which must end with no console error and no outside request."""
    visitor = Visitor(browser, server)
    yield visitor
    visitor.close()
