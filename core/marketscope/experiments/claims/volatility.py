"""The claims of Feng, Li, Podobnik, Preis and Stanley (2012), in the order of our summary of it."""

from functools import partial

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.experiments.claims import return_studies as study
from marketscope.experiments.claims.claim import Claim, lacking
from marketscope.experiments.claims.rules import Formula, Printed, Statement, Within, about
from marketscope.volatility import published
from marketscope.volatility.traders import TRADING_DAYS

_YES = Statement()
_SYMBOLS = {"gamma1": "γ₁", "gamma2": "γ₂"}
_STOCKS = "the paper's 309 stocks, 1997–2006"
_INDICES = "The built-in indices, 1999–2018."
_HERDS = f"{study.HERDING_RUNS} runs of {study.LONG_DAYS:,} days"
_HILL = f"Hill's fit to the top {study.TAIL:.0%}"
_LAGS = "lags {} to {}".format(*study.WINDOW)
_SCAN = (
    f"8 runs of {study.SCAN_DAYS:,} days for each d from 1.05 to 1.5, on lags "
    f"{study.LONG_WINDOW[0]} to {study.LONG_WINDOW[1]} spaced evenly in log."
)
_ENSEMBLE = f"{study.ENSEMBLE_RUNS} runs of {study.INDEX_DAYS:,} days"


def _tail(exponents: dict[str, tuple[float, float]], name: str) -> Printed:
    value, error = exponents[name]
    return Printed(f"{value:.2f}", error)


def _p(V_f: float) -> stats.Estimate:
    return about(vo.Velocities(V_f=V_f).p)


def _technical_percent() -> stats.Estimate:
    velocities = vo.Velocities()
    return about(100 * (1 - velocities.institutional) * velocities.V_c / velocities.V)


def _model_gamma(name: str, bands: vo.EnsembleBands) -> stats.Estimate | None:
    return bands.exponents.get(name)


def _index_gamma(name: str, index: study.IndexFacts) -> stats.Estimate | None:
    return index.gammas[name]


# fmt: off
_EVIDENCE = [
    Claim("Context", "Real daily returns have a tail exponent of about",
          Within(3, 4), lambda indices: {name: each.hill for name, each in indices.items()},
          [study.BUILTIN], f"{_INDICES} {_HILL}."),
    Claim("Context", "The size of real returns stays correlated for months.",
          _YES, study.every_index(study.lasting), [study.BUILTIN],
          f"{_INDICES} The ACF of |r| after 100 days."),
    lacking("Evidence", "Institutions hold most shares.", "83%", f"the owners of {_STOCKS}"),
    lacking("Model", "The times that a share changes hands in a year.", "1.64 (1.3 to 1.9)",
            f"the volumes of {_STOCKS}"),
    *(
        Claim("Model", f"With V_f = {V_f} the trading probability p is", Printed(p),
              partial(_p, V_f), method="From the paper's V and share of institutions.")
        for V_f, p in ((0.2, "0.0174"), (0.4, "0.0154"), (0.8, "0.0115"))
    ),
    Claim("Model", "Technical traders' percentage of the volume, at V_f = 0.4, is about",
          Printed("80"), _technical_percent),
]

_FAT_TAILS = [
    Claim("Fat tails", "Ten years of 309 stocks hold this many daily returns: about",
          Printed("8e5"), lambda: about(309 * 10 * TRADING_DAYS)),
    lacking("Fat tails", "The model's distributions of returns and trades match the stocks'.",
            _YES, _STOCKS),
    *(
        lacking("Fat tails", f"The tail exponent of the stocks' {name} is",
                _tail(published.DATA_TAILS, name), _STOCKS)
        for name in published.DATA_TAILS
    ),
    *(
        Claim("Fat tails", f"The tail exponent of simulated {name} is",
              _tail(published.MODEL_TAILS, name), partial(study.tail_exponent, name=name),
              [study.HERDS], f"{_HILL} of {_HERDS}. We don't know the paper's cut-off.")
        for name in published.MODEL_TAILS
    ),
    Claim("Fat tails", "The model gives both of those exponents at once.",
          _YES, study.both_tails, [study.HERDS], "At any one of six cut-offs from 0.1% to 5%."),
    Claim("Fat tails", "The size of returns and the number of trades are highly correlated.",
          _YES, study.correlated, [study.HERDS], "In the model. High is above 0.5."),
    Claim("Fat tails", "The model comes closest to the stocks at ω =",
          Printed("1", 0), study.best_omega, [study.OMEGAS],
          "Of ω = 0.8, 0.9, … 1.2, the one whose exponent is nearest to the paper's for stocks."),
    Claim("Table 2", "Whatever n₀ and V_f, the exponent of returns stays within",
          Within(*published.TABLE_2_RANGE), study.table_2, [study.TABLE_2],
          f"{_HILL} of 8 runs of {study.LONG_DAYS:,} days for each case."),
]

_MEMORY = [
    Claim("Eq. 8", "Yesterday's move sets today's variance in the herding model.",
          Formula("2p n₀ |r|"), study.equation_8, [study.HERDS],
          f"{_HERDS}. The formula leaves out that groups vary in size."),
    Claim("Eq. 8", "Student's noise gives results like those of normal noise.",
          _YES, study.similar_noise, [study.NORMAL, study.STUDENT],
          f"The horizon model with {vo.HorizonModel().dof:g} degrees of freedom: the medians of "
          f"{_ENSEMBLE} must lie in the range of runs with normal noise."),
    lacking("Fig. 2", "The share of fund managers falls with their horizon, with d about", "1.12",
            "the survey of US fund managers"),
    lacking("Long memory", "The parameters M, A and B follow from data.", "500, 0.002, 0.05",
            "the survey, and the paper's trading volumes"),
    Claim("Eq. 12", "The ACF of |r| decays with the exponent γ₁ =",
          Formula("2d − 2"), study.first_relation, [study.HORIZONS], _SCAN),
    Claim("Eq. 12", "The exponent γ₂ of r² lies within",
          Statement("2d − 2 to 4d − 4"), study.second_within(lambda d, _: published.equation_12(d)),
          [study.HORIZONS], "The same runs."),
    Claim("Eq. 12", "It also lies within",
          Statement("γ₁ to 2γ₁"), study.second_within(lambda _, first: (first.low, 2 * first.high)),
          [study.HORIZONS], "The same runs."),
    Claim("Long memory", "In real prices |r| stays correlated for longer than r².",
          _YES, study.every_index(study.outlasting), [study.BUILTIN], f"{_INDICES} On {_LAGS}."),
    *(
        Claim("Fig. 4", f"The simulation has {_SYMBOLS[name]} =",
              Printed(f"{value:.2f}"), partial(_model_gamma, name), [study.NORMAL],
              f"The median and 95% range of {_ENSEMBLE}, on {_LAGS}. Runs this short scatter "
              "widely, so this is a weak test.")
        for name, value in published.MODEL_GAMMAS.items()
    ),
    Claim("Eq. 11", "The process is stationary at the paper's parameters.",
          _YES, study.stationary, [study.LIMIT], "Above B* the volatility grows without bound."),
]
# fmt: on


def claims(index: prices.Series | None) -> list[Claim]:
    """`index` is the S&P 500; without it the claims about 1971–2010 can't be checked."""
    data = [study.measured(study.index_of_the_paper(index))] if index else []
    bootstrap = f"On {_LAGS}, with a block bootstrap."
    band = f"At least {study.MOST_OF:.0%} must lie in the 95% band of {_ENSEMBLE}."
    about_index = [
        Claim(
            "Fig. 4",
            f"The S&P 500 index has {_SYMBOLS[name]} =",
            Printed(f"{value:g}"),
            partial(_index_gamma, name),
            data,
            bootstrap,
        )
        for name, value in published.DATA_GAMMAS.items()
    ] + [
        Claim(
            "Fig. 4",
            f"The simulation and the index have similar {what}.",
            _YES,
            read,
            [*data, study.NORMAL],
            band,
        )
        for what, read in (("ACFs", study.similar_acfs), ("distributions", study.similar_tails))
    ]
    if not index:
        wanted = "the S&P 500 index, 1971–2010: marketscope reproduce --prices FILE"
        about_index = [
            lacking(each.place, each.statement, each.rule, wanted) for each in about_index
        ]
    return [*_EVIDENCE, *_FAT_TAILS, *_MEMORY, *about_index]
