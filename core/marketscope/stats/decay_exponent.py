"""γ in ρ(ℓ) ∝ ℓ^−γ: minus the least-squares slope of ln ρ against ln ℓ on a window of lags."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats, Ints
from marketscope.frames import DataFrame, from_rows
from marketscope.stats import intervals
from marketscope.stats.autocorrelation import normalised
from marketscope.stats.labelled import by_column
from marketscope.stats.series import NoExponentError, Pool, Sample, as_series, log_spaced, parts_of
from marketscope.steps import Steps, finish, steps_of

LOG_LAGS = 30
FEWEST = 3
POSITIVE_SHARE = 0.75  # of the lags; noise alone is positive at half of them


@dataclass(frozen=True, repr=False)
class DecayFit:
    """A power law ρ = amplitude × lag^−γ, from `decay`.

    Attributes
    ----------
    exponent : float
        γ.
    amplitude : float
        The fitted ρ at lag 1.
    window : (int, int)
        The first and last lag fitted.
    dropped : int
        The lags that were left out because ρ ≤ 0 there.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import stats
    >>> stats.decay([1, 1, 1 / 2, 1 / 3], window=(1, 3)).curve([10]).round(3)
    array([0.1])
    """

    exponent: float
    amplitude: float
    window: tuple[int, int]
    dropped: int

    def curve(self, lags: ArrayLike) -> Floats:
        """The fitted ρ."""
        return self.amplitude * np.asarray(lags, dtype=np.float64) ** -self.exponent

    def to_frame(self) -> DataFrame:
        """One row."""
        row = self.exponent, self.amplitude, *self.window, self.dropped
        return from_rows(["exponent", "amplitude", "first_lag", "last_lag", "dropped"], [row])

    def __repr__(self) -> str:
        dropped = f", {self.dropped} with ρ ≤ 0 left out" if self.dropped else ""
        first, last = self.window
        return f"DecayFit(exponent={self.exponent:.4g}, on lags {first} to {last}{dropped})"


@by_column
def decay(acf: ArrayLike, window: tuple[int, int] = (10, 100), log_lags: bool = False) -> DecayFit:
    """Fit a power law to an autocorrelation function, by least squares on log-log axes.

    Parameters
    ----------
    acf : array_like or pandas.DataFrame
        From lag 0 on. A data frame gives a result for each column.
    window : (int, int)
        The first and last lag to which γ is fitted.
    log_lags : bool, default False
        Whether to fit 30 lags spread evenly over ln lag, which gives the short ones more say.

    Returns
    -------
    DecayFit
        Quote its exponent with the window and the length of the series.

    Raises
    ------
    NoExponentError
        If the ACF is not mostly positive in the window.
    ValueError
        If the window reaches beyond the ACF.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012).

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> round(stats.decay(stats.acf(abs(prices.builtin("sp500").returns))).exponent, 2)
    0.44
    """
    correlations = as_series(acf)
    if window[1] >= len(correlations):
        raise ValueError(f"the ACF ends at lag {len(correlations) - 1}, before lag {window[1]}")
    lags = _lags(window, log_lags)
    return _fit(lags, correlations[lags])


@by_column
def memory_exponent(
    returns: Sample, power: int = 1, window: tuple[int, int] = (10, 100), log_lags: bool = False
) -> intervals.Estimate:
    """Measure how fast the memory of a series' size decays, with an interval by block bootstrap.

    Each day is resampled together with the days that follow it, so no lag is cut at a joint.

    Parameters
    ----------
    returns : array_like, Pool or pandas.DataFrame
        Oldest first. A data frame gives a result for each column.
    power : int, default 1
        1 gives γ₁, of |r|, and 2 gives γ₂, of r².
    window : (int, int)
        The first and last lag to which γ is fitted.
    log_lags : bool, default False
        Whether to fit 30 lags spread evenly over ln lag, which gives the short ones more say.

    Returns
    -------
    Estimate
        γ with its 95% interval.

    Raises
    ------
    NoExponentError
        If the ACF is not mostly positive in the window.
    ValueError
        If a series is constant, not finite, or no longer than the last lag.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012).

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> round(stats.memory_exponent(prices.builtin("sp500").returns, power=2).value, 2)
    0.68
    """
    estimate = finish(memory_exponent_steps(returns, power, window, log_lags))
    assert estimate is not None
    return estimate


@steps_of(memory_exponent)
def memory_exponent_steps(
    returns: Sample, power: int = 1, window: tuple[int, int] = (10, 100), log_lags: bool = False
) -> Steps[intervals.Estimate | None]:
    """`memory_exponent` in short steps. There is one for each series of a pool.

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> steps = stats.memory_exponent_steps(prices.builtin("sp500").returns)
    >>> *_, (done, result) = steps
    >>> done
    1.0
    """
    if not 0 < power <= 8:
        raise ValueError(f"power must be above 0 and at most 8, not {power}")
    sample = Pool(parts_of(returns))
    parts, lags = normalised(sample, window[1], power), _lags(window, log_lags)
    sums = np.zeros((2, intervals.CELLS, len(lags) + 1))
    for done, part in enumerate(parts):
        yield done / len(sample.parts), None
        sums += _cell_sums(part, np.concatenate([[0], lags]))
    products, later = sums
    totals = products.sum(axis=0)
    exponent = _fit(lags, totals[1:] / totals[0]).exponent
    # A replicate has a mean of its own. Its variance only shifts ln ρ, and leaves the slope alone.
    means = intervals.resample(later) / len(sample)
    covariances = intervals.resample(products) / len(sample) - means[:, :1] * means
    slopes, _, usable = _lines(lags, covariances[:, 1:])
    margin = float(intervals.bootstrap_margin(slopes, usable))
    yield 1.0, intervals.Estimate(exponent, exponent - margin, exponent + margin)


def _lags(window: tuple[int, int], log_lags: bool) -> Ints:
    first, last = window
    if not 1 <= first <= last - (FEWEST - 1) or first % 1 or last % 1:
        raise ValueError(
            f"the window must span at least {FEWEST} whole lags from lag 1 on, "
            f"not {first} to {last}"
        )
    return log_spaced(first, last, LOG_LAGS) if log_lags else np.arange(int(first), int(last) + 1)


def _fit(lags: Ints, correlations: Floats) -> DecayFit:
    window, positive = (int(lags[0]), int(lags[-1])), int(np.count_nonzero(correlations > 0))
    if positive < max(FEWEST, POSITIVE_SHARE * len(lags)):
        raise NoExponentError(
            f"the ACF is positive at only {positive} of {len(lags)} lags from {window[0]} "
            f"to {window[1]}: there is no decay to fit"
        )
    slope, intercept, _ = (float(value[0]) for value in _lines(lags, correlations[None]))
    if abs(intercept) > 300:
        raise NoExponentError(
            f"the ACF is too ragged from lag {window[0]} to {window[1]}: take a wider window"
        )
    return DecayFit(-slope, float(np.exp(intercept)), window, len(lags) - positive)


def _lines(lags: Ints, curves: Floats) -> tuple[Floats, Floats, Array]:
    """Each row's slope and intercept on log-log axes, and whether it has enough positive values."""
    used = curves > 0
    count = used.sum(axis=1)
    x, y = np.log(lags), np.log(curves, out=np.zeros_like(curves), where=used)
    mean_x, mean_y = used @ x / np.maximum(count, 1), y.sum(axis=1) / np.maximum(count, 1)
    centred = used * (x - mean_x[:, None])
    slopes = (centred * y).sum(axis=1) / np.where(count < FEWEST, 1, (centred**2).sum(axis=1))
    return slopes, mean_y - slopes * mean_x, count >= FEWEST


def _cell_sums(series: Floats, lags: Ints) -> Floats:
    """Σ x_t x_t+ℓ and Σ x_t+ℓ over the days t of each cell: shape (2, cells, lags)."""
    from scipy.fft import irfft, next_fast_len, rfft

    edges = intervals.cell_edges(len(series))
    lengths = np.diff(edges)
    size = next_fast_len(int(lengths.max() + lags[-1]), real=True)
    padded = np.concatenate([series, np.zeros(size)])
    onwards = sliding_window_view(padded, size)[edges[:-1]]
    within = onwards * (np.arange(size) < lengths[:, None])
    products = irfft(rfft(within).conj() * rfft(onwards), size)[:, lags]
    running = np.concatenate([[0], padded.cumsum()])
    return np.array([products, np.diff(running[edges[:, None] + lags], axis=0)])
