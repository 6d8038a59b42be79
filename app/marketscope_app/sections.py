"""The sections of a scenario: the library's models, and the settings that only pages have."""

from marketscope import fragmentation as fr
from marketscope.errors import unknown_name
from marketscope.experiments.estimators import Estimators, RunSettings
from marketscope.fields import Choice, Flag, Real, Text, Whole
from marketscope.fragmentation.model import CLASSES, FEES, MARKETS
from marketscope.fragmentation.theory.trader import action_field
from marketscope.parameters import Parameters
from marketscope.prices import BUILTIN, INDICES, SHARES
from marketscope.prices.series import period
from marketscope.volatility import (
    HerdingModel,
    HorizonModel,
    LeverageModel,
    OneDayModel,
    PathModel,
    Velocities,
)
from marketscope.volatility.forecasts import Risk
from marketscope.volatility.noise import dof_field, noise_field

POOLS = {"both": tuple(INDICES), "shares": tuple(SHARES)}
FITTED: dict[str, type[PathModel]] = {"horizon": HorizonModel, "leverage": LeverageModel}
WHOSE = {"horizon": "Horizon (the paper's)", "leverage": "Leverage (ours)"}
MAX_STEPS, MAX_CHOICES = 30, 6
UNANSWERED, SKIPPED, GUESSED = -1, 0, 1
LARGEST_GUESS = 1e12


def _speed_field(default: int) -> Whole:
    return Whole(
        default,
        bounds=(1, 100_000),
        softbounds=(1, 5_000),
        log=True,
        label="Rounds a second",
        doc="How fast the run plays. A busy server plays it slower, with the same result.",
    )


class PopulationOptions(Parameters):
    """How the population is shown. None of this changes the run."""

    speed = _speed_field(300)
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
    action = action_field()
    peak = Choice(
        "deepest",
        options={"deepest": "The deepest peak", "shallowest": "The shallowest peak"},
        label="Stays are timed at",
        doc="The peak at which the plot of stays against memory has its trader start.",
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


class Choices(Text):
    """A name for all markets, or names with commas between, from the first market on."""

    __slots__ = ("each",)

    def __init__(self, each: Choice) -> None:
        super().__init__(each.default, label=str(each.label), doc=str(each.doc))
        self.each = each

    def clean(self, value: object) -> str:
        given = value if isinstance(value, list | tuple) else super().clean(value).split(",")
        names = [self.each.parse(str(name)) for name in given]
        if not 1 <= len(names) <= MARKETS[1]:
            raise self.refuse(f"1 to {MARKETS[1]} names, one for each market", value)
        for name in set(names) - self.each.options.keys():
            raise ValueError(unknown_name(str(self.name), name, self.each.options))
        return ",".join(names)


class Rivalry(Parameters):
    """What markets do on the Competition page."""

    adapt = Choices(fr.Adaptive.param.adapt)
    goal = Choices(fr.Adaptive.param.goal)
    presence = Choices(
        Choice(
            "open",
            options={"open": "Open", "late": "Opens late", "closed": "Closed"},
            label="Open or closed",
            doc="Traders can't choose a closed market, and their attractions to it fade.",
        )
    )
    entry = Whole(
        3000,
        bounds=(0, 10**9),
        softbounds=(0, 20_000),
        step=100,
        label="Late markets open in round",
        doc="Until then the others have time to win loyal traders.",
    )
    market = Whole(
        1, bounds=(1, MARKETS[1]), label="Market in focus", doc="The one whose payoff is drawn."
    )
    fee = Choice(
        "profit_fee",
        options={name: str(fr.Model.param[name].label) for name in FEES},
        label="Fee in the payoff plot",
        doc="The fee that varies along the second payoff plot.",
    )
    speed = _speed_field(2000)

    def each(self, name: str, markets: int) -> list[str]:
        """A market beyond the end of a list takes the default."""
        names = getattr(self, name).split(",")
        rest = names if len(names) == 1 else [self.fields()[name].default]
        return (names + rest * markets)[:markets]

    def policies(self, markets: int) -> list[fr.Adaptive]:
        goals, adapts = self.each("goal", markets), self.each("adapt", markets)
        return [fr.Adaptive(goal=g, adapt=a) for g, a in zip(goals, adapts, strict=True)]

    def focus(self, markets: int) -> int:
        """From 0; the last market, if that in focus has been removed."""
        return min(self.market, markets) - 1


class GameRules(Parameters):
    """The market game. Its traders are those of the section `markets`, but for 1/β and r."""

    teams = Whole(
        4,
        bounds=MARKETS,
        label="Teams",
        doc="Each runs one market. The program plays for a team that nobody has joined.",
    )
    goal = Choice(
        "revenue",
        options=fr.Adaptive.param.goal.options,
        label="Goal",
        doc="What the teams score with. It is added up over the rounds.",
    )
    adapt = Choice(
        "theta_profit_fee",
        options={
            "theta": "θ",
            "profit_fee": "The profit fee φ",
            "theta_profit_fee": "θ and the profit fee φ",
            "both": "θ and both fees",
        },
        label="Teams set",
        doc="Traders can't stay at home. So among four markets or more, a trade fee for revenue "
        "pays best at its very highest.",
    )
    rounds = Whole(5, bounds=(1, 12), label="Rounds", doc="In each, every team makes one offer.")
    seconds = Whole(
        40,
        bounds=(1, 600),
        softbounds=(10, 120),
        step=5,
        label="Seconds to decide",
        doc="The offers that stand when the time is up count.",
    )
    T = Real(
        0.1,
        bounds=(0.01, 10),
        softbounds=(0.05, 0.4),
        label="Noise of choice 1/β",
        doc="The lower it is, the more keenly traders go where they have earned most.",
    )
    r = Real(
        0.1,
        bounds=(1e-3, 1),
        softbounds=(0.01, 1),
        log=True,
        label="Forgetting rate r",
        doc="Traders remember about 1/r auctions. A round of the game has 200.",
    )
    speed = Whole(
        35,
        bounds=(1, 100_000),
        softbounds=(10, 200),
        log=True,
        label="Auctions a second",
        doc="How fast the trading is shown. The result is the same.",
    )


class HerdingOptions(Parameters):
    from_velocities = Flag(
        False,
        label="Set p from trading velocities",
        doc="Work p out from how often shares change hands, as the paper does.",
    )
    one_day = Flag(
        False,
        label="Show the one-day model",
        doc="Add Eq. 8's model to the tails and the Hill plot. With normal noise it has no power "
        "law, yet Hill's estimator finds an exponent.",
    )
    noise = noise_field()
    dof = dof_field()

    def models(
        self, herding: HerdingModel, velocities: Velocities
    ) -> tuple[HerdingModel, OneDayModel]:
        """The herding model with the p that is in force, and its one-day counterpart."""
        model = herding.replace(p=velocities.p) if self.from_velocities else herding
        return model, OneDayModel(n0=model.n0, p=model.p, noise=self.noise, dof=self.dof)


class Day(Text):
    """A date, a month or a year; or nothing."""

    __slots__ = ()
    placeholder = "such as 2008-10"

    def clean(self, value: object) -> str:
        # A scenario file gives 2008 as a number and 2008-10-13 as a date.
        text = super().clean(str(value)).strip()
        try:
            return text and str(period(text))
        except ValueError:
            raise self.refuse("a date such as 2008, 2008-10 or 2008-10-13", value) from None


class Data(Parameters):
    """Uploads are private, so no scenario holds one."""

    view = Choice(
        "facts",
        options={
            "facts": "Stylised facts",
            "forecasts": "Forecasts and risk",
            "volumes": "Volumes and herding",
            "stocks": "Many stocks",
        },
        label="Show",
        doc="What to ask of the prices: whether a model looks like them or can forecast them, "
        "whether their volumes show herding, or whether the paper holds stock by stock.",
    )
    series = Choice(
        "sp500",
        options=BUILTIN | {"both": "Both indices, pooled", "shares": "Five shares, pooled"},
        label="Series",
        doc="The returns to measure. Pooled series each get zero mean and unit variance first.",
    )
    start = Day(
        "",
        label="From",
        doc="The first year, month or day to use: 2008, 2008-10 or 2008-10-13. Empty means all.",
    )
    end = Day(
        "",
        label="To",
        doc="The last year, month or day to use, itself included. Empty means all.",
    )
    open_to_close = Flag(
        False,
        label="Open to close",
        doc="Use each day's return from its open to its close, as the paper does. That leaves out "
        "the news of the night.",
    )
    model = Choice(
        "horizon",
        options=WHOSE | {"herding": "Herding (the paper's)"},
        label="Model",
        doc="The bands hold 95% of this model's runs of the same length as the data. It is also "
        "the one that is fitted; for herding, that is the horizon model.",
    )

    @property
    def fitted(self) -> str:
        """The section of the model to fit."""
        return self.model if self.model in FITTED else "horizon"


class MemoryOptions(Parameters):
    model = Choice(
        "horizon",
        options=WHOSE,
        label="Model",
        doc="The horizon model is the paper's Eq. 11. The leverage model is ours: in it falls "
        "count for more than rises, and a move still counts once the price has come back.",
    )


class Learn(Parameters):
    lesson = Text("", label="Lesson", doc="The name of a lesson's file, without .toml.")
    step = Whole(1, bounds=(1, MAX_STEPS), label="Step", doc="The step of the lesson.")
    answer = Whole(
        UNANSWERED,
        bounds=(UNANSWERED, MAX_CHOICES),
        label="Prediction",
        doc="The choice that was made, from 1. It is 0 if the question was skipped, and −1 "
        "while it is open. A guess at a number counts as 1.",
    )
    guess = Real(
        0.0, bounds=(-LARGEST_GUESS, LARGEST_GUESS), label="Guess", doc="The number predicted."
    )
    claims = Flag(False, label="Table of claims", doc="Show the papers' claims beside our results.")


class OneRound(Parameters):
    """The auction round that a lesson takes apart."""

    orders = Whole(
        40,
        bounds=(2, 400),
        log=True,
        label="Orders",
        doc="How many traders come to the market in this round.",
    )


SECTIONS: dict[str, type[Parameters]] = {
    **{"data": Data, "estimators": Estimators, "sample": RunSettings},
    **{"herding": HerdingModel, "herding_options": HerdingOptions, "velocities": Velocities},
    **{"learn": Learn, "round": OneRound},
    **{"markets": fr.Model, "run": fr.Run, "watch": PopulationOptions, "flow": FlowSettings},
    **{"horizon": HorizonModel, "phases": fr.Plane, "competition": Rivalry},
    **{"leverage": LeverageModel, "memory": MemoryOptions, "risk": Risk, "game": GameRules},
}
# Whatever sets up the horizon model means it to be shown, unless it says otherwise.
GOES_WITH = {"horizon": "memory"}
