import gc
import os

from hypothesis import settings

# As in the server: BLAS threads spin on the core that the other worker needs, and a heap this large
# is slow to search.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or forty servers and commands compile our source
gc.set_threshold(10_000, 30, 100)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_sessionstart(session):
    """Before tests are shared out, compile once what each worker and server would compile anew."""
    if session.config.pluginmanager.has_plugin("dsession"):
        from marketscope_app.pages import every_warm_up

        for warm_up in every_warm_up():
            warm_up()


def pytest_collection_modifyitems(items):
    """Browser tests first: their waits overlap the other worker's sums, and none is left over."""
    items.sort(key=lambda item: item.path.parent.name != "browser")
