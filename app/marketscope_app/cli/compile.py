"""`marketscope compile`."""

import click


@click.command(epilog="Example: marketscope compile")
def command() -> int:
    """Compile every kernel now, so that no first use has to wait for it."""
    from tqdm import tqdm

    from marketscope_app.compute.compiler import Compiler
    from marketscope_app.compute.warm_ups import WARM_UPS

    compiler = Compiler()
    list(tqdm(compiler.run_all(), "Compiling", len(WARM_UPS), disable=None))
    return 1 if compiler.failed else 0
