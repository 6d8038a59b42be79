"""What `panel serve app` runs for each viewer."""

from marketscope_app.shell.dashboard import dashboard

dashboard().servable(title="Marketscope", location=False)
