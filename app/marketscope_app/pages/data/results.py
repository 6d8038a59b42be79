"""The Data page's cards and sentence, from the jobs on a selection."""

from dataclasses import replace
from typing import Any

from marketscope import stats
from marketscope import volatility as vo
from marketscope.experiments.estimators import Estimators
from marketscope_app.compute.bench import Bench
from marketscope_app.compute.jobs import Progress
from marketscope_app.pages.base import banner
from marketscope_app.pages.daily.live import MEASURING, model_ranges
from marketscope_app.pages.data import notices
from marketscope_app.pages.data import selection as jobs
from marketscope_app.pages.data.selection import Measured, Overview, Selection
from marketscope_app.plots.cards import Button, Card, based_on
from marketscope_app.plots.returns import real_returns as plots
from marketscope_app.plots.returns.autocorrelation import acf_plot, decay_plot
from marketscope_app.plots.returns.tails import hill_plot, tails_plot, with_model_runs
from marketscope_app.session.content import View

AT_ONCE = 300_000  # days; the bands for more wait for a click


def results(
    bench: Bench, selection: Selection, settings: Estimators, model: vo.ReturnModel[Any], seed: int
) -> View:
    loading = bench.job(jobs.overview_steps, selection, quick=True)
    if not (overview := loading.latest):
        return _nothing(loading, [], selection)
    returns, warned = bench.memo(_about, overview, selection)
    returns = replace(returns, basis=loading)
    measuring = bench.job(jobs.measure_steps, selection, settings, quick=True)
    measured = measuring.latest
    remarks = [*overview.remarks(), *(measured.suited.remarks if measured else [])]
    understood = plots.understood_table(overview.used, remarks, width=4, basis=loading)
    if not measured:
        about = [replace(returns, width=8), understood] if measuring.error else [returns]
        return _nothing(measuring, [*warned, *about], selection)

    # One job after another, so that the pictures come first.
    lengths, suited = tuple(map(len, overview.used)), measured.suited
    arguments = model, lengths, suited.settings.tail, suited.max_lag, seed
    runs = None
    if loading.done and measuring.done:
        runs = bench.job(jobs.band_steps, *arguments, on_click=overview.days > AT_ONCE, quick=True)
    fitting = bench.job(jobs.fit_steps, selection)
    comparing = bench.job(jobs.comparison_steps, selection) if fitting.done else None
    fit = fitting.value
    comparison = comparing.value if comparing and comparing.done else None
    bands = runs.value if runs and runs.state in ("running", "done") else None
    current = bands if runs and runs.done else None
    tails, decay, acf, hill = based_on(measuring, *bench.memo(_plots, measured, bands))
    data, ranges = measured.exponents, bench.memo(model_ranges, current, suited.settings)
    whose = f"{overview.used[0].name} alone: " if len(overview.used) > 1 else ""
    exponents = plots.exponents_table(data, ranges, job=runs, basis=measuring, width=4)
    # How an upload was read belongs on the first screen.
    built_in = isinstance(selection.sources[0], str)
    upper, lower = (exponents, understood) if built_in else (understood, exponents)
    cards = [
        *warned,
        replace(returns, stretch=1.15),
        replace(tails, job=measuring),
        replace(decay, job=runs),
        replace(upper, rows=0),
        plots.fit_table(fit, whose, job=fitting, width=4, rows=0),
        plots.comparison_table(comparison, whose, job=comparing or fitting, width=4, rows=0),
        acf,
        hill,
        lower,
    ]

    facts: dict[str, float | str] = {"days": overview.days}
    facts |= {name: estimate.value for name, estimate in data.items()}
    absolute = measured.memory.acfs.absolute
    facts |= {f"acf_{lag}": float(absolute[lag]) for lag in (1, 10, 100) if lag < len(absolute)}
    for name, estimate in ranges.items():
        keys = (f"model_{name}", f"model_{name}_low", f"model_{name}_high")
        facts |= dict(zip(keys, estimate, strict=True))
    if fit:
        facts |= {f"fit_{name}": getattr(fit.model, name) for name in "ABd"}
    if comparison:
        facts |= {f"best_{measure}": comparison.best(measure).name for measure in ("bic", "loss")}
    headline = _headline(measured.name, data, ranges if current else None)
    return View(headline, cards, facts, basis=measuring)


def _nothing(job: Progress[Any], cards: list[Card], selection: Selection) -> View:
    if job.error:
        ranged, text = selection.start or selection.end, notices.sentence(job.error)
        buttons = [Button("Use all dates", "all_days", primary=True)] if ranged else []
        note = banner("unmeasured", "Nothing to measure", text, buttons=buttons, tone="warn")
        return View("There is nothing to measure here.", [note, *cards], failure=job.error)
    waiting = replace(MEASURING, width=8 if cards else 12, job=job)
    return View("Real returns beside the models.", [*cards, waiting])


def _about(overview: Overview, selection: Selection) -> tuple[Card, list[Card]]:
    used = overview.used[0]
    whole = next(series for series in overview.whole if series.name == used.name)
    buttons = [Button("Put the days back", "put_back")] if selection.left_out else []
    warned = notices.warnings_note(overview)
    plot = plots.returns_plot(whole, overview.used, buttons=buttons, width=4)
    return plot, [warned] if warned else []


def _plots(measured: Measured, bands: vo.EnsembleBands | None) -> tuple[Card, Card, Card, Card]:
    settings = measured.suited.settings
    return (
        with_model_runs(tails_plot([measured.tail], width=4), bands.tail if bands else None),
        decay_plot(measured.memory, settings, bands),
        acf_plot(measured.memory, width=4),
        hill_plot([measured.tail], settings.tail, width=4),
    )


def _headline(
    name: str, data: dict[str, stats.Estimate], ranges: dict[str, stats.Estimate] | None
) -> str:
    """`ranges` are the model's, once its runs are done. To lack an exponent is a result too."""

    def agrees(key: str) -> bool:
        assert ranges is not None
        if key in data and key in ranges:
            return ranges[key].low <= data[key].value <= ranges[key].high
        return key not in data and key not in ranges

    symbols = {"hill": "tail exponent", "gamma1": "memory exponent γ₁"}
    found = (
        f"{words} {data[k].value:.2f}" if k in data else f"no {words}"
        for k, words in symbols.items()
    )
    start = f"{name}: {', '.join(found)}"
    if ranges is None:
        return f"{start}."
    missed = [key for key in symbols if not agrees(key)]
    if len(missed) == 1:
        return f"{start}. The model misses the {'tail' if missed == ['hill'] else 'memory'}."
    return f"{start}, {'outside' if missed else 'within'} the model's range."
