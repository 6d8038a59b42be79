"""What a reader of the comparison should know: our assumptions, and the papers' misprints."""

from typing import NamedTuple


class Paper(NamedTuple):
    title: str
    source: str
    assumptions: tuple[str, ...]
    misprints: tuple[tuple[str, str], ...]  # the place, and what is wrong there


FRAGMENTATION = Paper(
    "Fragmentation in trader preferences among multiple markets",
    "Nicole, Alorić and Sollich, R. Soc. Open Sci. 8:202233 (2021)",
    (
        "We worked from the paper's text and captions, without its pictures.",
        "The mean bid lies 1 above the mean ask, and both have a standard deviation of 1. The text "
        "gives no values; these reproduce its thresholds.",
        "A market averages all the orders of a round to set its price. As many pairs trade as the "
        "shorter side allows, drawn at random from the longer. All other orders score 0.",
        "Attractions start at 0. Where several steady states exist, we take the one reached from "
        "there, or for r → 0 the one reached by raising β slowly.",
        "With more than two peaks, the Freidlin–Wentzell tree rule decides which are large.",
        "The parameters of Figs. 1 and 2 are our choice. So are the ranges of the phase diagrams. "
        "Unless a claim says otherwise we check it for 1/β from 0.15 to 0.3, and in Fig. 4 for θ₂ "
        "between the other two biases.",
        "Loyalty is the share of a class whose highest attraction is a given market.",
    ),
    (
        (
            "Eqs. 10, 11",
            "The term of market m = 2, 3 is printed as Q − 2 ΔA P. A score there lowers ΔA, so it "
            "must be Q + 2 ΔA P. We use the plus sign throughout.",
        ),
        (
            "§4.1",
            "The centre is said to lose its stability at 1/β = 0.237. In closed form it does so at "
            "a third of the mean score; the table has the value.",
        ),
        (
            "Fig. 5",
            "Class 2 is called unfragmented. It has a small peak at market 1, which vanishes only "
            "as r → 0: it is weakly fragmented.",
        ),
        (
            "§5",
            "Fig. 4 is introduced as varying θ₃ beside θ₂ = 0.7. It varies θ₂ beside θ₃ = 0.7.",
        ),
        (
            "§5.1",
            "Strong fragmentation is ruled out for θ₁ < 0.48. A very thin strong band reaches "
            "below that, but both of its peaks lean to the fair market, so the conclusion stands.",
        ),
        (
            "§5.1, §7",
            "A monopoly, or a vanishing share, holds for loyalty but not for visits: at any finite "
            "β loyal traders go on trying the other markets.",
        ),
    ),
)

VOLATILITY = Paper(
    "Linking agent-based models and stochastic models of financial markets",
    "Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012)",
    (
        "We worked from a summary that omits Eqs. 1–3 and 9–11, so places name its sections. The "
        "models are our reconstruction, and a difference may lie in that.",
        "In the herding model the number of groups is normal with mean and variance "
        "m = (n₀ / max(|r|, 1))^ω, rounded and kept within 1 to n₀, and n₀ = 1024.",
        "Hill's exponent is fitted to the largest 1% of absolute values. Ties are all taken, with "
        "the threshold halfway to the next value.",
        "γ₁ and γ₂ are least-squares slopes on lags 10 to 100, or for Eq. 12 on lags 10 to 500. "
        "The ACF is no clean power law, so both change with the window and with the length of the "
        "series. We chose these windows after seeing results.",
        "The paper's 309 stocks and its survey are not available to us.",
    ),
    (
        (
            "Eq. 8",
            "It is written as an equality, but gives every group the same size. Exactly, the "
            "variance is 2p n₀ [1 + (n₀ − 1) E(1/c)] for c groups.",
        ),
        (
            "Eq. 11",
            "The text introduces a normaliser α of the horizon weights, but B = 0.05 already holds "
            "it. Applied again, it leaves nearly Gaussian returns.",
        ),
    ),
)

PAPERS = {"fragmentation": FRAGMENTATION, "volatility": VOLATILITY}
