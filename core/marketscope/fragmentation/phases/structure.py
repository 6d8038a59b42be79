"""Peak structure: which peaks each class has, and what changes at a boundary."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from marketscope.plurals import plural

Kind = Literal["appears", "vanishes", "strong", "weakens", "grows", "shrinks", "turns"]

_WORDS: dict[Kind, str] = {
    "appears": "a peak appears at {}",
    "vanishes": "the peak at {} vanishes",
    "strong": "strong fragmentation sets in, toward {}",
    "weakens": "strong fragmentation ends, in favour of {}",
    "grows": "the peak at {} becomes large",
    "shrinks": "the peak at {} becomes small",
    "turns": "a peak turns to {}",
}


class PeakKind(NamedTuple):
    market: int | None  # None if indifferent
    large: bool
    undecided: bool = False  # it only leans to that market

    @property
    def home(self) -> int | None:
        return None if self.undecided else self.market


class Structure(NamedTuple):
    """Which peaks each class has, as the triangle notation shows them. `str` gives it in words.

    Without any class it stands for an unresolved point.

    Attributes
    ----------
    peaks : tuple of tuple
        For each class, its peaks in order of market. Each says its `market`, and whether it is
        `large` or `undecided`.
    strong : tuple of bool
        For each class, whether it is strongly fragmented.
    stable : bool
        Whether the steady state outlasts a small disturbance.

    References
    ----------
    Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021), section 5.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> diagram = fr.phase_diagram(fr.Model(), "theta_2", bottom=0.4, top=0.5, resolution=4)
    >>> diagram.structure_at(0.5, 0.45).regime
    'unfragmented'
    """

    peaks: tuple[tuple[PeakKind, ...], ...]
    strong: tuple[bool, ...]
    stable: bool = True

    @property
    def regime(self) -> Literal["unresolved", "unfragmented", "weak", "strong"]:
        """That of the most fragmented class."""
        if not self.peaks:
            return "unresolved"
        if any(self.strong):
            return "strong"
        return "weak" if any(len(peaks) > 1 for peaks in self.peaks) else "unfragmented"

    def __str__(self) -> str:
        words = "; ".join(_in_words(c, own) for c, own in enumerate(self.peaks))
        return (words or "unresolved") if self.stable else f"{words} (unstable)"


UNRESOLVED = Structure((), ())


class Change(NamedTuple):
    """What happens to one peak as β rises through a boundary."""

    kind: Kind
    trader_class: int
    market: int | None

    @property
    def event(self) -> str:
        where = "no market" if self.market is None else f"market {self.market + 1}"
        return _WORDS[self.kind].format(where).replace("at no market", "between the markets")

    def __str__(self) -> str:
        return f"Class {self.trader_class + 1}: {self.event}"


def structure_of(
    peaks: Iterable[Iterable[PeakKind]], strong: Iterable[bool], stable: bool = True
) -> Structure:
    ordered = (sorted(own, key=lambda peak: (_place(peak.market), *peak[1:])) for own in peaks)
    return Structure(tuple(map(tuple, ordered)), tuple(strong), stable)


@lru_cache(4096)
def leanings(structure: Structure) -> Structure:
    """The structure less how decided its peaks are, which changes by degrees, at no boundary."""
    peaks = (tuple(PeakKind(peak.market, peak.large) for peak in own) for own in structure.peaks)
    return structure._replace(peaks=tuple(peaks))


@lru_cache(4096)
def changes_between(before: Structure, after: Structure) -> tuple[Change, ...]:
    """What happens on the way from `before` to `after`; nothing, if either is unresolved."""
    return tuple(
        Change(kind, c, market)
        for c in range(min(len(before.peaks), len(after.peaks)))
        for kind, markets in _class_changes(before, after, c).items()
        for market in sorted(markets, key=_place)
    )


def _class_changes(before: Structure, after: Structure, c: int) -> dict[Kind, Counter[int | None]]:
    old, new = (Counter(peak.market for peak in each.peaks[c]) for each in (before, after))
    was_large, large = (
        Counter(peak.market for peak in each.peaks[c] if peak.large) for each in (before, after)
    )
    changes: dict[Kind, Counter[int | None]]
    if old.total() == new.total():
        changes = {"turns": new - old}
        came, went = new - old, old - new
    else:
        changes = {"appears": new - old, "vanishes": old - new}
        came, went = Counter(), old - new
    if after.strong[c] and not before.strong[c]:
        changes["strong"] = large - was_large or large
    elif before.strong[c] and not after.strong[c]:
        changes["weakens"] = large
    else:
        changes["grows"], changes["shrinks"] = large - was_large - came, was_large - large - went
    return changes


def _place(market: int | None) -> int:
    return -1 if market is None else market


def _in_words(trader_class: int, peaks: tuple[PeakKind, ...]) -> str:
    parts = []
    for size, large in (("large", True), ("small", False)):
        own = [peak for peak in peaks if peak.large == large]
        numbers = [str(peak.home + 1) for peak in own if peak.home is not None]
        places = ["between the markets"] if len(numbers) < len(own) else []
        if numbers:
            places.append(f"at {plural(len(numbers), 'market')} {', '.join(numbers)}")
        if own:
            noun = f"{size} peaks" if len(own) > 1 else f"a {size} peak"
            parts.append(f"{noun} {' and '.join(places)}")
    return f"class {trader_class + 1} has {' and '.join(parts)}"
