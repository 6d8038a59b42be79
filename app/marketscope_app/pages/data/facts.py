"""Does a model look like the data? Their stylised facts, side by side."""

from dataclasses import replace
from typing import Any

from marketscope import volatility as vo
from marketscope.experiments.analysis import suit
from marketscope.experiments.estimators import Estimators, RunSettings
from marketscope.experiments.scorecards import Scorecard, runs_for
from marketscope.steps import Steps
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.pages.daily.live import model_ranges, printing
from marketscope_app.pages.data import fitting, notices
from marketscope_app.pages.data.measuring import Measured, measure_steps
from marketscope_app.pages.data.selection import Chosen, Overview, Selection
from marketscope_app.plots.cards import Button, Card, based_on
from marketscope_app.plots.returns import real_returns as plots
from marketscope_app.plots.returns.autocorrelation import acf_plot, decay_plot
from marketscope_app.plots.returns.scorecard import leverage_plot, scorecard_table
from marketscope_app.plots.returns.tails import hill_plot, tails_plot, with_model_runs
from marketscope_app.scenario import Scenario
from marketscope_app.sections import Data
from marketscope_app.session.content import View

CARDS = ["returns", "tails", "decay", "acf", "hill", "leverage"]
CARDS += ["scorecard", "exponents", "fit", "comparison", "understood"]
AT_ONCE = 300_000  # days; the bands for more wait for a click
_MODELS = {"horizon": "the paper's horizon model", "herding": "the paper's herding model"}
_MODELS |= {"leverage": "our leverage model"}
_MISSES = {"hill": "tail", "linear": "linear correlation", "gamma1": "memory"}
_MISSES |= {"gaussian": "return to Gaussian", "volume": "link to volume"}


def view(cache: ResultCache, scenario: Scenario, chosen: Chosen) -> View:
    selection, overview, loading = chosen
    returns = replace(cache.memo(_returns_plot, overview, selection), basis=loading)
    measuring = cache.job(measure_steps, selection, scenario[Estimators], quick=True)
    measured = measuring.latest
    remarks = [*overview.remarks(), *(measured.suited.remarks if measured else [])]
    understood = plots.understood_table(overview.used, remarks, width=4, basis=loading)
    if not measured:
        about = [replace(returns, width=8), understood] if measuring.error else [returns]
        return notices.nothing(measuring, about, selection)

    # One job after another, so that the pictures come first.
    lengths = tuple(map(len, overview.used))
    suited, seed = measured.suited, scenario[RunSettings].seed
    whose = _MODELS[scenario[Data].model]
    arguments = _model(scenario), lengths, suited.settings.tail, suited.max_lag, seed
    runs = None
    if loading.done and measuring.done:
        runs = cache.job(_band_steps, *arguments, on_click=overview.days > AT_ONCE, quick=True)
    fitted = fitting.fitting(cache, scenario, chosen)
    bands = runs.value if runs and runs.state in ("running", "done") else None
    current = bands if runs and runs.done else None
    tails, decay, *further = based_on(measuring, *cache.memo(_plots, measured, bands))
    ranges = cache.memo(model_ranges, current, suited.settings)
    scorecard = Scorecard.of(measured.facts, ranges)
    judged = scorecard_table(scorecard, bool(current), whose, job=runs, basis=measuring, rows=0)
    exponents = plots.exponents_table(measured.exponents, ranges, job=runs, basis=measuring, rows=0)
    # How an upload was read belongs on the first screen.
    upper, lower = fitted.comparison_table, replace(understood, rows=0, width=6)
    if not isinstance(selection.sources[0], str):
        upper, lower = lower, upper
    cards = [returns, replace(tails, job=measuring), replace(decay, job=runs), judged, upper]
    cards += [fitted.fit_table, *further, lower, replace(exponents, width=12)]

    facts: dict[str, float | str] = {"days": overview.days}
    facts |= {name: value for name, value in measured.facts.items() if value is not None}
    absolute = measured.memory.acfs.absolute
    facts |= {f"acf_{lag}": float(absolute[lag]) for lag in (1, 10, 100) if lag < len(absolute)}
    for name, estimate in ranges.items():
        keys = (f"model_{name}", f"model_{name}_low", f"model_{name}_high")
        facts |= dict(zip(keys, estimate, strict=True))
    facts |= {"missed": " ".join(scorecard.missed)} if current else {}
    headline = _verdict(scorecard, whose) if current else _exponents(measured)
    return View(f"{measured.name}: {headline}.", cards, facts | fitted.facts(), basis=measuring)


def script(scenario: Scenario, overview: Overview) -> list[str]:
    lengths, seed = tuple(map(len, overview.used)), scenario[RunSettings].seed
    suited = suit(scenario[Estimators], lengths)
    settings = suited.settings
    fit = f"window={settings.window}, log_lags={settings.log_lags}"
    size = f"{lengths if len(lengths) > 1 else lengths[0]}, runs={runs_for(lengths)}, seed={seed}"
    return [
        "sample = stats.pool(each.returns for each in series)",
        *printing(
            f"stats.hill(sample, tail={settings.tail})",
            f"stats.memory_exponent(sample, 1, {fit})",
            f"stats.memory_exponent(sample, 2, {fit})",
        ),
        f"model = vo.{_model(scenario)!r}",
        f"facts = scorecards.scorecard(series, model, estimators.{settings!r}, seed={seed})",
        f"runs = vo.ensemble_bands(model, {size}, max_lag={suited.max_lag}, "
        f"tail={settings.tail}, {fit})",
        *fitting.script(scenario),
        *(f"print({name})" for name in ("facts", "runs", "fit", "comparison")),
    ]


def _model(scenario: Scenario) -> vo.ReturnModel[Any]:
    model = scenario.sections[scenario[Data].model]
    assert isinstance(model, vo.ReturnModel)
    return model


def _band_steps(
    model: vo.ReturnModel[Any], lengths: tuple[int, ...], tail: float, max_lag: int, seed: int
) -> Steps[vo.EnsembleBands]:
    """The lag window is left out, so that dragging it needs no new runs."""
    return vo.ensemble_bands_steps(
        model, lengths, runs=runs_for(lengths), seed=seed, tail=tail, max_lag=max_lag, window=(1, 3)
    )


def _returns_plot(overview: Overview, selection: Selection) -> Card:
    buttons = [Button("Put the days back", "put_back")] if selection.left_out else []
    return plots.returns_plot(overview.longest, overview.used, buttons=buttons, width=4)


def _plots(measured: Measured, bands: vo.EnsembleBands | None) -> list[Card]:
    settings = measured.suited.settings
    return [
        with_model_runs(tails_plot([measured.tail], width=4), bands.tail if bands else None),
        decay_plot(measured.memory, settings, bands),
        leverage_plot(measured.leverage, bands, width=4),
        acf_plot(measured.memory, width=4),
        hill_plot([measured.tail], settings.tail),
    ]


def _exponents(measured: Measured) -> str:
    symbols, data = {"hill": "tail exponent", "gamma1": "memory exponent γ₁"}, measured.exponents
    return ", ".join(
        f"{words} {data[key].value:.2f}" if key in data else f"no {words}"
        for key, words in symbols.items()
    )


def _verdict(scorecard: Scorecard, whose: str) -> str:
    tested, missed = len(scorecard.tested), [_MISSES.get(key, key) for key in scorecard.missed]
    if not missed:
        return f"{whose} matches all {tested} facts that it can be tested on"
    listed = " and ".join(filter(None, [", ".join(missed[:-1]), missed[-1]]))
    return f"{whose} matches {tested - len(missed)} of {tested} facts. It misses the {listed}"
