"""What `marketscope analyse` finds for a series, as a row of its table and a part of its JSON."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.experiments.estimators import Estimators
from marketscope.experiments.stocks import Row, Stock, fit_stock_steps, measure_stock
from marketscope.steps import finish
from marketscope.threads import CORES
from marketscope.volatility.calibration import omega_at, omega_scan_steps
from marketscope.volatility.fitting import Difference, compare_models
from marketscope.volatility.fitting.contenders import BASELINE, OURS

Report = dict[str, Any]
_OMEGAS = {"omega": ("hill", "returns"), "volume_omega": ("volume_hill", "trades")}


@dataclass(frozen=True)
class Work:
    """What the options ask for."""

    settings: Estimators
    model: type[vo.PathModel]
    noise: str | None
    fit: bool
    compare: bool
    backtest: bool
    omega: bool


@dataclass(frozen=True)
class Analysis:
    stock: Stock
    further: Report = field(default_factory=dict)  # the JSON beside what the stock holds
    columns: Row = field(default_factory=dict)  # the same for the table

    def row(self) -> Row:
        row = self.stock.row()
        failed = (f"No {key}: {why}." for key, why in self.further.get("skipped", {}).items())
        note = " ".join(filter(None, [row.pop("note"), *failed]))
        return row | self.columns | {"note": note}

    def report(self) -> Report:
        """An exponent that doesn't exist is None, and `problems` says why."""
        stock = self.stock
        if not (measured := stock.measured):
            return {"error": stock.problem}
        names = dict.fromkeys(["hill", "gamma1", "gamma2", *measured.exponents, *measured.problems])
        report: Report = {"first": stock.first, "last": stock.last, "returns": measured.returns}
        report |= {name: measured.exponents.get(name) for name in names}
        report |= {"settings": measured.suited.settings.values(), "problems": measured.problems}
        report |= {"adjustments": measured.suited.remarks, "fit": stock.fit and _fit(stock.fit)}
        said = {"fit_problem": stock.fit_problem, "stale": stock.problem}
        return _plain(report | {key: words for key, words in said.items() if words} | self.further)

    def plus(self, key: str, find: Callable[[], tuple[Report, Row]]) -> "Analysis":
        """With a further result, or with the reason why there is none."""
        try:
            report, columns = find()
        except ValueError as error:
            report, columns = {"skipped": self.further.get("skipped", {}) | {key: str(error)}}, {}
        return replace(self, further=self.further | report, columns=self.columns | columns)

    def with_omega(self, work: Work) -> "Analysis":
        result, measured = self, self.stock.measured
        for key, (exponent, of) in _OMEGAS.items():
            if work.omega and measured and (fit := measured.tails.get(exponent)):
                tail = measured.suited.settings.tail
                result = result.plus(key, partial(_omega, key, fit, of, tail))
        return result


def analysed(series: prices.Series, work: Work) -> Analysis:
    stock = measure_stock(series, work.settings)
    returns, noise = series.returns, work.noise or "student"
    if not stock.measured:
        return Analysis(stock)
    if work.fit:
        stock = finish(fit_stock_steps(stock, series, work.model, work.noise))
    read = {"understood": series.understood, "notes": series.notes, "suspects": series.suspects}
    result = Analysis(stock, read).with_omega(work)
    if work.compare:
        result = result.plus("comparison", lambda: _comparison(returns, noise))
    if work.backtest:
        result = result.plus("backtest", lambda: _backtest(returns, work.model, noise))
    return result


def _fit(fit: vo.Fit[Any]) -> Report:
    kept = ("standard_errors", "robust_errors", "intervals", "log_likelihood", "days", "converged")
    values = {name: getattr(fit.model, name) for name in (*fit.robust_errors, "M", "noise")}
    found = {key: getattr(fit, key) for key in (*kept, "reason", "edges")}
    return {"model": type(fit.model).__name__, **values, **found}


def _comparison(returns: Floats, noise: str) -> tuple[Report, Row]:
    found, scores, columns = compare_models(returns, noise=noise), [], {}
    for score in found.scores:
        gain, ours = found.difference(score.name, BASELINE), found.difference(OURS, score.name)
        against = {"gain": gain and gain.lead, "leverage_lead": _difference(ours)}
        scores.append(score._asdict() | {"noise": noise} | against)
        columns[f"gain_{score.name}"] = gain and gain.lead.value
        columns |= {} if score.name == OURS else {f"p_{score.name}": ours and ours.p_value}
    parts = {name: _difference(gain) for name, gain in found.parts.items()}
    return {"comparison": scores, "contributions": parts}, columns


def _difference(found: Difference | None) -> Report | None:
    return found and {**found.lead._asdict(), "p_value": found.p_value, "verdict": found.verdict}


def _backtest(returns: Floats, model: type[vo.PathModel], noise: str) -> tuple[Report, Row]:
    test = vo.backtest(returns, model, noise=noise)
    counts = {"days": len(test.returns), "breaches": int(test.breaches.sum()), "level": test.level}
    counts |= {key: getattr(test, key) for key in ("coverage", "independence", "unconverged")}
    report = counts | {"noise": noise, "shortfall_ratio": test.shortfall_ratio}
    return {"backtest": report}, {f"backtest_{key}": value for key, value in counts.items()}


def _omega(key: str, fit: stats.TailFit, of: str, tail: float) -> tuple[Report, Row]:
    found = omega_at(fit, _omega_scan(tail), of)
    columns = dict(zip((key, f"{key}_low", f"{key}_high"), found.omega, strict=True))
    return {key: {**found.omega._asdict(), "robust": found.robust, "span": found.span}}, columns


@cache
def _omega_scan(tail: float) -> vo.Scan:
    return finish(omega_scan_steps(vo.HerdingModel(), tail, threads=CORES))


def _plain(value: Any) -> Any:
    """As JSON can hold it: named tuples by their fields, and None for what is not finite."""
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    return None if isinstance(value, float) and not math.isfinite(value) else value
