"""`marketscope analyse`."""

import json
import math
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from marketscope import __version__, prices
from marketscope.experiments.estimators import Estimators
from marketscope_app.cli._options import field_options
from marketscope_app.sections import Data

FORMAT_VERSION = 1
_WORDS = {"hill": "Tail exponent", "gamma1": "γ₁ of |r|", "gamma2": "γ₂ of r²"}
_LIKELIHOOD = "{log_likelihood:.1f} on {days:,} days, M = {M}, returns as fractions"
_SCORE = "log-likelihood {log_likelihood:.1f}, BIC {bic:.1f}, out-of-sample loss {loss:.4f}"

Report = dict[str, Any]


@click.command(epilog="Example: marketscope analyse spx.csv --start 1971 --end 2010 --json")
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
@field_options(Data, "start", "end")
@click.option(
    "--leave-out",
    multiple=True,
    metavar="DAY",
    help="Drop the return of a date, or of a row in a file without dates. May be repeated.",
)
@click.option("--pool", is_flag=True, help="Also measure all the file's series as one sample.")
@click.option("--compare", is_flag=True, help="Also fit GARCH(1,1) and FIGARCH.")
@field_options(Estimators)
@field_options(prices.ReadOptions)
def command(
    file: Path, as_json: bool, leave_out: Sequence[str], pool: bool, compare: bool, **given: Any
) -> None:
    """Print the tail exponent, γ₁, γ₂ and horizon-model fit of each series in a price file.

    FILE is CSV, text or a workbook; - is standard input. Intervals are for 95%.
    """
    data = Data().edit({name: given[name] for name in ("start", "end")})
    settings = Estimators().edit({name: given[name] for name in Estimators.fields()})
    options = prices.ReadOptions().edit({name: given[name] for name in prices.ReadOptions.fields()})
    source = sys.stdin.buffer.read(prices.MAX_BYTES + 1) if str(file) == "-" else file
    days = [int(day) if day.isdecimal() else day for day in leave_out]
    try:
        found = prices.read(source, leave_out=days, **options.values())
    except prices.Ambiguous as error:
        raise ValueError(error.advice(f"--{error.option.replace('_', '-')}")) from None
    reports: dict[str, Report] = {}
    usable, failures = [], []
    for name, series in found.items():
        try:
            part = series.between(data.start, data.end)
            reports[name] = _describe(part) | _measure([part], settings) | _fit(part, compare)
            usable.append(part)
        except ValueError as error:
            failures.append(error)
            reports[name] = {"error": str(error)}
    if not usable:
        raise failures[0]
    document: Report = {"format": FORMAT_VERSION, "marketscope": __version__, "series": reports}
    if pool:
        document["pooled"] = _measure(usable, settings)
    if as_json:
        click.echo(json.dumps(document, indent=2, allow_nan=False))
    else:
        blocks = [*reports.items(), *([("All series, pooled", document["pooled"])] if pool else [])]
        click.echo("\n\n".join("\n".join(_lines(*block)) for block in blocks))


def _describe(series: prices.Series) -> Report:
    first, last = (None, None) if series.dates is None else map(str, series.dates[[0, -1]])
    read = {"first": first, "last": last, "understood": series.understood, "notes": series.notes}
    return read | {"suspects": [suspect._asdict() for suspect in series.suspects]}


def _measure(parts: Sequence[prices.Series], wanted: Estimators) -> Report:
    """An exponent that doesn't exist is None, and `problems` says why."""
    from marketscope import stats
    from marketscope.experiments.analysis import memory_exponents, suit

    suited = suit(wanted, [len(part) for part in parts])
    settings, sample = suited.settings, stats.pool(part.returns for part in parts)
    found, problems = memory_exponents(sample, settings)
    try:
        hill = stats.hill(sample, settings.tail)
        found["hill"] = stats.Estimate(hill.exponent, *hill.interval)
    except stats.NoExponentError as error:
        problems["hill"] = str(error)
    exponents = {name: _finite(found[name]._asdict()) if name in found else None for name in _WORDS}
    used = {"settings": settings.values(), "adjustments": suited.remarks}
    return {"returns": len(sample), **exponents, **used, "problems": problems}


def _fit(series: prices.Series, compare: bool) -> Report:
    from marketscope.volatility.fitting import compare_models, fit_horizon

    report: Report = {"fit": None}
    try:
        fit = fit_horizon(series.returns)
        report["fit"] = {
            **{name: getattr(fit.model, name) for name in "ABdM"},
            **{name: _finite(getattr(fit, name)) for name in ("standard_errors", "robust_errors")},
            **{key: getattr(fit, key) for key in ("log_likelihood", "days", "converged", "reason")},
        }
        if compare:
            report["comparison"] = [s._asdict() for s in compare_models(series.returns).scores]
    except ValueError as error:
        report["fit_problem"] = str(error)
    return report


def _finite(numbers: Mapping[str, float]) -> Report:
    return {name: float(x) if math.isfinite(x) else None for name, x in numbers.items()}


def _lines(name: str, report: Report) -> list[str]:
    if "error" in report:
        return [f"{name}: {report['error']}"]
    span = f" from {report['first']} to {report['last']}" if report.get("first") else ""
    settings = report["settings"]
    rows = list(report.get("understood", {}).items())
    for key, words in _WORDS.items():
        where = f"lags {settings['first_lag']} to {settings['last_lag']}"
        where = f"top {100 * settings['tail']:.3g}%" if key == "hill" else where
        if found := report[key]:
            spread = "" if None in found.values() else " ({low:.2f} to {high:.2f})".format(**found)
            rows.append((words, f"{found['value']:.2f}{spread}, {where}"))
        else:
            rows.append((words, f"none: {report['problems'][key]}"))
    if fit := report.get("fit"):
        for key in "dBA":
            errors = fit["standard_errors"][key], fit["robust_errors"][key]
            spread = " ± {:.2g} (robust ± {:.2g})".format(*errors) if fit["converged"] else ""
            rows.append((f"Fitted {key}", f"{fit[key]:.4g}{spread}"))
        rows.append(("Log-likelihood", _LIKELIHOOD.format(**fit)))
        rows += [] if fit["converged"] else [("Not converged", fit["reason"])]
    for score in report.get("comparison", []):
        remark = "" if score["converged"] else ", not converged"
        rows.append((score["name"], _SCORE.format(**score) + remark))
    rows += [("Not fitted", report["fit_problem"])] if "fit_problem" in report else []
    rows += [("Note", note) for note in (*report.get("notes", ()), *report["adjustments"])]
    heading = f"{name}: {report['returns']:,} returns{span}"
    return [heading, *(f"  {label:<16}{text}" for label, text in rows)]
