import os

from hypothesis import settings

from marketscope_app.compute.compiler import Compiler
from marketscope_app.compute.interpreter import tune_interpreter

tune_interpreter()
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or forty servers and commands compile our source

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_sessionstart(session):
    """Before tests are shared out, compile once what each worker and server would compile anew."""
    if session.config.pluginmanager.has_plugin("dsession"):
        list(Compiler().run_all())


def pytest_collection_modifyitems(items):
    """Browser tests first: their waits overlap the other worker's sums, and none is left over."""
    items.sort(key=lambda item: item.path.parent.name != "browser")
