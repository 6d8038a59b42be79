"""`marketscope reproduce`."""

import os
from pathlib import Path

import click

from marketscope import prices
from marketscope.errors import InputError
from marketscope_app.cli._options import field_options


@click.command(epilog="Example: marketscope reproduce --prices sp500.csv --out report.html")
@click.option(
    "--out",
    default="report.html",
    show_default=True,
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="The file to write.",
)
@click.option("--overwrite", is_flag=True, help="Replace that file if it exists.")
@click.option(
    "--prices",
    "file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Daily prices of the S&P 500 that cover 1971–2010. The options below say how to read it.",
)
@field_options(prices.ReadOptions)
def command(out: Path, overwrite: bool, file: Path | None, **reading: str) -> int:
    """Recompute the figures and claims of both papers into one HTML report.

    A claim that differs from our result is a finding, and leaves the exit status at 0.
    """
    from tqdm import tqdm

    from marketscope_app.report import Index, report_steps

    # Whatever can be refused is refused before the long wait.
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists; choose another --out, or add --overwrite")
    try:
        index = Index.read(file, prices.ReadOptions().edit(reading)) if file else None
    except prices.Ambiguous as error:
        raise InputError(error.advice(f"--{error.option.replace('_', '-')}")) from None
    out.parent.mkdir(parents=True, exist_ok=True)
    if not out.exists() and not os.access(out.parent, os.W_OK):
        raise InputError(f"can't write to the folder {out.parent}; choose another --out")

    click.echo("The first run on a computer also compiles the models.", err=True)
    with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}", mininterval=0.5) as bar:
        for done, report in report_steps(index):
            bar.set_description("Claims" if report.comparison.counts[None] else "Figures", False)
            bar.update(round(100 * done) - bar.n)
    html = report.html()
    with out.open("w" if overwrite else "x", encoding="utf-8", errors="replace") as written:
        written.write(html)
    click.echo(f"{report.comparison}\nWrote {out}.")
    for failure in report.failures:
        click.echo(f"Error: {failure}", err=True)
    return 1 if report.failures else 0
