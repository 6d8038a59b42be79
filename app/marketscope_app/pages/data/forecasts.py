"""Can a model forecast the data? Its σ, its risk, and its rivals."""

from dataclasses import replace

from marketscope import prices
from marketscope import volatility as vo
from marketscope.experiments.estimators import RunSettings
from marketscope.steps import Steps
from marketscope.volatility.forecasts import Risk
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.pages.data import fitting, notices
from marketscope_app.pages.data.selection import Chosen, Overview, Selection
from marketscope_app.plots.cards import Plot, based_on
from marketscope_app.plots.returns import forecasts as plots
from marketscope_app.plots.returns.fits import gains_plot, parts_table
from marketscope_app.scenario import Scenario
from marketscope_app.sections import FITTED
from marketscope_app.session.content import View

CARDS = ["volatility", "fan", "volatility-fan", "backtest", "risk"]
CARDS += ["gains", "comparison", "parts", "residuals", "fit"]
AT_ONCE = 50_000  # days; the backtest of more waits for a click

Ahead = tuple[prices.Series, vo.Forecast, list[Plot]]


def view(cache: ResultCache, scenario: Scenario, chosen: Chosen) -> View:
    selection, risk, seed = chosen.selection, scenario[Risk], scenario[RunSettings].seed
    section, noise = fitting.model_to_fit(scenario)
    fitted = fitting.fitting(cache, scenario, chosen, quick=True)
    fit = fitted.fit.value
    ahead = cache.job(_ahead_steps, selection, fit.model if fit else None, risk, seed, quick=True)
    if fitted.fit.error or not ahead.latest:
        return notices.nothing(ahead if fit else fitted.fit, [], selection)
    series, found, (volatility, *fans, residuals) = ahead.latest
    tail = risk.level, risk.empirical
    testing = cache.job(
        _backtest_steps, selection, section, noise, *tail, on_click=len(series) > AT_ONCE
    )
    test, comparison = None if ahead.outdated else testing.value, fitted.comparison
    backtest = cache.memo(plots.backtest_plot, series, test, job=testing, width=7)
    table = cache.memo(plots.risk_table, found, test, width=5, rows=0)
    cards = based_on(ahead, replace(volatility, job=ahead), *fans, backtest, table)
    cards += [cache.memo(gains_plot, comparison.value, job=comparison), fitted.comparison_table]
    cards += [cache.memo(parts_table, comparison.value, job=comparison, width=4, rows=0)]
    cards += [replace(residuals, basis=ahead), fitted.fit_table]

    facts = fitted.facts() | {"tomorrow": found.tomorrow, "value_at_risk": found.value_at_risk}
    headline = f"{series.name}, {section} model: value at risk {found.value_at_risk:.1%}."
    if fit and not fit.converged:
        headline += " Beware: the fit has not converged."
    elif test:
        facts |= {"breaches": float(test.breaches.mean()), "coverage": test.coverage}
        record = "about right" if test.coverage >= 0.05 else f"not {100 * test.level:.3g}%"
        headline += f" Past ones were breached on {test.breaches.mean():.1%} of days, {record}."
    return View(headline, cards, facts, basis=ahead)


def script(scenario: Scenario, overview: Overview) -> list[str]:
    risk, (_, noise) = scenario[Risk], fitting.model_to_fit(scenario)
    tail = f"level={risk.level}, empirical={risk.empirical}"
    ahead = f"days={risk.days}, {tail}, seed={scenario[RunSettings].seed}"
    return [
        *fitting.script(scenario),
        f"forecast = vo.forecast(fit.model, series[0].returns, {ahead})",
        f"test = vo.backtest(series[0].returns, type(fit.model), {tail}, noise={noise!r})",
        *(
            f"print({name})"
            for name in ("fit", "forecast", "test", "comparison", "comparison.parts")
        ),
    ]


def _ahead_steps(
    selection: Selection, model: vo.PathModel | None, risk: Risk, seed: int
) -> Steps[Ahead | None]:
    """Without a model there is no result, and so the last one stays in view until the fit ends."""
    if model:
        series = selection.used()[0]
        found = vo.forecast(model, series.returns, seed=seed, **risk.values())
        cards = [plots.volatility_plot(series, found), *plots.fan_plots(series.returns, found)]
        cards.append(plots.residual_plot(model, found))
        yield 1.0, (series, found, [replace(card, width=4) for card in cards])


def _backtest_steps(
    selection: Selection, section: str, noise: str, level: float, empirical: bool
) -> Steps[vo.Backtest | None]:
    returns = selection.used()[0].returns
    return vo.backtest_steps(returns, FITTED[section], level, empirical, noise=noise)
