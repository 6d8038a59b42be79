"""Who is winning a run, and why."""

from typing import NamedTuple

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.model import TERMS
from marketscope.fragmentation.payoffs import Takings, takings

_LEVEL = 0.06  # a smaller lead than this share of the leader's result is within a run's swings
_NOTICEABLE = 0.008  # of the surplus of a visit
_RESULTS = {
    "share": "{:.0f}% of the traders",
    "trades": "{:.1f} trades for 100 traders",
    "revenue": "a revenue of {:.1f} from 100 traders",
}


class Standings(NamedTuple):
    """Means are over the last tenth of the run. A closed market has NaN takings."""

    model: fr.Model  # with the markets' present terms
    recent: Takings
    offered: Floats  # the mean terms, trials included, that brought those takings

    @staticmethod
    def of(simulation: fr.Simulation) -> "Standings":
        history, model = simulation.history, simulation.current_model
        means, offered = np.full((3, model.markets), np.nan), model.terms()
        if rows := -(-len(history) // 10):
            terms = history.terms[-rows:]
            offered = np.where(np.isnan(terms), offered, terms).mean(axis=0)
            taken = history.shares, history.trades, history.revenue
            live = list(simulation.open_markets)
            means[:, live] = [values[-rows:, live].mean(axis=0) for values in taken]
        means[1] /= simulation.traders
        return Standings(model, Takings(*means), offered)

    def facts(self) -> dict[str, float | str]:
        columns = self.recent._asdict() | dict(zip(TERMS, self.model.terms(), strict=True))
        return {f"{name}_{m}": x for name, row in columns.items() for m, x in enumerate(row, 1)}

    def sentence(self, goal: str) -> str:
        results = getattr(self.recent, goal)
        ranked = np.argsort(-results)[: np.isfinite(results).sum()].tolist()
        if len(ranked) < 2:
            return f"Market {ranked[0] + 1} is the only one open." if ranked else "Trading begins."
        leader, second = ranked[:2]
        if not results[leader]:
            return (
                "No market has any revenue without fees." if goal == "revenue" else "Nobody trades."
            )
        level = [m for m in ranked if results[m] > (1 - _LEVEL) * results[leader]]
        result = _RESULTS[goal].format(100 * results[level].mean())
        if len(level) == 1:
            return f"Market {leader + 1} leads with {result}: {self._why(leader, second)}."
        *others, last = (str(m + 1) for m in sorted(level))
        who = f"Markets {', '.join(others)} and {last}" if ranked != level else "All markets"
        surplus, fees = self._visits()
        alike = np.ptp((surplus - fees)[level]) < 4 * _NOTICEABLE * surplus.max()
        why = ": their terms are much alike" if alike else ""
        return f"{who} are level, each with {result}{why}."

    def _why(self, leader: int, second: int) -> str:
        surplus, fees = self._visits()
        least, rival = _NOTICEABLE * surplus.max(), f"market {second + 1}"
        if self.recent.share[leader] < self.recent.share[second]:
            return f"it makes more of each visit than {rival}, which has more traders"
        balanced, cheaper = surplus[leader] - surplus[second], fees[second] - fees[leader]
        edges = {"balances buyers and sellers better": balanced, "is cheaper": cheaper}
        if balanced + cheaper > 0 and (own := [words for words, by in edges.items() if by > least]):
            return f"it {' and '.join(own)} than {rival}"
        if self.recent.share[leader] < (1 + _LEVEL) * self.recent.share[second]:
            return f"it makes more of each visit than {rival}"
        return f"traders come from habit, though {rival} is no worse"

    def _visits(self) -> tuple[Floats, Floats]:
        """The surplus of a visit to each market and the fees on it, if all traders went there."""
        model, everyone = self.model.arrays().with_terms(self.offered), np.ones(self.model.markets)
        greedy = model.with_terms([model.theta, everyone, 0 * everyone])
        ratios = everyone * model.overall_ratio()
        return takings(greedy, everyone, ratios).revenue, takings(model, everyone, ratios).revenue
