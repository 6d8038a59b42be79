"""`marketscope compile`."""

import click


@click.command(epilog="Example: marketscope compile")
def command() -> None:
    """Compile every kernel now, so that no first use has to wait for it."""
    from tqdm import tqdm

    from marketscope_app.pages import every_warm_up

    for warm_up in tqdm(every_warm_up(), "Compiling", disable=None):
        warm_up()
