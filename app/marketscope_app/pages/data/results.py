"""The Data page's cards and sentence: what all its views share, and the choice among them."""

from dataclasses import replace

from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.pages.data import facts, forecasts, notices, stocks, volumes
from marketscope_app.pages.data.selection import Chosen, Selection, overview_steps
from marketscope_app.scenario import Scenario
from marketscope_app.sections import Data
from marketscope_app.session.content import View

# Each has the keys of its `CARDS`, a `view` and the last lines of a `script`.
VIEWS = {"facts": facts, "forecasts": forecasts, "volumes": volumes, "stocks": stocks}


def results(cache: ResultCache, scenario: Scenario, selection: Selection) -> View:
    loading = cache.job(overview_steps, selection, quick=True)
    if not (overview := loading.latest):
        return notices.nothing(loading, [], selection)
    view: View = VIEWS[scenario[Data].view].view(
        cache, scenario, Chosen(selection, overview, loading)
    )
    warned = cache.memo(notices.warnings_note, overview)
    return replace(view, cards=[warned, *view.cards]) if warned else view
