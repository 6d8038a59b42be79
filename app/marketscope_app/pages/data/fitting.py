"""The fit and the comparison of the longest series in view, which two views show."""

from typing import Any, NamedTuple

from marketscope import volatility as vo
from marketscope.steps import Steps
from marketscope.volatility.fitting import Comparison, compare_models_steps
from marketscope.volatility.fitting.contenders import BASELINE, OURS, PAPERS
from marketscope_app.compute.jobs import Progress, at_end
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.pages.data.selection import Chosen, Selection
from marketscope_app.plots.cards import Table
from marketscope_app.plots.returns.fits import comparison_table, fit_table
from marketscope_app.scenario import Scenario
from marketscope_app.sections import FITTED, Data


def model_to_fit(scenario: Scenario) -> tuple[str, str]:
    """Its section, and the noise that its sliders give it."""
    section = scenario[Data].fitted
    return section, scenario[FITTED[section]].noise


class Fitting(NamedTuple):
    fit: Progress[vo.Fit[Any] | None]
    comparison: Progress[Comparison | None]
    fit_table: Table
    comparison_table: Table

    def facts(self) -> dict[str, float | str]:
        facts: dict[str, float | str] = {}
        if fit := self.fit.value:
            facts |= {f"fit_{name}": getattr(fit.model, name) for name in fit.robust_errors}
        if found := self.comparison.value:
            best = {measure: found.best(measure) for measure in ("bic", "loss")}
            facts |= {f"best_{measure}": score.name for measure, score in best.items() if score}
            if sound := [score for score in found.scores if score.converged]:
                facts["worst_loss"] = max(sound, key=lambda score: score.loss).name
            gains = {
                f"gain_{name.lower()}": found.difference(name, BASELINE) for name in (OURS, PAPERS)
            }
            gains |= {f"part_{name.split()[0].lower()}": gain for name, gain in found.parts.items()}
            facts |= {name: 1000 * gain.lead.value for name, gain in gains.items() if gain}
        return facts


def fitting(cache: ResultCache, scenario: Scenario, chosen: Chosen, quick: bool = False) -> Fitting:
    (section, noise), whose = model_to_fit(scenario), chosen.overview.whose
    fit = cache.job(_fit_steps, chosen.selection, section, noise, quick=quick)
    comparison = cache.job(_comparison_steps, chosen.selection)
    return Fitting(
        fit,
        comparison,
        cache.memo(fit_table, fit.value, section, whose, job=fit, width=4, rows=0),
        cache.memo(comparison_table, comparison.value, whose, job=comparison, rows=0),
    )


def script(scenario: Scenario) -> list[str]:
    section, noise = model_to_fit(scenario)
    return [
        f"fit = vo.{FITTED[section].__name__}.fit(series[0].returns, noise={noise!r})",
        "comparison = vo.fitting.compare_models(100 * series[0].returns)",
    ]


def _fit_steps(selection: Selection, section: str, noise: str) -> Steps[vo.Fit[Any] | None]:
    return FITTED[section].fit_steps(selection.used()[0].returns, noise=noise)


def _comparison_steps(selection: Selection) -> Steps[Comparison | None]:
    return at_end(compare_models_steps(100 * selection.used()[0].returns), lambda found: found)
