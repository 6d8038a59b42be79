"""The controls of the auction model."""

from collections.abc import Sequence

from marketscope import fragmentation as fr
from marketscope.fragmentation.model import BY_CLASS, CLASSES, FEES, MARKETS
from marketscope.fragmentation.phases.warm_up import warm_up as phase_kernels
from marketscope.fragmentation.theory.trader import Action
from marketscope.steps import Steps
from marketscope_app.compute.jobs import at_end
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.plots.cards import Button
from marketscope_app.plots.markets.plane import difference
from marketscope_app.plots.palette import CLASSES as CLASS_COLORS
from marketscope_app.plots.palette import WARN
from marketscope_app.scenario import Scenario
from marketscope_app.sections import PopulationOptions
from marketscope_app.session.content import Event
from marketscope_app.session.controls import Control, Group, Setting
from marketscope_app.widgets.slider import Mark


def model_groups(model: fr.Model, thresholds: Sequence[Mark], running: bool) -> list[Group]:
    """The few controls that matter, and the rest folded away. `running`: a population is live."""
    counts: list[Control] = [
        Button(
            f"{verb} {what}",
            f"resize {what}",
            change,
            help="Starts the run again." if running else "",
            enabled=low <= count + change <= high,
        )
        for what, count, (low, high) in (
            ("market", model.markets, MARKETS),
            ("class", model.classes, CLASSES),
        )
        for verb, change in (("Add", 1), ("Remove", -1))
    ]
    run = [Setting(path, restarts=True) for path in ("run.traders", "run.seed") if running]
    main: list[Control] = ["markets.theta", Setting("markets.beta", thresholds)]
    return [
        Group("Markets and traders", [*main, "markets.r", "markets.p_buy"]),
        Group("Fees", [f"markets.{fee}" for fee in FEES], folded=True),
        Group("Population", [*counts, *run, Setting("markets.sizes", restarts=running)], True),
        Group("Orders", ["markets.delta", "markets.sigma_bid", "markets.sigma_ask"], folded=True),
    ]


def threshold_marks(cache: ResultCache, model: fr.Model, action: Action = "gaussian") -> list[Mark]:
    """The values of β at which peaks appear, for the other parameters as they stand."""
    # With a β for each class, no one slider could carry them.
    if isinstance(model.beta, tuple) or not cache.ready(phase_kernels):
        return []
    others = cache.ignoring(cache.memo(fr.Model.with_slow_r, model), "beta")
    return cache.job(_threshold_steps, others, action).latest or []


def _threshold_steps(model: fr.Model, action: Action) -> Steps[list[Mark] | None]:
    return at_end(fr.thresholds_steps(model, action=action), _marks)


def _marks(thresholds: fr.Thresholds) -> list[Mark]:
    return [
        Mark(
            each.beta,
            f"1/β = {each.inverse_beta:.4f}: {each.name}",
            WARN if each.kind == "strong" else CLASS_COLORS[each.trader_class],
        )
        for each in thresholds
        if not each.past_onset
    ]


def axis_menus(model: fr.Model, display: PopulationOptions) -> list[Control]:
    """With four markets or more, which two differences to plot."""
    if model.markets <= 3:
        return []
    axes, names = (
        display.axes(model.markets),
        {m: difference(m)[1] for m in range(1, model.markets)},
    )
    return [
        Setting(path, options={m + 1: names[m] for m in names if m != other}, value=own + 1)
        for path, (own, other) in (("watch.across", axes), ("watch.up", axes[::-1]))
    ]


def resize(scenario: Scenario, event: Event) -> Scenario | None:
    """Add a fair market with the last one's fees or an unbiased class, or remove the last."""
    model, display = scenario[fr.Model], scenario[PopulationOptions]

    def resized(values: tuple[float, ...], new: float) -> tuple[float, ...]:
        return (*values, new) if event.value > 0 else values[:-1]

    def following(names: Sequence[str]) -> dict[str, tuple[float, ...]]:
        own = {name: getattr(model, name) for name in names}
        return {name: resized(x, x[-1]) for name, x in own.items() if isinstance(x, tuple)}

    if event.action == "resize market":
        model = model.replace(theta=resized(model.theta, 0.5), **following(FEES))
        across, up = (market + 1 for market in display.axes(max(model.markets, 3)))
        return scenario.with_sections(model, display.replace(across=across, up=up))
    if event.action == "resize class":
        model = model.replace(p_buy=resized(model.p_buy, 0.5), **following(BY_CLASS))
        return scenario.with_sections(model)
    return None
