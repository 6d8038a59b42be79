"""What happened in each round, in bounded memory."""

import math
import operator
from typing import Any, NamedTuple

import numpy as np

from marketscope.arrays import Array, Floats, Ints
from marketscope.fragmentation.auction.saving import State, fill
from marketscope.fragmentation.auction.terms_log import TermsLog
from marketscope.fragmentation.model import TERMS
from marketscope.frames import DataFrame, from_columns
from marketscope.jit import kernel

CAPACITY = 2**15
_FIRST_ROWS = 256

# A row holds the round and its time, these sections with a column for each market, and the scores.
_RATIOS, _PRICES, _TRADES, _SHARES, _REVENUE = range(5)
_BUYERS_EVER, _SELLERS_EVER, _REVENUE_EVER, _SCORES = range(5, 9)


class Trend(NamedTuple):
    """The history in even bins, from `History.trend`.

    Every round counts, also those that are no longer recorded.

    Attributes
    ----------
    rounds, times : ndarray of shape (bins,)
        The last of each bin.
    shares : ndarray of shape (bins, markets)
        Of all orders.
    ratios : ndarray of shape (bins, markets)
        All buyers over all sellers; NaN if there was no seller.
    revenue : ndarray of shape (bins, markets)
        In a round, for each trader.
    terms : ndarray of shape (bins, 3, markets)
        θ and both fees in the last round; NaN where closed.

    References
    ----------
    The manual, docs/simulation.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.Simulation(fr.Model(), traders=500).advance(64).history.trend(4).rounds
    array([16., 32., 48., 64.])
    """

    rounds: Floats
    times: Floats
    shares: Floats
    ratios: Floats
    revenue: Floats
    terms: Floats


def imbalance_of(shares: Floats) -> Floats:
    """Along the last axis."""
    markets = shares.shape[-1]
    return np.sqrt(np.square(shares - 1 / markets).sum(axis=-1) * markets / (markets - 1))


class History:
    """The markets round by round, as read-only arrays with a row for each recorded round.

    It is a simulation's `history`. Every round is kept up to 32,768. After that every second one
    is, then every fourth, and so on over the whole run. The last row is always the latest round.

    What doesn't exist is NaN: the ratio at a market without a seller, and the price at one that
    lacks buyers or sellers. Such a market has 0 trades. A closed market has no θ and no fees.

    See Also
    --------
    Simulation

    References
    ----------
    The manual, docs/simulation.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> history = fr.Simulation(fr.Model(), traders=500).advance(100).history
    >>> history.shares.shape
    (100, 3)
    >>> history.to_frame().columns[:4].tolist()
    ['time', 'share_1', 'share_2', 'share_3']
    """

    def __init__(self, exchange: Any) -> None:
        self._exchange = exchange
        self._markets = int(exchange["markets"])
        # One attribute, so that an interrupt can't part the table from its stride.
        self._kept = np.empty((0, 2 + _SCORES * self._markets + int(exchange["classes"]))), 1
        self._terms = TermsLog(self._markets)

    def __len__(self) -> int:
        return -(-int(self._exchange["rounds"]) // self.stride)

    def __repr__(self) -> str:
        return f"History({len(self):,} of {int(self._exchange['rounds']):,} rounds)"

    @property
    def stride(self) -> int:
        """The number of rounds from one row to the next."""
        return self._kept[1]

    @property
    def rounds(self) -> Ints:
        """The number of each recorded round, from 1."""
        stride, latest = self.stride, int(self._exchange["rounds"])
        return np.minimum(np.arange(stride, latest + stride, stride), latest)

    @property
    def times(self) -> Floats:
        """The time t at the end of each recorded round."""
        return self._rows()[:, 1]

    @property
    def ratios(self) -> Floats:
        """f, the buyers per seller at each market."""
        return self._section(self._rows(), _RATIOS)

    @property
    def prices(self) -> Floats:
        """The trading price at each market, measured from the mean ask."""
        return self._section(self._rows(), _PRICES)

    @property
    def trades(self) -> Floats:
        """The number of trades at each market."""
        return self._section(self._rows(), _TRADES)

    @property
    def shares(self) -> Floats:
        """The share of all traders who came to each market."""
        return self._section(self._rows(), _SHARES)

    @property
    def imbalance(self) -> Floats:
        """The order parameter: 0 if all markets have equal shares, and 1 for a monopoly.

        It is the shares' distance from equality, and for two markets simply their difference.
        """
        return imbalance_of(self.shares)

    @property
    def revenue(self) -> Floats:
        """The fees that each market took, divided by the number of all traders."""
        return self._section(self._rows(), _REVENUE)

    @property
    def terms(self) -> Floats:
        """θ, the profit fee and the trade fee in force, (rounds, 3, markets)."""
        return self._terms.at(self.rounds)

    @property
    def theta(self) -> Floats:
        """Each market's bias."""
        return self.terms[:, 0]

    @property
    def profit_fee(self) -> Floats:
        """The share of a surplus that each market keeps."""
        return self.terms[:, 1]

    @property
    def trade_fee(self) -> Floats:
        """What each market charges a trader for a trade."""
        return self.terms[:, 2]

    @property
    def scores(self) -> Floats:
        """The mean score of each class after fees, those who didn't trade included."""
        return self._rows()[:, 2 + _SCORES * self._markets :]

    def trend(self, bins: int = 400) -> Trend:
        """Means over at most `bins` bins, for drawing. The cost doesn't grow with the run.

        Bins are a power of two wide, so they hold still as rounds are added. The last may be short.
        """
        if bins < 1:
            raise ValueError(f"bins must be 1 or more, not {bins!r}")
        rows = self._rows()
        width = 2 ** math.ceil(math.log2(max(len(rows) / bins, 1)))
        ends = rows[np.minimum(np.arange(width, len(rows) + width, width), len(rows)) - 1]
        buyers, sellers, revenue = (
            np.diff(self._section(ends, total), axis=0, prepend=0)
            for total in (_BUYERS_EVER, _SELLERS_EVER, _REVENUE_EVER)
        )
        rounds, orders = ends[:, 0], buyers + sellers
        ratios = buyers / np.where(sellers > 0, sellers, np.nan)
        shares = orders / orders.sum(axis=1, keepdims=True)
        revenue /= np.diff(rounds, prepend=0)[:, None]
        return Trend(rounds, ends[:, 1], shares, ratios, revenue, self._terms.at(rounds))

    def recent_shares(self, rounds: int) -> Floats:
        """Each market's share of the last `rounds` rounds' orders, back to a recorded round."""
        rows, start = self._rows(), (int(self._exchange["rounds"]) - rounds) // self.stride
        change = rows[-1:] - (rows[start - 1] if start > 0 else 0)
        (orders,) = self._section(change, _BUYERS_EVER) + self._section(change, _SELLERS_EVER)
        return orders / orders.sum()

    def note_terms(self, terms: Floats) -> None:
        """For the simulation: what the markets offer from the next round on."""
        self._terms.note(int(self._exchange["rounds"]), terms, self.stride)

    def make_room(self, rounds: int) -> tuple[Floats, int]:
        """For the simulation: the table to write to, and how many of `rounds` fit in it."""
        (table, stride), done = self._kept, int(self._exchange["rounds"])
        if done == len(table) * stride:
            thin = len(table) == CAPACITY
            rows = table[1::2] if thin else table
            table = np.empty((max(2 * len(rows), _FIRST_ROWS), table.shape[1]))
            table[: len(rows)] = rows
            self._kept = table, 2 * stride if thin else stride
        self._exchange["stride"] = self.stride
        return table, min(rounds, len(table) * self.stride - done)

    def to_frame(self) -> DataFrame:
        """A row for each recorded round, with columns such as `share_1` for market 1."""
        by_market = {"share": self.shares, "ratio": self.ratios, "price": self.prices}
        by_market |= {"trades": self.trades, "revenue": self.revenue}
        by_market |= zip(TERMS, self.terms.swapaxes(0, 1), strict=True)
        rest = {"score": self.scores, "imbalance": self.imbalance}
        return from_columns(
            {"round": self.rounds, "time": self.times, **by_market, **rest}, "round"
        )

    def state(self) -> State:
        """For the simulation: what it saves."""
        return {"rows": self._rows(), "stride": self.stride, "terms": self._terms.state()}

    def restore(self, state: State) -> None:
        """For the simulation, once its rounds are restored. Kernels trust the table's size."""
        table = self._kept[0]
        self._kept = table, operator.index(state["stride"])
        if self.stride < 1 or len(self) > CAPACITY:
            raise ValueError("its history doesn't fit its rounds")
        table = np.empty((max(_FIRST_ROWS, 1 << (len(self) - 1).bit_length()), table.shape[1]))
        self._kept = table, self.stride
        fill({"rows": table[: len(self)]}, state)
        self._terms.restore(state["terms"])

    def _rows(self) -> Floats:
        rows = self._kept[0][: len(self)]
        rows.flags.writeable = False
        return rows

    def _section(self, rows: Floats, section: int) -> Floats:
        return rows[:, 2 + section * self._markets : 2 + (section + 1) * self._markets]


@kernel
def record_round(exchange: Any, sums: Floats, table: Array) -> None:
    """Count the round as done and write its row. `sums` has what each block left in `learn`."""
    row, markets, orders = (
        exchange.rounds // exchange.stride,
        exchange.markets,
        exchange.tally.orders,
    )
    exchange.rounds += 1
    elapsed = (exchange.rounds - exchange.round_of_change) * exchange.time_step
    table[row, 0], table[row, 1] = exchange.rounds, exchange.time_of_change + elapsed
    traders = start = 0
    for trader_class in range(exchange.classes):
        habits, score = exchange.habits[trader_class], 0.0
        for index in range(start, habits.end):
            score += sums[index, 0]
        table[row, 2 + _SCORES * markets + trader_class] = score / habits.size
        traders, start = traders + habits.size, habits.end
    for market in range(markets):
        buyers, sellers, at = orders[2 * market], orders[2 * market + 1], 2 + market
        table[row, at + _RATIOS * markets] = buyers / sellers if sellers else math.nan
        table[row, at + _PRICES * markets] = exchange.prices[market]
        table[row, at + _TRADES * markets] = exchange.trades[market]
        table[row, at + _SHARES * markets] = (buyers + sellers) / traders
        surplus, trades = 0.0, exchange.trades[market]
        for index in range(len(sums) if exchange.profit_fee[market] else 0):
            surplus += sums[index, 1 + market]
        fees = exchange.profit_fee[market] * surplus + exchange.trade_fee[market] * 2 * trades
        exchange.trades_ever[market] += trades
        exchange.revenue_ever[market] += fees / traders
        table[row, at + _REVENUE * markets] = fees / traders
        table[row, at + _REVENUE_EVER * markets] = exchange.revenue_ever[market]
        for side in range(2):
            group = 2 * market + side
            exchange.orders_ever[group] += orders[group]
            table[row, at + (_BUYERS_EVER + side) * markets] = exchange.orders_ever[group]
