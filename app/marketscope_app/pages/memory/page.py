"""The Memory page: traders who watch many horizons, and the long memory that follows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from marketscope import stats
from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.errors import sentence
from marketscope.experiments.estimators import MAX_LAG, Estimators, RunSettings
from marketscope.steps import Steps
from marketscope_app.compute.jobs import Progress
from marketscope_app.pages.base import if_computed
from marketscope_app.pages.daily import equations
from marketscope_app.pages.daily import live as daily
from marketscope_app.pages.memory import limits
from marketscope_app.plots.cards import Card, Plot, Table, based_on
from marketscope_app.plots.cells import interval
from marketscope_app.plots.returns import autocorrelation
from marketscope_app.plots.returns import horizon as plots
from marketscope_app.plots.returns.daily import whole_run_plot
from marketscope_app.plots.returns.scorecard import leverage_plot
from marketscope_app.plots.returns.tails import (
    MODEL_RUNS,
    Tail,
    hill_plot,
    measure_tail,
    tails_plot,
)
from marketscope_app.scenario import Scenario
from marketscope_app.sections import FITTED, MemoryOptions
from marketscope_app.session.content import Event, View
from marketscope_app.session.controls import Group, Setting

RUNS = 39  # the fewest whose range holds a further run 95% of the time


@dataclass(frozen=True, eq=False)
class MemoryMeasures:
    whose: str  # words for the days that were measured
    tail: Tail
    memory: autocorrelation.Memory
    leverage: Floats
    tails: Plot
    acf: Plot
    hill: Plot
    whole: Plot


class Report(NamedTuple):
    tails: Plot
    decay: Plot
    table: Table
    facts: dict[str, float]


class MemoryPage(daily.DailyPage[vo.VolatilityRun]):
    key = "memory"
    span = 500
    days_per_second = 40.0
    equations = (*equations.HORIZON, *equations.LEVERAGE)

    @classmethod
    def card_keys(cls, scenario: Scenario) -> list[str]:
        measured = ["tails", "acf", "decay", "hill", "leverage", "paper", "sample"]
        return ["price", "returns", "stability", *measured, "gammas"]

    def controls(self, scenario: Scenario) -> list[Group]:
        telling = self._jobs(scenario)[1].slider
        paths = daily.path_controls(scenario[MemoryOptions].model, scenario)
        sliders = [telling if path == telling.path else path for path in paths]
        window = ["estimators.first_lag", "estimators.last_lag", "estimators.log_lags"]
        seed = Setting("sample.seed", restarts=True)
        return [
            Group("Horizons", [Setting("memory.model", restarts=True), *sliders]),
            Group("Measurement", ["sample.days", "estimators.tail"]),
            Group("More", [*window, seed], folded=True),
        ]

    def model(self, scenario: Scenario) -> vo.PathModel:
        return scenario[FITTED[scenario[MemoryOptions].model]]

    def act(self, scenario: Scenario, event: Event) -> Scenario | None:
        if (event.action, event.card) != ("tap", "stability"):
            return None
        return scenario.edit(limits.tapped(self.model(scenario), *map(float, event.value)))

    def draw(self, scenario: Scenario) -> View:
        model, sample, settings = self.model(scenario), scenario[RunSettings], scenario[Estimators]
        live, cache = self.live(scenario), self.cache
        job, (limit, stability, _) = self._jobs(scenario)
        cards: list[Card] = [
            plots.price_plot(live.recent, live.timeline, live.total_return),
            plots.returns_plot(live.recent, live.timeline),
            stability,
        ]
        facts: dict[str, float] = {"limit": limit} if limit else {}
        further: list[Card] = []
        bands = None
        if measured := job.latest:
            # Intervals wait their turn, so that they never hold up the picture.
            runs = cache.job(_ensemble, model, sample, settings.tail) if job.done else None
            bands = runs.value if runs and runs.done else None
            report = cache.memo(_report, measured, bands, settings)
            tails, decay = replace(report.tails, job=job), replace(report.decay, job=runs)
            cards += based_on(job, tails, measured.acf, decay)
            lead = cache.memo(leverage_plot, measured.leverage, bands, width=4)
            further = based_on(job, measured.hill, lead, report.table, measured.whole)
            facts |= report.facts
        elif job.error:
            text = f"There is nothing to measure: {job.error}."
            cards.append(replace(daily.MEASURING, text=text, rows=0, tone="warn"))
        else:
            cards.append(daily.MEASURING)
        cards += [cache.memo(plots.gammas_plot, self._scan(scenario), settings.window), *further]
        problem = live.problem or job.error
        headline = _headline(model, limit, bands)
        headline = sentence(problem) if problem else headline
        facts["exploded"] = float(bool(problem))
        return View(headline, cards, facts, f"Day {live.timeline.today:,}", failure=problem)

    def script(self, scenario: Scenario) -> str:
        sample, settings = scenario[RunSettings], scenario[Estimators]
        size, tail = f"days={sample.days}, seed={sample.seed}", f"tail={settings.tail}"
        fit = f"window={settings.window}, log_lags={settings.log_lags}"
        return "\n".join(
            [
                *self.live(scenario).script(),
                f"model = vo.{self.model(scenario)!r}",
                "print(model.stability_limit())",
                f"run = model.simulate({size})",
                f"acfs = stats.return_acfs(run.returns, max_lag={MAX_LAG})",
                *daily.printing(
                    f"stats.hill(run.returns, {tail})",
                    f"stats.decay(acfs.absolute, {fit})",
                    f"stats.decay(acfs.squared, {fit})",
                ),
                f"runs = vo.ensemble_bands(model, {size}, runs={RUNS}, {tail}, {fit})",
                "print(runs, runs.absolute.median[[1, 100]])",
                if_computed(self._scan(scenario), f"by_d = vo.scan_d(model, {size}, {fit})"),
            ]
        )

    def _scan(self, scenario: Scenario) -> Progress[vo.Scan]:
        others, settings = self.cache.ignoring(self.model(scenario), "d"), scenario[Estimators]
        lags = settings.window, settings.log_lags
        return self.cache.job(_scan, others, scenario[RunSettings], *lags, on_click=True)

    def _jobs(self, scenario: Scenario) -> tuple[Progress[MemoryMeasures | None], limits.Stability]:
        """The measured run and the limit, asked for in order of urgency."""
        model, tail = self.model(scenario), scenario[Estimators].tail
        measured = self.cache.job(_measure, model, scenario[RunSettings], tail, quick=True)
        return measured, limits.stability(self.cache, model)


def _measure(model: vo.PathModel, sample: RunSettings, tail: float) -> Steps[MemoryMeasures | None]:
    return daily.previewed(partial(_measure_days, model, tail), sample)


def _measure_days(
    model: vo.PathModel, tail: float, sample: RunSettings, whose: str
) -> Steps[MemoryMeasures | None]:
    returns = (yield from daily.simulated(model, sample)).returns
    measured = measure_tail("Returns", returns, tail)
    memory = autocorrelation.measure_memory(returns, MAX_LAG)
    shuffled = measure_tail("Shuffled", stats.shuffled(returns), tail)
    tails = tails_plot([measured], shuffled=shuffled, width=4)
    hill = hill_plot([measured], tail, width=4)
    acf = autocorrelation.acf_plot(memory, width=4)
    whole = whole_run_plot(model, sample, 100 * returns, plots.RETURN)
    yield (
        1.0,
        MemoryMeasures(whose, measured, memory, stats.leverage(returns), tails, acf, hill, whole),
    )


def _ensemble(model: vo.PathModel, sample: RunSettings, tail: float) -> Steps[vo.EnsembleBands]:
    return vo.ensemble_bands_steps(
        model, runs=RUNS, max_lag=MAX_LAG, tail=tail, facts=False, **sample.values()
    )


def _scan(
    model: vo.PathModel, sample: RunSettings, window: tuple[int, int], log_lags: bool
) -> Steps[vo.Scan]:
    return vo.scan_d_steps(model, window=window, log_lags=log_lags, **sample.values())


def _report(
    measured: MemoryMeasures, bands: vo.EnsembleBands | None, settings: Estimators
) -> Report:
    """The cards that quote the ensemble or depend on the lag window, and their numbers."""
    window, memory, days = settings.window, measured.memory, measured.tail.days
    found = {name: fit.exponent for name, fit in memory.fits(window, settings.log_lags).items()}
    found |= {"hill": measured.tail.fit.exponent} if measured.tail.fit else {}
    ranges = daily.model_ranges(bands, settings)
    decay = autocorrelation.decay_plot(memory, settings, bands)
    table = plots.paper_table(found, ranges if bands else None, RUNS, days, settings)
    found |= {f"acf_{lag}": float(memory.acfs.absolute[lag]) for lag in (1, 10, 100)}
    found |= {"sd": measured.tail.sd, "chance": stats.null_band(days)}
    tails = measured.tails
    if "hill" in found:
        runs = ranges.get("hill")
        spread = f"; runs give {runs.low:.2f} to {runs.high:.2f}" if runs else ""
        tails = replace(tails, caption=f"{measured.whose}: ξ = {found['hill']:.2f}{spread}")
    caption, shorter = f"{decay.caption}, from {days:,} days", {MODEL_RUNS: "95% of runs"}
    return Report(tails, replace(decay, caption=caption, aliases=shorter), table, found)


def _headline(model: vo.PathModel, limit: float | None, runs: vo.EnsembleBands | None) -> str:
    """One run says little about the next, so its numbers are never the headline."""
    if limit and limit < model.feedback:
        above = f"{model.symbol} is above its limit {model.symbol}* = {limit:.3g}"
        return f"{above}: in time the run will explode."
    if not runs:
        return "Traders react to price changes over many horizons."
    band = runs.absolute
    late = stats.Estimate(band.median[100], band.low[100], band.high[100])
    if late.value < 2 * stats.null_band(runs.days):
        return "After 100 days, no memory of a turbulent day can be told from chance."
    correlation = f"|r| is correlated {interval(late)} after 100 days"
    return f"Turbulence lingers: in {runs.runs} runs, {correlation}."
