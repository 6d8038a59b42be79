"""The Herding page: traders who merge into groups, and the fat tails that follow."""

import math
import time
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from marketscope import stats
from marketscope import volatility as vo
from marketscope.arrays import Array
from marketscope.experiments.estimators import Estimators, RunSettings
from marketscope.plurals import counted
from marketscope.steps import Steps
from marketscope.volatility import published
from marketscope_app.compute.jobs import Progress
from marketscope_app.pages.base import if_computed
from marketscope_app.pages.daily import equations
from marketscope_app.pages.daily.live import DailyPage, LiveRun, previewed, printing, simulated
from marketscope_app.plots.cards import Card, Note, Plot, based_on
from marketscope_app.plots.cells import interval
from marketscope_app.plots.returns import herding as plots
from marketscope_app.plots.returns.autocorrelation import acf_plot, measure_memory
from marketscope_app.plots.returns.daily import whole_run_plot
from marketscope_app.plots.returns.opinion_groups import groups_plot, huddle
from marketscope_app.plots.returns.scans import error_bars
from marketscope_app.plots.returns.tails import MEAN_OF_RUNS, hill_plot, measure_tail, tails_plot
from marketscope_app.scenario import Scenario
from marketscope_app.sections import HerdingOptions
from marketscope_app.session.content import View
from marketscope_app.session.controls import Control, Group, Setting

GLIDE_SECONDS = 0.07  # in which a dot covers 63% of its way


class HerdingViews(NamedTuple):
    tails: View  # what the first screen shows of a measured run
    further: View | None  # worked out afterwards


_UNMEASURED = View("", [Note(key="unmeasured", title="Fat tails", text="Measuring…")])
_NO_CARDS = View("", [])
_NOT_YET: Progress[Any] = Progress(None)


class HerdingPage(DailyPage[vo.HerdingRun]):
    key = "herding"
    span = 60
    days_per_second = 2.0
    equations = equations.HERDING

    _dots: tuple[float, Array] | None = None  # when and where they were last drawn
    _further = _NO_CARDS  # stays on show until the next is ready

    @classmethod
    def card_keys(cls, scenario: Scenario) -> list[str]:
        measured = ["tails", "trades", "hill", "variance", "acf", "sample", "paper"]
        return ["traders", "returns", "groups", *measured, "omega", "table2"]

    def controls(self, scenario: Scenario) -> list[Group]:
        options = scenario[HerdingOptions]
        activity: list[Control] = ["herding.p"]
        if options.from_velocities:
            share = Setting("velocities.institutional", note=f"p = {self.model(scenario).p:.3g}")
            activity = ["velocities.V", "velocities.V_f", share]
        one_day = ["herding_options.one_day", "herding_options.noise"]
        if options.noise == "student":
            one_day.append("herding_options.dof")
        activity.append("herding_options.from_velocities")
        return [
            Group("Traders", ["herding.omega", "herding.n0", *activity]),
            Group("Measurement", ["estimators.tail", "sample.days"]),
            Group("One-day model", one_day, folded=not options.one_day),
            Group("More", ["herding.b", Setting("sample.seed", restarts=True)], folded=True),
        ]

    def model(self, scenario: Scenario) -> vo.HerdingModel:
        return self._models(scenario)[0]

    def draw(self, scenario: Scenario) -> View:
        (model, one_day), sample = self._models(scenario), scenario[RunSettings]
        live, tail, cache = self.live(scenario), scenario[Estimators].tail, self.cache
        shown = scenario[HerdingOptions].one_day
        job = cache.job(_measure, model, one_day, shown, sample, tail, quick=True)
        omegas, sizes = self._scans(scenario)
        # The runs wait their turn, so that they never hold up the picture.
        runs = _NOT_YET
        if job.value:
            runs = cache.job(_scan_tails, model, one_day if shown else None, sample, tail)
        mean = runs.value["herding"].points[0].exponents.get("returns") if runs.value else None
        tails, further = job.latest or (_UNMEASURED, None)
        rest = self._further = further or (self._further if job.latest else _NO_CARDS)
        first, *beside = based_on(job, *cache.memo(_with_mean, tails, tail, mean))
        cards = [
            self._traders(live),
            plots.returns_plot(live.recent, live.timeline),
            plots.group_count_plot(live.recent, live.timeline, live.process.model.values()["n0"]),
            replace(first, job=job),
            *beside,
            *based_on(job if further else replace(job, value=None), *rest.cards),
            cache.memo(plots.omega_plot, omegas),
            cache.memo(plots.traders_plot, sizes),
            cache.memo(plots.paper_table, runs),
        ]
        facts = {**tails.facts, **rest.facts}
        headline, clock = _headline(tails, mean, _runs(sample)), f"Day {live.timeline.today:,}"
        return View(headline, cards, facts, clock, job, job.error)

    def script(self, scenario: Scenario) -> str:
        (model, one_day), sample = self._models(scenario), scenario[RunSettings]
        tail, size = scenario[Estimators].tail, f"days={sample.days}, seed={sample.seed}"
        velocities = scenario[vo.Velocities]
        lines = [
            *self.live(scenario).script(),
            f"model = vo.{model!r}",
            f"run = model.simulate({size})",
            "link = vo.variance_link(run.returns)",
            *printing(f"stats.hill(run.returns, {tail})", f"stats.hill(run.trades, {tail})"),
        ]
        over_runs = f"tails={(tail, *plots.TABLE_TAILS)}, runs={_runs(sample)}, {size}"
        lines += [f"runs = vo.scan_tails(model, {over_runs})", "print(runs)"]
        if scenario[HerdingOptions].one_day:
            lines += printing(f"stats.hill(vo.{one_day!r}.simulate({size}).returns, {tail})")
            lines.append(f"print(vo.scan_tails(vo.{one_day!r}, {over_runs}))")
        scans = (
            f"by_omega = vo.scan_omega(model, tail={tail}, {size})",
            f"by_traders = vo.scan_traders(model, vo.{velocities!r}, tail={tail}, {size})",
        )
        return "\n".join([*lines, *map(if_computed, self._scans(scenario), scans)])

    def _scans(self, scenario: Scenario) -> tuple[Progress[vo.Scan], Progress[vo.Scan]]:
        cache, model = self.cache, self.model(scenario)
        how, velocities = (
            (scenario[RunSettings], scenario[Estimators].tail),
            scenario[vo.Velocities],
        )
        return (
            cache.job(_scan_omega, cache.ignoring(model, "omega"), *how, on_click=True),
            cache.job(
                _scan_traders, cache.ignoring(model, "n0", "p"), velocities, *how, on_click=True
            ),
        )

    def _models(self, scenario: Scenario) -> tuple[vo.HerdingModel, vo.OneDayModel]:
        sections = scenario[HerdingOptions], scenario[vo.HerdingModel], scenario[vo.Velocities]
        return self.cache.memo(HerdingOptions.models, *sections)

    def _traders(self, live: LiveRun[vo.HerdingRun]) -> Plot:
        run, model = live.recent, live.process.model
        assert isinstance(model, vo.HerdingModel)
        places, actions = self.cache.memo(_huddle, model, run)
        now = time.perf_counter()
        if self.playing and self._dots and len(self._dots[1]) == len(places):
            left = (self._dots[1] - places) * math.exp((self._dots[0] - now) / GLIDE_SECONDS)
            if abs(left).max() > 0.01:
                places = places + left
        self._dots = now, places
        groups = counted(run.groups[-1], "group")
        caption = f"Yesterday's move of {abs(run.returns[-2]):,} leaves {groups}."
        return self.cache.memo(groups_plot, places, actions, model.n0, caption)


def _huddle(model: vo.HerdingModel, run: vo.HerdingRun) -> tuple[Array, Array]:
    return huddle(*model.traders(run, -1))


def _measure(
    model: vo.HerdingModel,
    one_day: vo.OneDayModel,
    show_one_day: bool,
    sample: RunSettings,
    tail: float,
) -> Steps[HerdingViews | None]:
    return previewed(partial(_measure_days, model, one_day, show_one_day, tail), sample)


def _measure_days(
    model: vo.HerdingModel,
    one_day: vo.OneDayModel,
    show_one_day: bool,
    tail: float,
    sample: RunSettings,
    whose: str,
) -> Steps[HerdingViews | None]:
    run = yield from simulated(model, sample)
    series = {"returns": run.returns.astype(float), "trades": run.trades.astype(float)}
    if show_one_day:
        series["one_day"] = one_day.simulate(sample.days, sample.seed).returns
    tails = _tails(model, series, tail, whose)
    yield 0.9, HerdingViews(tails, None)
    cards: list[Card] = [plots.variance_plot(vo.variance_link(series["returns"]), model, one_day)]
    facts = {}
    if abs(run.returns).min() < abs(run.returns).max():
        memory = measure_memory(series["returns"], 100)
        cards.append(acf_plot(memory, title="How long herding is remembered"))
        facts = {f"acf_{lag}": float(memory.acfs.absolute[lag]) for lag in (1, 2, 10)}
    cards.append(whole_run_plot(model, sample, run.returns, plots.RETURN))
    yield 1.0, HerdingViews(tails, View("", cards, facts))


def _tails(model: vo.HerdingModel, series: dict[str, Array], tail: float, whose: str) -> View:
    tails = {name: measure_tail(plots.NAMES[name], values, tail) for name, values in series.items()}
    returns, trades = tails["returns"], tails["trades"]
    shuffled = measure_tail("Shuffled", stats.shuffled(series["returns"]), tail)
    paper = {"Paper": {"y": [published.MODEL_TAILS["returns"][0]]}}
    of_returns = [each for each in tails.values() if each is not trades]
    one_run: dict[str, Any] = {"whose": f"{whose}: ", "width": 4}
    cards = [
        tails_plot(of_returns, shuffled=shuffled, title="Tail of returns", **one_run),
        tails_plot([trades], symbol="Trades N", key="trades", title="Tail of trades", **one_run),
        hill_plot([*tails.values()], tail, width=4).plus(paper),
    ]
    facts = {f"hill_{name}": each.fit.exponent for name, each in tails.items() if each.fit}
    facts |= {"p": model.p, "sd": returns.sd, "mean_trades": trades.mean}
    owner = f"{whose}'" if whose.endswith("s") else f"{whose}'s"
    headline = f"{owner} returns have no tail exponent: {returns.problem}."
    if returns.fit:
        facts["largest_move"] = largest = float(returns.distribution.x[-1] / returns.sd)
        headline = f"{owner} largest return is {largest:.0f} standard deviations."
    return View(headline, cards, facts)


def _runs(sample: RunSettings) -> int:
    """Long runs differ less, so fewer give as close a mean."""
    return min(max(1_600_000 // sample.days, 4), 16)


def _headline(tails: View, mean: stats.Estimate | None, runs: int) -> str:
    """One run's exponent may be far from the model's, so only the mean of many is named."""
    over_runs = f" Over {runs} runs the tail exponent is {interval(mean)}." if mean else ""
    return tails.headline + over_runs


def _with_mean(tails: View, tail: float, mean: stats.Estimate | None) -> list[Card]:
    point = error_bars(MEAN_OF_RUNS, *(np.c_[[tail, *mean]] if mean else np.empty((4, 0))))
    return [c.plus(point) if isinstance(c, Plot) and c.key == "hill" else c for c in tails.cards]


def _scan_tails(
    model: vo.HerdingModel, one_day: vo.OneDayModel | None, sample: RunSettings, tail: float
) -> Steps[dict[str, vo.Scan] | None]:
    models: dict[str, vo.ReturnModel[Any]] = {"herding": model}
    models |= {"one_day": one_day} if one_day else {}
    scans: dict[str, vo.Scan] = {}
    for number, (name, each) in enumerate(models.items()):
        tails, sampling = (tail, *plots.TABLE_TAILS), sample.values() | {"runs": _runs(sample)}
        for done, scans[name] in vo.scan_tails_steps(each, tails, **sampling):
            yield (number + done) / len(models), None
    yield 1.0, scans


def _scan_omega(model: vo.HerdingModel, sample: RunSettings, tail: float) -> Steps[vo.Scan]:
    return vo.scan_omega_steps(model, tail=tail, **sample.values())


def _scan_traders(
    model: vo.HerdingModel, velocities: vo.Velocities, sample: RunSettings, tail: float
) -> Steps[vo.Scan]:
    return vo.scan_traders_steps(model, velocities, tail=tail, **sample.values())
