"""The markets' terms over a run. They seldom change, so only the changes are kept."""

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fragmentation.auction.saving import State, fields_of, fill
from marketscope.fragmentation.model import TERMS


class TermsLog:
    def __init__(self, markets: int) -> None:
        entry = np.dtype([("after", "i8"), ("terms", "f8", (len(TERMS), markets))])
        # One attribute, so that an interrupt can't part the entries from their number.
        self._kept = np.zeros(0, entry), 0

    def note(self, now: int, terms: Floats, stride: int) -> None:
        """`terms` hold after round `now`. Only every `stride`th round, and `now`, is asked for."""
        entries, count = self._kept
        if count == len(entries):
            after = entries["after"]
            asked_for = np.diff(after // stride, append=now + 1) > 0
            asked_for[-2:] = True
            count = int(asked_for.sum())
            entries = np.resize(entries[asked_for], 2 * count + 8)
        count -= bool(count and entries["after"][count - 1] == now)
        entries[count] = now, terms
        self._kept = entries, count + 1

    def at(self, rounds: Array) -> Floats:
        """The terms in these rounds, (rounds, 3, markets)."""
        entries, count = self._kept
        return entries["terms"][np.searchsorted(entries["after"][:count], rounds) - 1]

    def state(self) -> State:
        entries, count = self._kept
        return {**fields_of(entries, "after terms"), "count": count}

    def restore(self, state: State) -> None:
        entries = np.zeros(len(state["after"]), self._kept[0].dtype)
        fill(fields_of(entries, "after terms"), state)
        if state["count"] not in range(len(entries) + 1):
            raise ValueError("its count of changes of terms doesn't fit their list")
        self._kept = entries, int(state["count"])
