"""`marketscope sweep`."""

import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import click

from marketscope.errors import InputError
from marketscope.threads import CORES
from marketscope_app.cli._options import format_option, out_option

EXAMPLE = """\b
Example: marketscope sweep simulation --vary T=0.18:0.3:13 --vary theta_2=0.35,0.5 \\
             --set traders=5000 --replicates 5 --out onset"""


def _list_studies(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    from marketscope.experiments.sweeps import STUDIES
    from marketscope.experiments.sweeps.names import known_names

    for name, study in STUDIES.items():
        click.echo(f"{name}: {study.measure.__doc__}\n    {', '.join(known_names(study.groups))}")
    context.exit()


@click.command(epilog=EXAMPLE)
@click.argument("study")
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=VALUES",
    help="A list a,b,c or a range FIRST:LAST:COUNT, with :log for even ratios. Repeat for a grid.",
)
@click.option("--set", "fixed", multiple=True, metavar="NAME=VALUE", help="Fix a parameter.")
@click.option(
    "--together", multiple=True, metavar="NAME,NAME", help="Vary these in step, not as a grid."
)
@click.option("--scenario", metavar="FILE|LINK", help="Take the other parameters from here.")
@click.option("--replicates", default=1, show_default=True, help="Independent runs at each point.")
@click.option("--seed", type=int, help="From which each run gets its own.  [default: 1]")
@out_option(default="sweep")
@click.option("--workers", default=CORES, help="Local processes.  [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
@click.option("--plot", "plots", multiple=True, metavar="RESULT", help="Such as loyalty or sd.")
@format_option("formats", multiple=True, default=["png"], help="Of the plots. May be repeated.")
@click.option("--overwrite", is_flag=True, help="Replace a different sweep in the folder.")
@click.option("--quiet", is_flag=True, help="Show no progress bar.")
@click.option(
    "--list",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list_studies,
    help="Show the studies with their parameters, and exit.",
)
def command(
    study: str,
    vary: Sequence[str],
    fixed: Sequence[str],
    together: Sequence[str],
    scenario: str | None,
    replicates: int,
    seed: int | None,
    out: Path,
    workers: int,
    scheduler: str | None,
    plots: Sequence[str],
    formats: Sequence[str],
    overwrite: bool,
    quiet: bool,
) -> int:
    """Run a model or a theory result over a grid of parameters.

    STUDY is one of those that --list shows, such as simulation, classify or horizon, or one of
    your own as FILE.py:NAME. Runs are saved as they finish, and the same command carries on where
    it was stopped. The exit status is 1 if some runs failed; the table gives their causes.
    """
    from marketscope.experiments.sweeps import Sweep
    from marketscope.experiments.sweeps.table import CSV, PARQUET
    from marketscope_app.scenario import Scenario

    sweep = Sweep(
        study,
        _by_name("--vary", vary),
        _by_name("--set", fixed),
        replicates=replicates,
        seed="scenario" if seed is None else seed,
        together=[[name.strip() for name in group.split(",")] for group in together],
        scenario=Scenario.load(scenario) if scenario else None,
    )
    try:
        results = sweep.run(
            out, workers=workers, scheduler=scheduler, overwrite=overwrite, progress=not quiet
        )
    except KeyboardInterrupt:
        click.echo(f"Finished runs are kept in {out}; the same command carries on.", err=True)
        raise
    click.echo(f"Wrote {sweep.runs:,} rows to {out / CSV} and {out / PARQUET}.")
    if results.quantities:
        from marketscope_app.export.picture import picture
        from marketscope_app.plots.sweep import sweep_figures

        about = [json.dumps(sweep.description())]
        for name in plots or [results.headline]:
            drawn = sweep_figures(results, name)
            wanted = product(drawn, dict.fromkeys(formats))
            files = [results.save(f"{p.key}.{kind}", picture(p, kind, about)) for p, kind in wanted]
            click.echo(f"Drew {', '.join(file.name for file in files)}.")
    errors = results.errors["error"]
    if unconverged := int((~results.converged).sum()) - len(errors):
        click.echo(f"Runs that did not converge: {unconverged:,}, marked in the table.", err=True)
    if len(errors):
        failed = f"{len(errors):,} of {sweep.runs:,} runs failed"
        click.echo(f"Error: {failed}. The first cause: {errors.iloc[0]}", err=True)
    return 1 if len(errors) else 0


def _by_name(option: str, assignments: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, such as T=0.2, not {assignment[:80]!r}")
        if values.setdefault(name, value) != value:
            raise InputError(f"{option} gives {name[:80]} twice, with different values")
    return values
