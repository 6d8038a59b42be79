"""The papers' figures, each as cards that the dashboard draws for a preset."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from marketscope.experiments.claims import YEARS
from marketscope.experiments.claims.return_studies import LONG_WINDOW, SCAN_DAYS
from marketscope_app.presets import apply_preset
from marketscope_app.scenario import Scenario


@dataclass(frozen=True)
class Source:
    """Some cards of one page."""

    preset: str
    cards: tuple[str, ...]
    label: str = ""
    changes: Mapping[str, Any] = field(default_factory=dict)
    steps: int | None = None  # by default, enough to settle
    scans: bool = False

    def scenario(self) -> Scenario:
        return apply_preset(Scenario(), self.preset).edit(self.changes)


@dataclass(frozen=True)
class PaperFigure:
    paper: str
    name: str
    caption: str
    sources: tuple[Source, ...]
    columns: int = 2


def _flow(preset: str, label: str, card: str = "flow", **changes: Any) -> Source:
    paths = {f"markets.{name}": value for name, value in changes.items()}
    return Source(preset, (card,), label, paths | {"flow.nullclines": False}, steps=0)


# As the table judges Eq. 12.
_LONG_LAGS = {
    "estimators.first_lag": LONG_WINDOW[0],
    "estimators.last_lag": LONG_WINDOW[1],
    "estimators.log_lags": True,
    "sample.days": SCAN_DAYS,
}

_FIRST = [
    (
        "Figure 1",
        "20,000 traders after 20,000 rounds at r = 0.01. The parameters are our choice.",
        (
            Source("figure-1a", ("class1",), "(a) θ = (0.5, 0.5, 0.5), 1/β = 0.2"),
            Source("figure-1b", ("class2",), "(b) θ = (0.3, 0.5, 0.7), 1/β = 0.21"),
            Source("figure-1c", ("class1",), "(c) θ = (0.3, 0.35, 0.7), 1/β = 0.21"),
        ),
        3,
    ),
    (
        "Figure 2",
        "The drift of one trader among three fair markets, as β rises.",
        tuple(_flow(f"figure-2{panel}", f"({panel})") for panel in "abcd"),
        2,
    ),
    (
        "Figure 2, triangles",
        "The peaks of the same four panels, in the paper's notation.",
        tuple(_flow(f"figure-2{panel}", f"({panel})", "triangle") for panel in "abcd"),
        4,
    ),
    (
        "Figure 3",
        "Peak structure with a fair market between two mirrored ones.",
        (Source("figure-3", ("diagram",)),),
        1,
    ),
    (
        "Figure 3, insets",
        "The drift of a trader of class 2 at θ = (0.3, 0.5, 0.7). The values of β are our choice.",
        tuple(
            _flow("figure-2a", f"1/β = {height}", theta=(0.3, 0.5, 0.7), T=height)
            for height in (0.26, 0.22, 0.19)
        ),
        3,
    ),
    (
        "Figure 4",
        "Peak structure as the bias of market 2 varies between θ₁ = 0.3 and θ₃ = 0.7.",
        (Source("figure-4", ("diagram",)),),
        1,
    ),
    (
        "Figure 5",
        "Both classes at θ = (0.3, 0.35, 0.7), 1/β = 0.21 and r = 0.01.",
        (Source("figure-5", ("class1", "class2")),),
        2,
    ),
    (
        "Figure 6",
        "Peak structure as the bias of market 3 varies beside θ₁ = 0.3 and θ₂ = 0.5.",
        (Source("figure-6", ("diagram",)),),
        1,
    ),
    (
        "Figure 7",
        "Simulated ratios and the homogeneous dynamics at θ = (0.2, 0.5, 0.8) and 1/β = 0.3.",
        (Source("figure-7", ("ratios",), steps=1000),),
        1,
    ),
]


def paper_figures(with_index: bool) -> list[PaperFigure]:
    """Without the index of 1971–2010, the built-in one stands in for it."""
    years = dict(zip(("data.start", "data.end"), YEARS, strict=True)) if with_index else {}
    days = f"of {'–'.join(YEARS)}" if with_index else "of 1999–2018, in place of the paper's years,"
    second = [
        (
            "Fat tails",
            "Returns and trades of the herding model. The paper sets them beside its 309 stocks.",
            (Source("herding-1-paper", ("tails", "trades"), scans=True),),
        ),
        (
            "The exponent ω, and Table 2",
            "The tail exponent against ω, and against the number of traders and V_f.",
            (Source("herding-1-paper", ("omega", "table2"), scans=True),),
        ),
        (
            "Figure 2",
            "The survey of fund managers' horizons can't be redrawn without its data.",
            (),
        ),
        (
            "Equations 8 and 12",
            "The variance after a move of each size, and the decay of memory against d.",
            (
                Source("herding-1-paper", ("variance",), scans=True),
                Source("memory-1-paper", ("gammas",), changes=_LONG_LAGS, scans=True),
            ),
        ),
        (
            "Figure 4",
            f"The S&P 500 index {days} over the band of the horizon model's runs of equal length.",
            (Source("memory-1-paper", ("decay", "tails"), changes={"page": "data", **years}),),
        ),
    ]
    return [
        *(PaperFigure("fragmentation", *paper_figure) for paper_figure in _FIRST),
        *(PaperFigure("volatility", *paper_figure) for paper_figure in second),
    ]
