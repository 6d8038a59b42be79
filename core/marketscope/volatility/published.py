"""What Feng et al. (2012) report, to be shown beside our results. No computation reads these."""

# Hill exponents, each with its stated error. The data are 309 stocks of the S&P 500, 1997–2006.
MODEL_TAILS = {"returns": (4.08, 0.08), "trades": (4.02, 0.08)}
DATA_TAILS = {"returns": (3.69, 0.07), "trades": (4.02, 0.07)}
TABLE_2_RANGE = (3.66, 3.89)  # for n₀ from 2⁸ to 2¹⁴ and V_f from 0.2 to 0.8

# Decay exponents. The data are the S&P 500 index, 1971–2010.
MODEL_GAMMAS = {"gamma1": 0.40, "gamma2": 0.53}
DATA_GAMMAS = {"gamma1": 0.44, "gamma2": 0.7}


def equation_12(d: float) -> tuple[float, float]:
    """2d − 2 and 4d − 4: γ₁ is to equal the first, and γ₂ to lie between the two."""
    return 2 * d - 2, 4 * d - 4
