"""The computations behind the second paper's claims, and what they show."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.arrays import Floats
from marketscope.errors import InputError
from marketscope.experiments.claims.claim import Study
from marketscope.experiments.claims.rules import Seen, everywhere, meets, written
from marketscope.steps import Steps
from marketscope.volatility import published

Pairs = dict[str, tuple[float, stats.Estimate]]

TAIL, TAILS = 0.01, (0.001, 0.002, 0.005, 0.01, 0.02, 0.05)
WINDOW = (10, 100)
LONG_WINDOW, SCAN_DAYS = (10, 500), 250_000  # Eq. 12 is about long lags
YEARS = ("1971", "2010")
INDEX_DAYS = 10_000  # about those years
_MONTHS = 40 * 12
LONG_DAYS = 100_000
HERDING_RUNS, ENSEMBLE_RUNS = 40, 199
MOST_OF = 0.9  # of a curve's points must lie in the model's band


def index_of_the_paper(series: prices.Series) -> prices.Series:
    """Cut a series to the years of the second paper's index, 1971 to 2010.

    Parameters
    ----------
    series : prices.Series
        The S&P 500.

    Returns
    -------
    prices.Series
        Those years.

    Raises
    ------
    InputError
        Unless the series has them daily.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012).

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope.experiments import claims
    >>> try:
    ...     claims.index_of_the_paper(prices.builtin("sp500"))
    ... except ValueError as error:
    ...     print(str(error)[:63])
    the paper uses the 10,000 or so trading days from 1971 to 2010,
    """
    try:
        index = series.between(*YEARS)
    except ValueError as error:
        raise InputError(str(error)) from None
    months = np.unique(np.asarray(index.dates, dtype="datetime64[M]"))
    if len(months) < _MONTHS or not 0.98 * INDEX_DAYS <= len(index) <= 1.06 * INDEX_DAYS:
        raise InputError(
            f"the paper uses the 10,000 or so trading days from {YEARS[0]} to {YEARS[1]}, "
            f"but in those years {series.name!r} has {index.extent}"
        )
    return index


class IndexFacts(NamedTuple):
    """A real series."""

    hill: stats.Estimate
    gammas: dict[str, stats.Estimate | None]
    acfs: stats.ReturnAcfs
    tail: Floats  # P(|r| ≥ x) at the points of an ensemble's band
    days: int


def _measure(series: prices.Series) -> IndexFacts:
    def gamma(power: int) -> stats.Estimate | None:
        try:
            return stats.memory_exponent(series.returns, power, WINDOW)
        except stats.NoExponentError:
            return None

    returns = stats.normalise(series.returns)
    fit = stats.hill(returns, TAIL)
    return IndexFacts(
        fit.estimate,
        {"gamma1": gamma(1), "gamma2": gamma(2)},
        stats.return_acfs(returns, 500),
        stats.tail_probability(returns, vo.ensembles.TAIL_POINTS),
        len(returns),
    )


def _builtin() -> Steps[dict[str, IndexFacts]]:
    found: dict[str, IndexFacts] = {}
    for name in prices.INDICES:
        series = prices.builtin(name)
        found[series.name] = _measure(series)
        yield len(found) / len(prices.INDICES), found


def _measure_steps(series: prices.Series) -> Steps[IndexFacts]:
    yield 1.0, _measure(series)


def measured(series: prices.Series) -> Study:
    return Study(_measure_steps, (series,), 0.1)


class Herd(NamedTuple):
    """One run of the herding model."""

    hill: dict[tuple[str, float], float]  # by series and tail
    correlation: float  # of |r| and N
    variances: dict[str, tuple[float, float]]  # by yesterday's |r|: Eq. 8, and the mean r²


def _herd(run: vo.HerdingRun) -> Herd:
    sizes, squares = np.abs(run.returns[:-1]), run.returns[1:] ** 2.0
    equation = vo.OneDayModel().conditional_variance(sizes)
    days = {
        f"|r| from {low} to {high}": (low <= sizes) & (sizes <= high)
        for low, high in ((1, 3), (4, 10), (11, 30), (31, 100), (101, 300))
    }
    return Herd(
        {
            (name, tail): stats.hill(getattr(run, name), tail).exponent
            for name in published.MODEL_TAILS
            for tail in TAILS
        },
        float(np.corrcoef(np.abs(run.returns), run.trades)[0, 1]),
        {name: (equation[chosen].mean(), squares[chosen].mean()) for name, chosen in days.items()},
    )


def _ensemble(noise: str) -> Steps[vo.EnsembleBands]:
    model = vo.HorizonModel(noise=noise)
    return vo.ensemble_bands_steps(model, INDEX_DAYS, runs=ENSEMBLE_RUNS, tail=TAIL, window=WINDOW)


def _limit() -> Steps[stats.Estimate]:
    yield 1.0, vo.HorizonModel().stability_limit()


BUILTIN = Study(_builtin, cost=0.3)
HERDS = Study(lambda: vo.HerdingModel().measure_steps(_herd, LONG_DAYS, HERDING_RUNS), cost=1.7)
OMEGAS = Study(lambda: vo.scan_omega_steps(vo.HerdingModel(), (0.8, 0.9, 1, 1.1, 1.2)), cost=0.9)
TABLE_2 = Study(lambda: vo.scan_traders_steps(vo.HerdingModel()), cost=2.8)
HORIZONS = Study(
    lambda: vo.scan_d_steps(vo.HorizonModel(), window=LONG_WINDOW, log_lags=True, days=SCAN_DAYS),
    cost=2.2,
)
NORMAL, STUDENT = (Study(_ensemble, (noise,), 0.7) for noise in ("normal", "student"))
LIMIT = Study(_limit, cost=0.1)


def tail_exponent(herds: Sequence[Herd], name: str, tail: float = TAIL) -> stats.Estimate:
    return stats.ensemble_mean([herd.hill[name, tail] for herd in herds])


def both_tails(herds: Sequence[Herd]) -> Seen:
    def fitting(name: str) -> list[float]:
        value, error = published.MODEL_TAILS[name]
        return [
            t for t in TAILS if meets(tail_exponent(herds, name, t), value - error, value + error)
        ]

    def listed(name: str) -> str:
        return " or ".join(f"{100 * tail:g}%" for tail in fitting(name)) or "none of them"

    spans = ", ".join(
        f"{name} from {tail_exponent(herds, name, TAILS[0]).value:.2f} "
        f"to {tail_exponent(herds, name, TAILS[-1]).value:.2f}"
        for name in published.MODEL_TAILS
    )
    words = f"Returns fit at {listed('returns')}, trades at {listed('trades')}. Exponents: {spans}."
    return Seen(bool(set(fitting("returns")) & set(fitting("trades"))), words)


def correlated(herds: Sequence[Herd]) -> Seen:
    correlation = stats.ensemble_mean([herd.correlation for herd in herds])
    return Seen(correlation.low > 0.5, f"The correlation is {written(correlation)}.")


def equation_8(herds: Sequence[Herd]) -> Pairs:
    return {
        name: (
            float(np.mean([herd.variances[name][0] for herd in herds])),
            stats.ensemble_mean([herd.variances[name][1] for herd in herds]),
        )
        for name in herds[0].variances
    }


def best_omega(scan: vo.Scan) -> stats.Estimate:
    omegas, exponents = scan.curve("omega", "returns")[:2]
    best = float(omegas[abs(exponents - published.DATA_TAILS["returns"][0]).argmin()])
    return stats.Estimate(best, best, best)


def table_2(scan: vo.Scan) -> dict[str, stats.Estimate]:
    return {
        f"n₀ = {point.at['n0']:,}, V_f = {point.at['V_f']}": point.exponents["returns"]
        for point in scan.points
    }


def first_relation(scan: vo.Scan) -> Pairs:
    return {
        f"d = {point.at['d']}": (published.equation_12(point.at["d"])[0], point.exponents["gamma1"])
        for point in scan.points
    }


def second_within(
    bounds: Callable[[float, stats.Estimate], Sequence[float]],
) -> Callable[..., Seen]:
    """Whether γ₂ lies within `bounds(d, γ₁)` at each d."""

    def read(scan: vo.Scan) -> Seen:
        cases: dict[str, bool | None] = {}
        for point in scan.points:
            d, found = point.at["d"], point.exponents
            if {"gamma1", "gamma2"} <= found.keys():
                name = f"d = {d} (γ₂ = {written(found['gamma2'])})"
                cases[name] = meets(found["gamma2"], *bounds(d, found["gamma1"]))
            else:
                cases[f"d = {d}"] = None
        return everywhere(cases)

    return read


def similar_noise(normal: vo.EnsembleBands, student: vo.EnsembleBands) -> Seen:
    pairs = {
        symbol: (normal.exponents[name], student.exponents[name].value)
        for symbol, name in (("γ₁", "gamma1"), ("γ₂", "gamma2"), ("ξ", "hill"))
    }
    words = ", ".join(f"{name} {usual.value:.2f} → {t:.2f}" for name, (usual, t) in pairs.items())
    return Seen(all(meets(usual, t, t) for usual, t in pairs.values()), f"Medians: {words}.")


def every_index(test: Callable[[IndexFacts], tuple[bool, str]]) -> Callable[..., Seen]:
    def read(indices: Mapping[str, IndexFacts]) -> Seen:
        found = {name: test(index) for name, index in indices.items()}
        words = "; ".join(f"{name}: {words}" for name, (_, words) in found.items())
        return Seen(all(holds for holds, _ in found.values()), f"{words}.")

    return read


def lasting(index: IndexFacts) -> tuple[bool, str]:
    correlation, chance = index.acfs.absolute[100], stats.null_band(index.days)
    return correlation > chance, f"{correlation:.2f}, against {chance:.2f} by chance"


def outlasting(index: IndexFacts) -> tuple[bool, str]:
    acfs = index.acfs.absolute, index.acfs.squared
    first, second = (stats.decay(acf, WINDOW).exponent for acf in acfs)
    return first < second, f"γ₁ = {first:.2f}, γ₂ = {second:.2f}"


def _inside(values: Any, band: stats.Band, where: Any) -> float:
    return float(((band.low <= values) & (values <= band.high))[where].mean())


def similar_acfs(index: IndexFacts, bands: vo.EnsembleBands) -> Seen:
    absolute, squared = (
        _inside(getattr(index.acfs, kind), getattr(bands, kind), slice(1, None))
        for kind in ("absolute", "squared")
    )
    words = f"In the model's band at {absolute:.0%} of lags for |r|, and {squared:.0%} for r²."
    return Seen(min(absolute, squared) >= MOST_OF, words)


def similar_tails(index: IndexFacts, bands: vo.EnsembleBands) -> Seen:
    share = _inside(index.tail, bands.tail, index.tail > 0)
    return Seen(share >= MOST_OF, f"In the model's band at {share:.0%} of the sizes that occur.")


def stationary(limit: stats.Estimate) -> Seen:
    B = vo.HorizonModel().B
    return Seen(limit.low > B, f"B = {B} against a limit of B* = {written(limit)}.")
