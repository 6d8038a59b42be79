"""The claims of Nicole, Alorić and Sollich (2021), in the order of the paper."""

from marketscope.experiments.claims import auction_readings as read
from marketscope.experiments.claims import auction_studies as study
from marketscope.experiments.claims import competition
from marketscope.experiments.claims.auction_readings import each, each_line, homes, sooner
from marketscope.experiments.claims.auction_studies import (
    FAIR,
    FIGURE_3,
    FIGURE_4,
    FIGURE_6,
    MIRRORED,
    TWO,
)
from marketscope.experiments.claims.claim import Claim, lacking
from marketscope.experiments.claims.rules import Formula, Printed, Statement, about

_YES = Statement()
_FIGURE_5, _FIGURE_7 = (0.3, 0.35, 0.7), ((0.2, 0.5, 0.8), 0.3, 1000)
_FAIR_RUNS = [study.simulated(FAIR, 0.2, 3000)]
_MIRRORED_RUNS = [study.simulated(MIRRORED, 0.21, 3000)]
_FIGURE_5_RUNS = [study.simulated(_FIGURE_5, 0.21, 20_000)]
_FAIR_LINE = [study.thresholds(FAIR, span=(0.24, 0.3))]
_NEAR_FAIR_LINE = [study.thresholds((0.3, 0.47, 0.7))]
_LINES_3 = [study.thresholds(*FIGURE_3, span=(0.1, 0.3))]
_LINES_4, _LINES_6 = [study.thresholds(*FIGURE_4)], [study.thresholds(*FIGURE_6)]
_LIMITS_3, _LIMITS_4 = study.limits(FIGURE_3 + study.STRIP), study.limits(FIGURE_4)
_LIMITS_6 = study.limits(FIGURE_6)
_DECIDED = study.limits((*FIGURE_3, *FIGURE_4, *FIGURE_6), (0.21, 0.18))

_RUNS = f"{len(study.SEEDS)} runs of {study.TRADERS:,} traders at r = 0.01."
_GROUPS = f"A group counts from {read.NOTICEABLE:.0%} of its class. {_RUNS}"
_LIMIT = "The self-consistent state for r → 0."
_SAMPLED = "Against 50,000 rounds drawn for traders at ΔA = (−0.8, −0.7)."

# fmt: off
_MODEL = [
    lacking("§2", "Dark pools' share of US trading grew from 2008 to 2013.", "4% to 15%",
            "US trading volumes by venue"),
    Claim("§3", "With as many buyers as sellers, demand meets supply at the bias θ =",
          Printed("0.5"), read.clearing_bias, method="8 rounds of 5,000 orders."),
    Claim("§3", "Of two markets, each class prefers the one that favours it while β is low.",
          _YES, each(lambda state: (homes(state, 0), homes(state, 1)) == ({0}, {1})),
          [study.classified([TWO], (1.0, 0.5, 0.3))], "θ = (0.3, 0.7); 1/β = 1, 0.5 and 0.3."),
    Claim("§3", "At higher β each class splits between the two markets.",
          _YES, each(lambda state: homes(state, 0) == homes(state, 1) == {0, 1}),
          [study.limits([TWO], (0.27, 0.24, 0.21))], f"{_LIMIT} It is held symmetric."),
    Claim("Fig. 1a", "Three identical markets get loyalty groups of equal size.",
          Formula("⅓ each"), read.equal_groups, _FAIR_RUNS, f"1/β = 0.2. {_RUNS}"),
    Claim("§3.1", "Loyal traders do change markets, but only after a long time.",
          _YES, read.long_stays, [study.densities(FAIR, 0.2)],
          "Eq. 4 for three fair markets at r = 0.01. Long is over ten lengths of memory."),
    Claim("Fig. 1b", "A small peak shrinks exponentially as memory grows.",
          _YES, read.fading_peak, [study.densities(MIRRORED, 0.21)],
          "Class 2 at market 3, by Eq. 4. ln(weight) must keep its slope in 1/r to 20%."),
    Claim("Fig. 1c", "Two markets keep large peaks for long memory, and the third loses.",
          _YES, each(lambda state: homes(state) == {0, 1}),
          [study.limits([_FIGURE_5], (0.21,))], _LIMIT),
]

_FAIR_MARKETS = [
    Claim("§4.1", "At each of three fair markets the buyers per seller are",
          Printed("1.00"), read.late_ratio(lambda f: f[abs(f - 1).argmax()]), _FAIR_RUNS,
          f"The market furthest from 1. {_RUNS}"),
    Claim("§4.1", "Three fair markets fragment weakly at 1/β =",
          Printed("0.254"), read.threshold("appears"), _FAIR_LINE),
    Claim("§4.1", "They fragment strongly at 1/β =",
          Printed("0.252"), read.threshold("strong"), _FAIR_LINE),
    Claim("§4.1", "The central peak vanishes at 1/β =",
          Printed("0.237"), lambda edge: edge, [study.CENTRE],
          "In closed form it is a third of the mean score."),
    Claim("Fig. 2", "Large + small peaks in the four panels.",
          Statement("1 + 0; 1 + 3; 3 + 1; 3 + 0"), read.figure_2,
          [study.classified([FAIR], (0.27, 0.253, 0.245, 0.2))],
          "At 1/β = 0.27, 0.253, 0.245 and 0.2."),
]

_MIRRORED_MARKETS = [
    Claim("§5.1", "Mirrored markets have inverse ratios: f₁ f₃ =",
          Printed("1.00"), read.late_ratio(lambda f: f[0] * f[2]), _MIRRORED_RUNS,
          f"θ = (0.3, 0.5, 0.7), 1/β = 0.21. {_RUNS}"),
    Claim("§5.1", "The fair market between them has f₂ =",
          Printed("1.00"), read.late_ratio(lambda f: f[1]), _MIRRORED_RUNS, "The same runs."),
    Claim("§5.1", "There is no strong fragmentation for θ₁ < 0.48.",
          _YES, read.never_strong, _LINES_3,
          "The paper's method, for 1/β down to 0.1."),
    Claim("Fig. 3", "For every θ₁ < 0.5 the fair market has all the loyal traders as r → 0.",
          _YES, each(lambda state: homes(state) == {1}), [_LIMITS_3],
          f"{_LIMIT} It includes the strip from 0.48 on, which the paper leaves open."),
    Claim("Fig. 3", "At middling β each biased market has a peak of one class only.",
          _YES,
          each_line(lambda line: sooner(line, (0, 0), (1, 0)) and sooner(line, (1, 2), (0, 2))),
          _LINES_3, "The class that a market favours must gain its peak there first."),
]

_TWO_MIRRORED = [
    Claim("§5.2", "Two markets, θ = (0.3, 0.7), fragment at 1/β =",
          Printed("0.28"), read.threshold("appears"), [study.thresholds(TWO, span=(0.275, 0.3))]),
    Claim("Fig. 4", "Strong fragmentation ends, as market 2 grows fairer, at θ₂ =",
          Printed("0.45"), lambda edge: edge, [study.strong_edge(0.198)],
          "At 1/β = 0.198, the lowest that the text quotes. The edge moves up as 1/β falls."),
    Claim("Fig. 4", "A weak band always comes before the strong zone.",
          _YES, each_line(lambda line: (line.weak_onset or 0) > (line.strong_onset or 0)),
          _LINES_4),
    Claim("§5.2", "In the strong zone one class splits over the two markets that favour it, "
          "and the other keeps to market 2.",
          _YES, each(lambda state: [homes(state, 0), homes(state, 1)]
                     == ([{0, 1}, {1}] if state.model.theta[1] < 0.5 else [{1}, {1, 2}]), "strong"),
          [_LIMITS_4], _LIMIT),
    Claim("Fig. 5", "Class 1 splits between markets 1 and 2.",
          _YES, read.groups_at(0, 0, 1), _FIGURE_5_RUNS, _GROUPS),
    Claim("Fig. 5", "Class 2 is unfragmented, at market 2.",
          _YES, read.groups_at(1, 1), _FIGURE_5_RUNS, _GROUPS),
    *(
        Claim("§5.2", f"At θ₂ = 0.47 class {c + 1} gains a peak at market {m + 1} at 1/β =",
              Printed(printed), read.threshold("appears", c, m), _NEAR_FAIR_LINE)
        for c, m, printed in ((0, 0, "0.246"), (1, 2, "0.228"), (1, 0, "0.207"), (0, 2, "0.198"))
    ),
    Claim("Fig. 4", "Market 2 has the largest share throughout.",
          _YES, each(lambda state: state.shares.argmax() == 1), [_LIMITS_4],
          f"{_LIMIT} For θ₂ between the other two biases."),
]

_NO_SYMMETRY = [
    Claim("Fig. 6", "Beside a fair market fragmentation is only ever weak, whatever θ₃.",
          _YES, read.never_strong, _LINES_6,
          "The paper's method. Its own §7 expects an exception where two markets are alike."),
    Claim("Fig. 6", "Class 1 gains its peak at market 1 before class 2 does.",
          _YES, each_line(lambda line: sooner(line, (0, 0), (1, 0))), _LINES_6),
    Claim("Fig. 6", "Those two lines are nearly level, unlike market 3's.",
          _YES, read.level_lines, _LINES_6, "They must vary less than a third as much."),
    Claim("§5.3", "The fair market attracts the most traders throughout.",
          _YES, each(lambda state: state.shares[1] > state.shares.max() - 1e-9), [_LIMITS_6],
          f"{_LIMIT} A tie between two fair markets counts."),
    Claim("§5.3", "At large β all three markets have peaks, whatever θ₃.",
          _YES, each(lambda state: {p.market for own in state.peaks for p in own} == {0, 1, 2}),
          [study.classified(FIGURE_6, (0.15,))], "At 1/β = 0.15."),
]

_COUNTING = [
    Claim("§6", "M = C(M − 1), as full fragmentation needs, has one solution (C, M).",
          Statement("(2, 2)"), read.full_fragmentation),
    Claim("§6", "Without symmetry there are at most M + C loyalty groups.",
          _YES, each(lambda state: state.groups.groups <= state.groups.bound),
          [study.RANDOM_LIMITS], f"{_LIMIT} Random models of 2 to 4 markets and 2 or 3 classes."),
    Claim("§6", "Three fair markets break that bound; their groups number",
          Printed("6", 0), lambda grid: about(max(state.groups.groups for state in grid.values())),
          [study.limits([FAIR], (0.2,))]),
    Claim("§7", "Similar markets fragment soonest: in Fig. 6 the threshold is highest at θ₃ =",
          Printed("0.5"), read.highest_onset, _LINES_6),
    Claim("§7", "A class spreads to the market that pays it most, and later to the one where it "
          "trades most.",
          _YES,
          each_line(lambda line: sooner(line, (0, 0), (0, 2)) and sooner(line, (1, 2), (1, 0))),
          _LINES_3, "In the plane of Fig. 3."),
    Claim("§7", "Unless they are identical, three markets never all keep a loyalty group.",
          _YES, each(lambda state: len(homes(state)) < 3), [_DECIDED],
          f"{_LIMIT} In the planes of Figs. 3, 4 and 6, at 1/β = 0.21 and 0.18."),
    Claim("§7", "One market's share of traders then vanishes as r → 0.",
          _YES, read.vanishing_share, [_DECIDED], "The same states. Below 0.1% counts as gone."),
]

_APPENDICES = [
    Claim("Eqs. 7, 8", "The drift of the attraction differences.",
          Formula("μ₂, μ₃"), read.drift, [study.INCREMENTS], _SAMPLED),
    Claim("Eqs. 10, 11", "The variances of their noise, as printed.",
          Formula("Σ₂₂, Σ₃₃"), read.printed_variances, [study.INCREMENTS], _SAMPLED),
    Claim("Eq. 12", "The covariance of the noise.",
          Formula("Σ₂₃"), read.covariance, [study.INCREMENTS], _SAMPLED),
    Claim("Fig. 7", "The simulated f₁ follows the homogeneous dynamics.",
          _YES, read.follows_homogeneous(*_FIGURE_7), [study.simulated(*_FIGURE_7)],
          f"The gap must stay below a quarter of the rise. {_RUNS}"),
    Claim("Eq. 16", "The minimal action S sets the rate of escape from a peak.",
          Formula("exp(−S/r)"), read.escape_rate, [study.densities(FAIR, 0.2)],
          "Stays by Eq. 4 at r = 0.01 and 0.005, for three fair markets at 1/β = 0.2."),
]
# fmt: on

CLAIMS = [
    *_MODEL,
    *_FAIR_MARKETS,
    *_MIRRORED_MARKETS,
    *_TWO_MIRRORED,
    *_NO_SYMMETRY,
    *_COUNTING,
    *competition.CLAIMS,
    *_APPENDICES,
]
