"""What `panel serve app` runs once, before it makes its server."""

from marketscope_app.shell.server import prepare

prepare()
