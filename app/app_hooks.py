"""What `panel serve app` runs once, as it starts."""

from marketscope_app.live.room import room


def on_server_loaded(server_context: object) -> None:
    room()
