"""A model fitted to real returns, and how it fares against its rivals."""

from collections import Counter
from typing import Any

import holoviews as hv

from marketscope import volatility as vo
from marketscope.stats import Estimate
from marketscope.volatility.fitting import Comparison, Difference, Score
from marketscope.volatility.fitting.comparison import MAX_DAYS
from marketscope.volatility.fitting.contenders import BASELINE, CONTENDERS, OURS, PAPERS
from marketscope.volatility.noise import NOISES
from marketscope_app.plots.cards import Button, Datasets, Elements, Plot, Table
from marketscope_app.plots.cells import BLANK, Worded, figures, interval, number, p_value
from marketscope_app.plots.columns import Series, from_rows, label, labels, strokes
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import MUTED, SERIES, WARN

SYMBOLS = {"B_rise": "B₊", "B_fall": "B₋", "j0": "j₀", "dof": "ν"}
_LOOKS = {"Ours": SERIES[0], "The paper's": SERIES[1], "Rivals": MUTED}
_WHOSE = {OURS: "Ours", PAPERS: "The paper's"}
_LEAD = "{0:.1f} ({1:.1f} to {2:.1f})"
_SHOWN = {OURS: f"{OURS} (ours)", PAPERS: f"{PAPERS} (paper)"}


def fit_table(fit: vo.Fit[Any] | None, section: str, whose: str, **card: Any) -> Table:
    """`section` is the model's in a scenario."""
    cells: list[list[str | float]] = []
    buttons, caption = [], ""
    if fit:
        model = fit.model
        values = {
            name: float(f"{getattr(model, name):.4g}")
            for name in model.fields()
            if name in fit.robust_errors
        }
        for name in values:
            errors = [fit.standard_errors[name], fit.robust_errors[name]]
            shown = [figures(error, 2, "± ") for error in errors]
            cells.append([SYMBOLS.get(name, name), getattr(model, name), *shown])
        caption = f"{whose}{NOISES[model.noise]} noise; "
        caption += f"{fit.days:,} days, after M = {model.M} as history."
        if not fit.converged:
            caption += f" Not converged: {fit.reason}."
        elif fit.edges:
            caption += f" At a limit: {', '.join(SYMBOLS.get(name, name) for name in fit.edges)}."
        changes = {f"{section}.{name}": v for name, v in (values | {"M": model.M}).items()}
        changes |= {"data.model": section, "memory.model": section}
        effect = "Sets this model here and on the Memory page."
        send = Button("Send to the sliders", "use_fit", changes, effect, primary=True)
        buttons = [send] if fit.converged else []
    return Table(
        key="fit",
        title=f"The {section} model, fitted",
        caption=caption,
        help="The values under which these returns are most likely. The plain standard error "
        "trusts the model's noise. The robust one also holds if the real noise is of another kind.",
        columns=["Name", "Estimate", "Error", "Robust"],
        cells=cells,
        buttons=buttons,
        **card,
    )


def comparison_table(comparison: Comparison | None, whose: str, **card: Any) -> Table:
    cells: list[list[str | float]] = []
    ranked: list[Score] = []
    if comparison:
        ranked = sorted(comparison.scores, key=lambda score: (not score.converged, score.loss))
        for score in ranked:
            ours = None if score.name == OURS else comparison.difference(OURS, score.name)
            verdict = score.problem or _tested(ours)
            fitted = number(score.log_likelihood, "{:,.1f}"), number(score.bic, "{:,.1f}")
            name = Worded(_SHOWN.get(score.name, score.name), {"": score.name})
            cells.append([name, *fitted, number(score.loss, "{:.4f}"), verdict])
    return Table(
        key="comparison",
        title="Against six rivals, best forecasts first",
        caption=whose + standing(comparison) if comparison else "",
        help=f"All have Student's noise and are scored on the same days, {MAX_DAYS:,} at most, in "
        "percent. A higher log-likelihood is better. "
        "BIC charges for parameters, and the loss is minus the log-likelihood of a day "
        "that no fit saw: for both, lower is better. The last column is Diebold and Mariano's "
        "test of that loss. A model that fails is marked, and counts for nobody.",
        columns=["Model", "Log-lik.", "BIC", "Loss", "Ours is"],
        cells=cells,
        highlight=[place for place, score in enumerate(ranked) if score.name in _WHOSE],
        **card,
    )


def standing(comparison: Comparison) -> str:
    if OURS not in comparison.daily:
        return "Our model failed here, so it is not judged."
    rivals = [comparison.difference(OURS, name) for name in CONTENDERS if name not in _WHOSE]
    verdicts = Counter(each.verdict if each else "failed" for each in rivals)
    others = {"worse": "loses to {}", "undecided": "{} undecided", "failed": "{} failed"}
    rest = (f"; {words.format(verdicts[key])}" for key, words in others.items() if verdicts[key])
    wins = f"ours beats {verdicts['better']} of {len(rivals)}"
    return f"On {comparison.held_out:,} unseen days {wins}{''.join(rest)}."


def _tested(found: Difference | None) -> Worded:
    if not found:
        return Worded(BLANK, {"": ""})
    parts: dict[str, float | str] = {"": found.verdict, "p": found.p_value}
    return Worded(f"{found.verdict}, {p_value(found.p_value)}", parts)


def gains_plot(comparison: Comparison | None, **card: Any) -> Plot:
    names = [name for name in CONTENDERS if name != BASELINE]
    rows: dict[str, list[tuple[Any, ...]]] = {group: [] for group in _LOOKS}
    marks = []
    problems = {score.name: score.problem for score in comparison.scores} if comparison else {}
    for place, name in enumerate(names):
        if gain := comparison and comparison.difference(name, BASELINE):
            lead = _thousandths(gain)
            tip = f"{name}: {interval(lead, _LEAD)}"
            rows[_WHOSE.get(name, "Rivals")].append(
                (lead.value, place, tip, name, lead.low, lead.high)
            )
        elif problems.get(name):
            marks.append(label(f" {problems[name]}", 0, place, WARN, "left middle"))
    data: dict[str, Series] = {BASELINE: {"x": [0.0]}}
    for group, own in rows.items():
        data[group] = points = from_rows("x y tip name low high", own)
        places, ends = strokes(points["y"], points.pop("low"), points.pop("high"))
        data[f"{group}, interval"] = ends, places
    failed = f"{BASELINE} failed, so there is no baseline." if problems.get(BASELINE) else ""
    return Plot(
        key="gains",
        title=f"Forecasts against {BASELINE}",
        caption=failed or (standing(comparison) if comparison else ""),
        help="How much likelier each model made the last 30% of days, which its fit never saw, "
        "with 95% intervals. Right of the dashed line is better than GARCH. Two intervals can "
        "overlap and the models still differ clearly: the table has that test.",
        data=data | {"Failed": labels(*marks)},
        chart=_gains_chart,
        x=("gain", "Gain in log-likelihood, thousandths a day"),
        y=("contender", "Model"),
        ylim=(-0.6, len(names) - 0.4),
        yticks={place: _SHOWN.get(name, name) for place, name in enumerate(names)},
        pins=tuple(_LOOKS),
        **card,
    )


def _gains_chart(data: Datasets) -> Elements:
    drawn = [hv.VLines(data[BASELINE]), hv.Labels(data["Failed"])]
    for group, color in _LOOKS.items():
        drawn.append(hv.Curve(data[f"{group}, interval"]).opts(color=color, **QUIET))
        drawn.append(hv.Scatter(data[group]).opts(color=color, size=10))
    return drawn


def parts_table(comparison: Comparison | None, **card: Any) -> Table:
    def row(part: str, gain: Difference | None) -> list[str]:
        if not gain:
            return [part, interval(None), "a fit failed"]
        verdict = {"better": "helps", "worse": "harms"}.get(gain.verdict, "unclear")
        return [part, interval(_thousandths(gain), _LEAD), verdict]

    return Table(
        key="parts",
        title="What each part of ours adds",
        caption="In thousandths of log-likelihood on an unseen day, with 95% intervals.",
        help="The leverage model against itself, fitted again without one part. The C term is the "
        "sum of past daily moves. The horizons are both B terms, and the asymmetry is the "
        "difference between B₊ and B₋, so those two overlap.",
        columns=["Part", "Gain", "Verdict"],
        cells=[row(*part) for part in comparison.parts.items()] if comparison else [],
        **card,
    )


def _thousandths(gain: Difference) -> Estimate:
    return Estimate(*(1000 * each for each in gain.lead))
