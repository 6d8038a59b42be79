from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_sessionstart(session):
    """Before tests are shared out, compile once what each worker and server would compile anew."""
    if session.config.pluginmanager.has_plugin("dsession"):
        from marketscope_app.pages import every_warm_up

        for warm_up in every_warm_up():
            warm_up()
