"""A page with a model that runs day by day, beside a measured sample."""

from collections.abc import Callable, Generator
from typing import Generic, TypeVar

import numpy as np

from marketscope import stats
from marketscope import volatility as vo
from marketscope.experiments.estimators import Estimators, RunSettings
from marketscope.steps import Steps
from marketscope.volatility.model import AnyRun
from marketscope.volatility.warm_up import warm_up
from marketscope_app.pages.base import Page
from marketscope_app.pages.changes import ChangeLog
from marketscope_app.plots.cards import Note
from marketscope_app.plots.returns.daily import Timeline
from marketscope_app.scenario import Scenario
from marketscope_app.sections import FITTED
from marketscope_app.session.content import Playback

Value = TypeVar("Value")

PREVIEW_DAYS = 100_000
MEASURING = Note(key="unmeasured", title="Tails and memory", text="Measuring…", width=12)


class LiveRun(Generic[AnyRun]):
    """The latest days of a process that follows the sliders. It notes each change, for replay."""

    def __init__(self, model: vo.ReturnModel[AnyRun], seed: int, span: int) -> None:
        self.seed, self.timeline = seed, Timeline(span)
        self.problem = ""  # why the run has ended
        self.total_return = 0.0
        self._first, self._settled = model, True
        self._changes = ChangeLog(drag=span / 20, model="process.model")
        try:
            self._begin(span)
        except vo.ExplosionError:
            self._settled = False  # start from calm instead, so that the explosion can be watched
            self._begin(0)

    def _begin(self, days: int) -> None:
        self.process = self._first.start(self.seed, self._settled)
        self.recent = self.process.advance(days) if days else self.process.allocate(0)
        self.timeline.today, self.total_return = days, float(self.recent.returns.sum())

    def advance(self, model: vo.ReturnModel[AnyRun], days: int) -> None:
        if self.problem:
            return
        timeline = self.timeline
        self._changes.note(timeline.today, self.process.model, model)
        self.process.model, timeline.changes = model, self._changes.marks
        for done in range(0, days, model.days_per_step):
            try:
                new = self.process.advance(min(days - done, model.days_per_step))
            except vo.ExplosionError as error:
                self.problem = str(error)
                return
            old, latest = self.recent.arrays().values(), new[-timeline.span :].arrays().values()
            joined = map(np.concatenate, zip(old, latest, strict=True))
            self.recent = type(new)(*joined)[-timeline.span :]
            timeline.today += len(new)
            self.total_return += float(new.returns.sum())

    def script(self) -> list[str]:
        """The start of a script, which leaves the days in view in `recent`, a list of runs."""
        options = f"seed={self.seed}" + ("" if self._settled else ", burn_in=False")
        lines = [
            "from contextlib import suppress",
            "",
            "from marketscope import stats, volatility as vo",
            "",
            "# The days in view",
            f"process, recent = vo.{self._first!r}.start({options}), []",
        ]
        first_shown = self.timeline.today - len(self.recent)
        for start, end, changes in self._changes.stretches(self.timeline.today):
            if (unseen := min(end, first_shown) - start) > 0:
                lines.append(f"process.skip({unseen})")
            if (seen := end - max(start, first_shown)) > 0:
                lines.append(f"recent.append(process.advance({seen}))")
            lines += changes
        return [*lines, "", "# The measured run"]


class DailyPage(Page, Generic[AnyRun]):
    kernels = (warm_up,)
    span: int  # days in view
    days_per_second: float

    _live: LiveRun[AnyRun] | None = None

    def model(self, scenario: Scenario) -> vo.ReturnModel[AnyRun]:
        raise NotImplementedError

    def playback(self, scenario: Scenario) -> Playback:
        return Playback(self.days_per_second, "sample.seed", settled=self.span)

    def advance(self, scenario: Scenario, steps: int) -> None:
        self.live(scenario).advance(self.model(scenario), steps)

    def restart(self) -> None:
        self._live = None

    def live(self, scenario: Scenario) -> LiveRun[AnyRun]:
        """The run in progress. One that has exploded starts again once the model is changed."""
        live, model, seed = self._live, self.model(scenario), scenario[RunSettings].seed
        mended = live and live.problem and live.process.model.key() != model.key()
        if not live or live.seed != seed or mended or type(live.process.model) is not type(model):
            live = self._live = LiveRun(model, seed, self.span)
        return live


def simulated(
    model: vo.ReturnModel[AnyRun], sample: RunSettings
) -> Generator[tuple[float, None], None, AnyRun]:
    """For `run = yield from simulated(...)` in a job. A short run takes no step of its own."""
    for done, run in model.simulate_steps(sample.days, sample.seed):
        if sample.days > model.days_per_step:
            yield 0.8 * done, None
        if done == 1:
            whole = run
    return whole


def previewed(
    measure: Callable[[RunSettings, str], Steps[Value | None]], sample: RunSettings
) -> Steps[Value | None]:
    """`measure(sample, words for it)`; if the run is long, that of its first days meanwhile."""
    shown, before = None, 0.0
    if sample.days > 2 * PREVIEW_DAYS:
        before, words = PREVIEW_DAYS / sample.days, f"The first {PREVIEW_DAYS:,} days"
        for done, shown in measure(sample.replace(days=PREVIEW_DAYS), words):
            yield before * done, shown
    for done, found in measure(sample, "This run"):
        yield before + (1 - before) * done, found or shown


def path_controls(section: str, scenario: Scenario) -> list[str]:
    """The sliders of the horizon or the leverage model, those that matter most on top."""
    model, last = scenario[FITTED[section]], ("A", "M", "noise", "dof")
    own = [name for name in model.fields() if name not in last]
    return [f"{section}.{name}" for name in (*own, *last[: 3 + (model.noise == "student")])]


def model_ranges(bands: vo.EnsembleBands | None, settings: Estimators) -> dict[str, stats.Estimate]:
    """The exponents and facts of a model's runs, with the gammas on the present lag window."""
    if not bands:
        return {}
    hill = {name: each for name, each in bands.exponents.items() if name == "hill"}
    return hill | bands.facts | bands.gammas(settings.window, settings.log_lags)


def printing(*exponents: str) -> list[str]:
    """Lines of a script that print those of these expressions that have a value."""
    guard = "with suppress(stats.NoExponentError):"
    return [line for each in exponents for line in (guard, f"    print({each})")]
