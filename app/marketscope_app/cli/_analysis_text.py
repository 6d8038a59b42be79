"""The JSON of `marketscope analyse` for one series, as lines to read."""

from collections.abc import Iterator
from typing import Any

Report = dict[str, Any]
Lines = Iterator[tuple[str, str]]

_EXPONENTS = {"hill": "Tail exponent", "gamma1": "γ₁ of |r|", "gamma2": "γ₂ of r²"}
_EXPONENTS |= {"volume_hill": "Volume's tail", "raw_volume_hill": "With its trend"}
_OMEGAS = {"omega": "ω from returns", "volume_omega": "ω from volumes"}
_LIKELIHOOD = "{log_likelihood:.1f} on {days:,} days, M = {M}, returns as fractions"
_SCORE = "log-likelihood {log_likelihood:.1f}, BIC {bic:.1f}, out-of-sample loss {loss:.4f}"


def text(name: str, report: Report) -> str:
    if "error" in report:
        return f"{name}: {report['error']}"
    span = f" from {report['first']} to {report['last']}" if report["first"] else ""
    rows = [*report.get("understood", {}).items(), *_exponents(report), *_fit(report)]
    rows += [*_comparison(report), *_backtest(report)]
    rows += [(f"No {key.replace('_', ' ')}", why) for key, why in report.get("skipped", {}).items()]
    notes = [report.get("stale"), *report.get("notes", ()), *report["adjustments"]]
    rows += [("Note", note) for note in notes if note]
    heading = f"{name}: {report['returns']:,} returns{span}"
    return "\n".join([heading, *(f"  {label:<16}{words}" for label, words in rows)])


def _interval(found: Report) -> str:
    """An open end lies beyond the `span` in which the value could be found, if there is one."""
    low, high = (found[end] is not None and f"{found[end]:.2f}" for end in ("low", "high"))
    if span := found.get("span"):
        low, high = low or f"below {span[0]:g}", high or f"above {span[1]:g}"
    return f"{found['value']:.2f}" + (f" ({low} to {high})" if low and high else "")


def _exponents(report: Report) -> Lines:
    settings = report["settings"]
    lags = "lags {first_lag} to {last_lag}".format(**settings)
    top = f"top {100 * settings['tail']:.3g}%"
    for key, words in _EXPONENTS.items():
        if found := report.get(key):
            detrended = ", without its trend" if key == "volume_hill" else ""
            yield words, f"{_interval(found)}, {top if 'hill' in key else lags}{detrended}"
        elif key in report:
            yield words, f"none: {report['problems'][key]}"
    yield from ((words, _interval(report[key])) for key, words in _OMEGAS.items() if key in report)


def _fit(report: Report) -> Lines:
    if "fit_problem" in report:
        yield "Not fitted", report["fit_problem"]
    if not (fit := report["fit"]):
        return
    yield "Model", "{model}, {noise} noise".format(**fit)
    for key, robust in fit["robust_errors"].items():
        spread = f" ± {fit['standard_errors'][key]:.2g} (robust ± {robust:.2g})" if robust else ""
        edge = ", at its limit" if key in fit["edges"] else ""
        yield f"Fitted {key}", f"{fit[key]:.4g}{spread}{edge}"
    yield "Log-likelihood", _LIKELIHOOD.format(**fit)
    if not fit["converged"]:
        yield "Not converged", fit["reason"]


def _comparison(report: Report) -> Lines:
    for place, score in enumerate(report.get("comparison", [])):
        if not place:
            yield "Compared", f"with {score['noise']} noise"
        ours, words = score["leverage_lead"], score["problem"] or _SCORE.format(**score)
        tested = ours and score["name"] != "Leverage"
        yield (
            score["name"],
            words + ("; ours: {verdict}, p = {p_value:.2g}".format(**ours) if tested else ""),
        )
    for part, gain in report.get("contributions", {}).items():
        adds = (
            gain and f"adds {1000 * gain['value']:.1f} thousandths a day, p = {gain['p_value']:.2g}"
        )
        yield part, adds or "not judged, as a fit failed"


def _backtest(report: Report) -> Lines:
    if test := report.get("backtest"):
        expected, failed = test["level"] * test["days"], test["unconverged"]
        counts = "{breaches} in {days:,} days with {noise} noise".format(**test)
        yield (
            "Breaches",
            f"{counts}, {expected:.1f} expected"
            + (f"; {failed} fits not converged" if failed else ""),
        )
        for key in ("coverage", "independence"):
            yield key.capitalize(), "untested" if test[key] is None else f"p = {test[key]:.2g}"
        if ratio := test["shortfall_ratio"]:
            yield "Shortfall", f"losses were {_interval(ratio)} times those expected"
