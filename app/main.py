"""What `panel serve app` runs for each viewer."""

from marketscope_app.shell.dashboard import Dashboard

Dashboard().servable(title="Marketscope", location=False)
