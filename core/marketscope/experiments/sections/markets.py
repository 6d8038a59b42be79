"""The settings of the Markets and Flow pages."""

from marketscope.fields import Choice, Flag, Whole
from marketscope.fragmentation import Model, Run
from marketscope.fragmentation.model import CLASSES, MARKETS
from marketscope.parameters import Parameters


class Watch(Parameters):
    """How the population is shown. None of this changes the run."""

    speed = Whole(
        300,
        bounds=(1, 100_000),
        softbounds=(1, 5_000),
        log=True,
        label="Rounds a second",
        doc="How fast the run plays. A busy server plays it slower, with the same result.",
    )
    across = Whole(
        2,
        bounds=(2, MARKETS[1]),
        label="Across",
        doc="The attraction difference on the horizontal axis.",
    )
    up = Whole(
        3, bounds=(2, MARKETS[1]), label="Up", doc="The attraction difference on the vertical axis."
    )
    flow = Flag(
        True,
        label="Flow and fixed points",
        doc="Draw where the theory says that a trader drifts, and where the drift stops.",
    )
    density = Flag(
        True,
        label="Predictions of Eq. 4",
        doc="Draw the steady state of the Fokker–Planck equation, which the run should approach.",
    )
    homogeneous = Flag(
        False,
        label="Homogeneous dynamics",
        doc="Draw f for a population in which each class moves as one point, as in Fig. 7.",
    )

    def axes(self, markets: int) -> tuple[int, ...]:
        """The markets m, from 0, of the differences A₀ − Aₘ to plot; absent ones are replaced."""
        wanted = dict.fromkeys([self.across - 1, self.up - 1, 1, 2])
        return tuple(market for market in wanted if market < markets)[:2]


class FlowSettings(Parameters):
    trader_class = Whole(
        1, bounds=CLASSES, label="Class", doc="The class of the trader whose motion is shown."
    )
    ratios = Choice(
        "consistent",
        options={
            "consistent": "Self-consistent, long memory",
            "homogeneous": "Homogeneous, as in the paper",
        },
        label="State of the markets",
        doc="Which population sets the buyers per seller that this trader meets. The two differ "
        "only under strong fragmentation, which the paper's method can't follow.",
    )
    basins = Flag(True, label="Basins", doc="Tint each point by the peak that it drifts to.")
    nullclines = Flag(
        True,
        label="Nullclines",
        doc="The curves on which one difference stands still. Fixed points are where they cross.",
    )
    escapes = Flag(
        True,
        label="Escape paths",
        doc="The likeliest ways in which chance carries a trader from a peak to a saddle.",
    )


SECTIONS = {"markets": Model, "run": Run, "watch": Watch, "flow": FlowSettings}
