"""The second paper's test on many stocks: a row for each, whatever is wrong with the others."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from marketscope import prices
from marketscope import volatility as vo
from marketscope.errors import sentence
from marketscope.experiments.analysis import Measurement, measure
from marketscope.experiments.estimators import Estimators
from marketscope.stats.series import staleness
from marketscope.steps import Steps, finish, steps_of

__all__ = ["Stock", "measure_stocks", "measure_stocks_steps"]

_EXPONENTS = ("hill", "gamma1", "gamma2", "volume_hill")
Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Stock:
    """One series' exponents and fit, from `measure_stocks`. `row()` gives them as plain values.

    Attributes
    ----------
    name : str
        The series'.
    problem : str
        Why it has no measurement, or one that is not to be trusted.
    measured : Measurement or None
        With its `exponents`.
    first, last : str or None
        The dates of its returns.
    warnings : tuple of str
        The reader's.
    fit : Fit or None
        If one was asked for, and could be made.
    fit_problem : str
        Why it could not.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012), Eq. 12.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope.experiments.stocks import measure_stocks
    >>> measure_stocks([prices.builtin("sp500")])[0].in_wedge
    True
    """

    name: str
    problem: str = ""
    measured: Measurement | None = None
    first: str | None = None
    last: str | None = None
    warnings: tuple[str, ...] = ()
    fit: vo.Fit[Any] | None = None
    fit_problem: str = ""

    @property
    def gammas(self) -> tuple[float, float] | None:
        """γ₁ and γ₂, if it has both and no problem."""
        found = self.measured.exponents if self.measured and not self.problem else {}
        if "gamma1" in found and "gamma2" in found:
            return found["gamma1"].value, found["gamma2"].value
        return None

    @property
    def in_wedge(self) -> bool | None:
        """Whether γ₁ ≤ γ₂ ≤ 2γ₁, as the paper's Eq. 12 has it."""
        return None if not (both := self.gammas) else both[0] <= both[1] <= 2 * both[0]

    @property
    def note(self) -> str:
        """All that a reader of its row should know."""
        notes = [self.problem, self.fit_problem and f"not fitted: {self.fit_problem}"]
        if fit := self.fit:
            edges = f"at a limit: {', '.join(fit.edges)}" if fit.edges else ""
            notes.append(edges if fit.converged else f"not converged: {fit.reason}")
        if self.measured:
            notes += self.measured.suited.remarks
            notes += [f"no {name}: {why}" for name, why in self.measured.problems.items()]
        return " ".join(dict.fromkeys(sentence(note) for note in (*notes, *self.warnings) if note))

    def row(self) -> Row:
        """Plain values by column; NaN or None where there is none. Errors are the robust ones."""
        row: Row = {"series": self.name, "first": self.first, "last": self.last}
        row["returns"] = self.measured.returns if self.measured else None
        found = self.measured.exponents if self.measured else {}
        for name in _EXPONENTS:
            columns = (name, f"{name}_low", f"{name}_high")
            row |= zip(columns, found.get(name, [math.nan] * 3), strict=True)
        row["in_wedge"] = self.in_wedge
        for name in ("tail", "first_lag", "last_lag"):
            row[name] = getattr(self.measured.suited.settings, name) if self.measured else None
        if fit := self.fit:
            row |= {"model": type(fit.model).__name__, "noise": fit.model.noise, "M": fit.model.M}
            for name, error in fit.robust_errors.items():
                row |= {name: getattr(fit.model, name), f"{name}_error": error}
            row |= {"log_likelihood": fit.log_likelihood, "converged": fit.converged}
        return row | {"note": self.note}


def measure_stock(series: prices.Series, settings: Estimators) -> Stock:
    first, last = (None, None) if series.dates is None else map(str, series.dates[[0, -1]])
    suspects = tuple(f"Suspicious return, {suspect}" for suspect in series.suspects)
    stock = Stock(
        series.name, staleness(series.returns), None, first, last, series.warnings + suspects
    )
    try:
        return replace(stock, measured=measure([series], settings))
    except ValueError as error:
        return replace(stock, problem=str(error) if series.returns.any() else stock.problem)


def fit_stock_steps(
    stock: Stock, series: prices.Series, model: type[vo.PathModel], noise: str | None = None
) -> Steps[Stock]:
    """The stock with its fit, or with the reason why it has none."""
    try:
        for done, fit in model.fit_steps(series.returns, noise=noise):
            yield done, replace(stock, fit=fit) if fit else stock
    except ValueError as error:
        yield 1.0, replace(stock, fit_problem=str(error))


def measure_stocks(
    series: Iterable[prices.Series],
    settings: Estimators | None = None,
    model: type[vo.PathModel] | None = None,
    noise: str | None = None,
) -> list[Stock]:
    """Measure the tail, memory and volumes of many series.

    A bad one gets a note, and the rest go on.

    Parameters
    ----------
    series : iterable of prices.Series
        The stocks.
    settings : Estimators, optional
        The tail and the lags to fit.
    model : type, optional
        `HorizonModel` or `LeverageModel`, to fit to each.
    noise : {"normal", "student"}, optional
        That of the fits; by default the model's usual kind.

    Returns
    -------
    list of Stock
        What the reader set aside comes last.

    References
    ----------
    The manual, docs/stocks.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope.experiments.stocks import measure_stocks
    >>> [stock.name for stock in measure_stocks(map(prices.builtin, prices.INDICES))]
    ['S&P 500', 'NASDAQ Composite']
    """
    return finish(measure_stocks_steps(series, settings, model, noise))


@steps_of(measure_stocks)
def measure_stocks_steps(
    series: Iterable[prices.Series],
    settings: Estimators | None = None,
    model: type[vo.PathModel] | None = None,
    noise: str | None = None,
) -> Steps[list[Stock]]:
    """`measure_stocks` in short steps.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope.experiments import stocks
    >>> steps = stocks.measure_stocks_steps([prices.builtin("ibm")])
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    parts, settings, stocks = list(series), settings or Estimators(), list[Stock]()
    for part in parts:
        stock = measure_stock(part, settings)
        for done, stock in fit_stock_steps(stock, part, model, noise) if model else ():  # noqa: B007, B020
            yield (len(stocks) + done) / (len(parts) + 1), stocks
        stocks = [*stocks, stock]
        yield len(stocks) / (len(parts) + 1), stocks
    yield 1.0, [*stocks, *set_aside(parts)]


def set_aside(series: Iterable[prices.Series]) -> Iterator[Stock]:
    """What the reader could not use of the files that these series are from."""
    for causes in {id(each.set_aside): each.set_aside for each in series}.values():
        yield from (Stock(name, cause) for name, cause in causes.items())
