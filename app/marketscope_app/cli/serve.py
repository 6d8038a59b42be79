"""`marketscope serve`."""

from collections.abc import Sequence

import click


@click.command(epilog="Example, for a room: marketscope serve --address 0.0.0.0")
@click.option("--port", default=5006, type=click.IntRange(1, 65535), show_default=True)
@click.option("--address", default="127.0.0.1", show_default=True, help="Where to listen.")
@click.option(
    "--origin",
    "origins",
    multiple=True,
    metavar="HOST[:PORT]",
    envvar="MARKETSCOPE_ORIGIN",
    help="A name under which viewers open it, besides localhost and IP addresses. May be repeated.",
)
@click.option("--prefix", default="", metavar="PATH", help="Serve below this path, for a proxy.")
@click.option("--show", is_flag=True, help="Open the dashboard in a browser.")
def command(port: int, address: str, origins: Sequence[str], prefix: str, show: bool) -> None:
    """Serve the dashboard, by default to this computer only."""
    import panel as pn

    from marketscope_app.shell.dashboard import dashboard
    from marketscope_app.shell.server import prepare

    prepare()
    hosts = [origin.split("://")[-1].rstrip("/") for origin in origins]
    hosts = [host if ":" in host else f"{host}:{port}" for host in hosts] + hosts
    pn.serve(
        {"app": dashboard},
        port=port,
        address=address,
        websocket_origin=hosts,
        prefix=prefix,
        title="Marketscope",
        show=show,
        location=False,
        liveness="health",
    )
