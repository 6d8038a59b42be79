"""Traders who merge into fewer opinion groups after a large price move (Feng et al. 2012)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from marketscope.arrays import Array, Floats, Ints
from marketscope.fields import Real
from marketscope.jit import kernel
from marketscope.volatility.model import Process, ReturnModel, Run
from marketscope.volatility.traders import n0_field, p_field


@dataclass(frozen=True, repr=False, eq=False)
class HerdingRun(Run):
    """A `Run` of the herding model. Its `returns` are buyers minus sellers.

    Attributes
    ----------
    trades : ndarray of shape (days,)
        N, buyers plus sellers.
    groups, buying_groups, selling_groups : ndarray of shape (days,)
        c, the number of opinion groups, and how many of them buy and sell.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012).

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> run = vo.HerdingModel().simulate(days=1000)
    >>> bool((abs(run.returns) <= run.trades).all())
    True
    """

    trades: Ints
    groups: Array
    buying_groups: Array
    selling_groups: Array


class HerdingModel(ReturnModel[HerdingRun]):
    """Each day n₀ traders fall at random into c groups, and each group buys, sells or holds.

    c = round(Normal(m, variance b·m)), kept within 1..n₀, with m = min(n₀, (n₀ / max(|r|, 1))^ω)
    for yesterday's return r.

    Raises
    ------
    ValueError
        If a value is out of bounds.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012).

    Examples
    --------
    >>> from marketscope import stats
    >>> from marketscope import volatility as vo
    >>> round(stats.hill(vo.HerdingModel().simulate(days=100_000).returns).exponent)
    4
    """

    n0 = n0_field()
    p = p_field()
    omega = Real(
        1.0,
        bounds=(0, 10),
        softbounds=(0.5, 1.5),
        step=0.01,
        label="Herding exponent ω",
        doc="After a move of size |r| there are about (n₀/|r|)^ω groups. "
        "The smaller ω, the fewer and larger the groups.",
    )
    b = Real(
        1.0,
        bounds=(0, 1000),
        softbounds=(0, 5),
        step=0.1,
        label="Scatter of the group count b",
        doc="The variance of the number of groups, as a multiple of its mean.",
    )

    def process(self, stream: Generator) -> "HerdingProcess":
        return HerdingProcess(self, stream)

    def conditional_variance(self, yesterday: ArrayLike) -> Floats:
        """E[r² | yesterday's return] = 2p n₀ [1 + (n₀ − 1) E(1/c)], exactly."""
        sizes = np.abs(np.asarray(yesterday, dtype=np.float64))
        if not np.isfinite(sizes).all():
            raise ValueError("yesterday's return must be finite")
        inverse = [_mean_inverse_groups(self.n0, self.omega, self.b, size) for size in sizes.flat]
        return 2 * self.p * self.n0 * (1 + (self.n0 - 1) * np.reshape(inverse, sizes.shape))

    def traders(self, run: HerdingRun, day: int, most: int = 1024) -> tuple[Ints, Ints]:
        """The group and the action (+1 buys, −1 sells, 0 holds) of each trader on a day of a run.

        A run keeps only totals, so these are drawn from their exact law given those. Of more than
        `most` traders, a random sample of that size is given.
        """
        r, trades = int(run.returns[day]), int(run.trades[day])
        groups = np.array([run.buying_groups[day], run.selling_groups[day], run.groups[day]])
        groups[2] -= groups[:2].sum()
        generator = np.random.default_rng([r + trades, trades, *groups])
        totals = [(trades + r) // 2, (trades - r) // 2, self.n0 - trades]
        sampled = generator.multivariate_hypergeometric(totals, min(most, self.n0))
        kinds = np.repeat(np.arange(3), sampled)
        firsts = groups.cumsum() - groups
        return firsts[kinds] + generator.integers(groups[kinds]), np.array([1, -1, 0])[kinds]


class HerdingProcess(Process[HerdingRun]):
    model: HerdingModel
    yesterday = 0

    def allocate(self, days: int) -> HerdingRun:
        returns, trades = np.empty(days, np.int64), np.empty(days, np.int64)
        return HerdingRun(returns, trades, *(np.empty(days, np.int32) for _ in range(3)))

    def fill(self, run: HerdingRun) -> None:
        model = self.model
        parameters = model.n0, model.p, model.omega, model.b
        _trade(self.stream, *parameters, self.yesterday, *run.arrays().values())
        self.yesterday = int(run.returns[-1])


@kernel
def _mean_groups(n0: int, omega: float, size: float) -> float:
    ratio = n0 / max(size, 1.0)
    return min(float(n0), ratio if omega == 1 else ratio**omega)


@kernel
def _trade(
    stream: Generator,
    n0: int,
    p: float,
    omega: float,
    b: float,
    r: int,
    returns: Ints,
    trades: Ints,
    groups: Array,
    buying_groups: Array,
    selling_groups: Array,
) -> None:
    """Four binomial draws give a day's totals the same law as placing every trader would."""
    for day in range(len(returns)):
        mean = _mean_groups(n0, omega, float(abs(r)))
        count = min(max(round(mean + math.sqrt(b * mean) * stream.standard_normal()), 1), n0)
        active = stream.binomial(count, 2 * p)
        buying = traders = r = 0
        if active:
            buying = stream.binomial(active, 0.5)
            traders = stream.binomial(n0, active / count)
            r = 2 * stream.binomial(traders, buying / active) - traders
        returns[day], trades[day], groups[day] = r, traders, count
        buying_groups[day], selling_groups[day] = buying, active - buying


@kernel
def _mean_inverse_groups(n0: int, omega: float, b: float, size: float) -> float:
    mean = _mean_groups(n0, omega, size)
    spread = math.sqrt(b * mean)
    if spread == 0:
        return 1 / max(round(mean), 1)
    first, last = max(int(mean - 9 * spread), 1), min(int(mean + 9 * spread) + 1, n0)
    total = below = 0.0
    while first < last:
        # Among very many groups, neighbouring counts are summed together; that errs by 1e-8.
        stop = min(first + max(min(first // 10_000, int(spread / 100)), 1), last)
        up_to = 0.5 * math.erfc((mean - stop + 0.5) / (spread * math.sqrt(2)))
        total += (up_to - below) * 2 / (first + stop - 1)
        first, below = stop, up_to
    return total + (1 - below) / last
