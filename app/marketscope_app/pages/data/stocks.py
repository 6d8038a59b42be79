"""Does the paper hold stock by stock? A row for each, and their pooled tails."""

from dataclasses import replace

from marketscope.experiments.estimators import Estimators
from marketscope.experiments.stocks import Stock, measure_stocks_steps
from marketscope.steps import Steps
from marketscope.volatility import published
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.pages.data import notices
from marketscope_app.pages.data.fitting import model_to_fit
from marketscope_app.pages.data.measuring import Tails, tails_steps
from marketscope_app.pages.data.selection import Chosen, Overview, Selection
from marketscope_app.pages.data.volumes import volume_tails
from marketscope_app.plots.cards import Card, based_on
from marketscope_app.plots.returns import stocks as plots
from marketscope_app.plots.returns.tails import tails_plot
from marketscope_app.scenario import Scenario
from marketscope_app.sections import FITTED
from marketscope_app.session.content import View

CARDS = ["wedge", "tails", "volume-tails", "stocks"]
AT_ONCE = 200_000  # days; the fits to more wait for a click
_UPDATES = 8  # of a table that is filling up


def view(cache: ResultCache, scenario: Scenario, chosen: Chosen) -> View:
    selection = chosen.selection
    settings = scenario[Estimators]
    section, noise = model_to_fit(scenario)
    measuring = cache.job(_stocks_steps, selection, settings, None, None, quick=True)
    pooling = cache.job(tails_steps, selection, settings, quick=True)
    stocks, fitting = measuring.latest or [], measuring
    if measuring.done:
        many = chosen.overview.days > AT_ONCE
        fitting = cache.job(_stocks_steps, selection, settings, section, noise, on_click=many)
    fitted = fitting.value or []
    names = FITTED[section].form.names(noise)
    title = f"A row for each, with the {section} model's fit"
    table = cache.memo(_table, measuring.latest, fitting.value, tuple(names))
    cards = based_on(measuring, replace(cache.memo(_wedge, measuring.latest), job=measuring))
    if pooled := pooling.latest:
        cards += based_on(pooling, *cache.memo(_pooled, pooled))
    else:
        cards += [replace(each, width=8) for each in notices.nothing(pooling, [], selection).cards]
    cards.append(replace(table, title=title, job=fitting, basis=measuring))

    inside, both = plots.wedge_count(stocks)
    facts: dict[str, float] = {
        "stocks": len(stocks),
        "in_wedge": inside,
        "fitted": sum(bool(s.fit) for s in fitted),
    }
    headline = f"{inside:,} of {both:,} series with a memory lie in the paper's wedge."
    if not measuring.done:
        headline = f"{len(stocks):,} of {len(selection.sources):,} series are measured."
    if pooled and (fit := pooled.returns.fit):
        papers = published.DATA_TAILS["returns"][0]
        headline += f" Pooled ξ = {fit.exponent:.2f}; the paper has {papers}."
        facts["hill"] = fit.exponent
    return View(headline, cards, facts, basis=measuring)


def script(scenario: Scenario, overview: Overview) -> list[str]:
    (section, noise), settings = model_to_fit(scenario), scenario[Estimators]
    return [
        f"settings = estimators.{settings!r}",
        f"rows = stocks.measure_stocks(series, settings, vo.{FITTED[section].__name__}, {noise!r})",
        "pooled = analysis.measure(analysis.poolable(series)[0], settings)",
        'print(*(each.row() for each in rows), pooled.exponents, sep="\\n")',
    ]


def _stocks_steps(
    selection: Selection, settings: Estimators, section: str | None, noise: str | None
) -> Steps[list[Stock] | None]:
    overview = selection.overview()
    within, shown = {series.name for series in overview.within}, None
    absent = [Stock(name, why) for name, why in overview.left_out.items() if name not in within]
    model = FITTED[section] if section else None
    for done, stocks in measure_stocks_steps(overview.within, settings, model, noise):
        if len(stocks) >= len(shown or ()) + max(len(within) / _UPDATES, 20):
            shown = stocks
        yield done, shown
    yield 1.0, [*stocks, *absent]


def _wedge(stocks: list[Stock] | None) -> Card:
    return plots.wedge_plot(stocks or [], width=4)


def _table(
    measured: list[Stock] | None, fitted: list[Stock] | None, names: tuple[str, ...]
) -> Card:
    """Rows get their fits from the top down."""
    stocks = [*(fitted or []), *(measured or [])[len(fitted or []) :]]
    cut = f"The first {plots.MOST_ROWS} of {len(stocks):,}; the CSV has all."
    caption = cut if len(stocks) > plots.MOST_ROWS else ""
    return plots.stocks_table(stocks, names, title="", caption=caption, width=12)


def _pooled(pooled: Tails) -> list[Card]:
    returns = tails_plot([pooled.returns], title=f"Tail of returns: {pooled.name}", width=4)
    return [returns, volume_tails(pooled, None, width=4)]
