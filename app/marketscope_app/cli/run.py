"""`marketscope run`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from marketscope.errors import InputError, unknown_name
from marketscope_app.cli._options import format_option, out_option
from marketscope_app.export import Provenance, card_file
from marketscope_app.export.folder import replace_files
from marketscope_app.scenario import Scenario

if TYPE_CHECKING:
    from marketscope_app.session.content import View


@click.command(epilog="Example: marketscope run scenario.toml --set markets.T=0.2 --out results")
@click.argument("source", metavar="SCENARIO")
@out_option(default="results")
@click.option(
    "--set",
    "changes",
    multiple=True,
    metavar="PATH=VALUE",
    help="Change a parameter, or the page. May be repeated.",
)
@click.option(
    "--steps",
    type=click.IntRange(0, 10**9),
    help="The rounds or days that a live page runs.  [default: enough to settle]",
)
@format_option("formats", multiple=True, default=["png"], help="Of the pictures. May be repeated.")
@click.option(
    "--gif",
    "animated",
    multiple=True,
    metavar="CARD",
    help="Also write this live card, such as class1, as a GIF of the whole run. May be repeated.",
)
@click.option("--scans", is_flag=True, help="Also compute the cards that wait for a click.")
@click.option(
    "--overwrite", is_flag=True, help="Replace the files of an earlier run in the folder."
)
def command(
    source: str,
    out: Path,
    changes: Sequence[str],
    steps: int | None,
    formats: Sequence[str],
    animated: Sequence[str],
    scans: bool,
    overwrite: bool,
) -> int:
    """Write the data and figures that the dashboard shows for a scenario file or a link."""
    from marketscope_app.lessons.trail import step_start
    from marketscope_app.pages import run_page
    from marketscope_app.plots.cards import Note, Plot

    scenario = Scenario.load(source, step_start).edit(dict(map(_split, changes)))
    if not overwrite and out.is_dir() and any(out.iterdir()):
        raise InputError(f"{out} is not empty; choose another --out, or add --overwrite")
    page = run_page(scenario, steps, scans)
    view = page.draw(scenario)
    origin = Provenance(scenario, view.clock, page.script(scenario))
    files = {"scenario.toml": scenario.toml().encode(), "script.py": f"{origin.script}\n".encode()}
    for card in view.cards:
        if isinstance(card, Note):
            files[f"{card.key}.txt"] = f"{card.title}\n\n{card.text}\n".encode()
        elif not card.job or card.job.done:
            for suffix in ["csv", *(formats if isinstance(card, Plot) else [])]:
                files[f"{card.key}.{suffix}"] = card_file(card, suffix, origin)
    if animated:
        files |= _animations(scenario, steps, animated, view, origin)
    others = replace_files(out, files)
    click.echo(f"{view.headline}\nWrote {len(files)} files to {out}.")
    if others:
        click.echo(f"Not from this run, and left as they were: {', '.join(others)}.", err=True)
    failures = [f"{c.title}: {c.job.error}" for c in view.cards if c.job and c.job.error]
    if view.failure and not any(each.endswith(view.failure) for each in failures):
        failures.append(view.failure)
    for failure in failures:
        click.echo(f"Error: {failure}", err=True)
    return 1 if failures else 0


def _animations(
    scenario: Scenario, steps: int | None, keys: Sequence[str], view: "View", origin: Provenance
) -> dict[str, bytes]:
    from marketscope_app.export.animation import FRAMES, Shot, animation
    from marketscope_app.pages import filmed
    from marketscope_app.plots.cards import Plot

    plots = [card.key for card in view.cards if isinstance(card, Plot)]
    for key in set(keys).difference(plots):
        raise InputError(f"--gif: {unknown_name('plot', key, plots)}")
    views, files = filmed(scenario, FRAMES, steps), {}
    for key in keys:
        shots = [Shot(each.card(key), each.clock) for each in views]
        files[f"{key}.gif"] = animation(shots, origin.lines())
    return files


def _split(change: str) -> tuple[str, str]:
    path, equals, value = change.partition("=")
    if not equals:
        raise InputError(f"--set takes PATH=VALUE, such as markets.T=0.2, not {change!r}")
    return path.strip(), value
