"""A real JupyterLab on loopback, with settings and files of its own."""

import json
import secrets
import sys
from contextlib import contextmanager

import nbformat

from tests.browser.driver import PATIENCE, Visitor, serving

_RUN = "(command) => void window.jupyterapp.commands.execute(command)"


@contextmanager
def jupyter_lab(folder, log=None):
    """Gives a function from a notebook's name to its address."""
    token, homes = secrets.token_hex(16), ("CONFIG", "DATA", "RUNTIME")
    env = {f"JUPYTER_{each}_DIR": str(folder / ".jupyter") for each in homes}
    settings = folder / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.root_dir": folder,
        "IdentityProvider.token": token,
        "LabApp.expose_app_in_browser": True,
        "LabApp.extension_manager": "readonly",
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += [f"--{name}={value}" for name, value in options.items()]
    with serving("lab", log, env | {"IPYTHONDIR": str(folder / ".ipython")}, command) as (at, _):
        yield lambda name: f"{at}/tree/{name}?token={token}"


def write_notebook(path, *cells):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    book = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)], metadata=kernel)
    nbformat.write(book, path)


class Researcher(Visitor):
    """`sent` collects the messages that go to Jupyter."""

    def open(self, query=""):
        def listen(socket):
            socket.on("framesent", lambda message: self.sent.append(message))

        self.sent = []
        self.page.on("websocket", listen)
        self.page.goto(self.address)
        self.page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        self.page.set_default_timeout(PATIENCE / 6)
        return self

    def command(self, name):
        self.page.evaluate(_RUN, name)
