"""Tails and autocorrelation, for simulated and real returns alike.

An estimator takes a `Sample`, which is one series or a `Pool` of several. A pandas series is put in
the order of its dates, less what is missing at its ends. A data frame is taken column by column.
"""

from marketscope.stats.autocorrelation import (
    ReturnAcfs,
    acf,
    null_band,
    return_acfs,
    robust_null_band,
)
from marketscope.stats.decay_exponent import DecayFit, decay, memory_exponent, memory_exponent_steps
from marketscope.stats.intervals import (
    Band,
    Estimate,
    ensemble_band,
    ensemble_mean,
    ensemble_range,
    mean_duration,
)
from marketscope.stats.labelled import ByColumn
from marketscope.stats.lifetimes import Survival, survival
from marketscope.stats.series import (
    NoExponentError,
    Pool,
    Sample,
    log_spaced,
    normalise,
    pool,
    shuffled,
    thin,
)
from marketscope.stats.stylised import detrended, leverage, size_ratio, volume_correlation
from marketscope.stats.tail_exponent import HillPlot, TailFit, hill, hill_plot
from marketscope.stats.tails import (
    TailDistribution,
    gaussian_tail,
    tail_distribution,
    tail_probability,
)

__all__ = [
    "Band",
    "ByColumn",
    "DecayFit",
    "Estimate",
    "HillPlot",
    "NoExponentError",
    "Pool",
    "ReturnAcfs",
    "Sample",
    "Survival",
    "TailDistribution",
    "TailFit",
    "acf",
    "decay",
    "detrended",
    "ensemble_band",
    "ensemble_mean",
    "ensemble_range",
    "gaussian_tail",
    "hill",
    "hill_plot",
    "leverage",
    "log_spaced",
    "mean_duration",
    "memory_exponent",
    "memory_exponent_steps",
    "normalise",
    "null_band",
    "pool",
    "return_acfs",
    "robust_null_band",
    "shuffled",
    "size_ratio",
    "survival",
    "tail_distribution",
    "tail_probability",
    "thin",
    "volume_correlation",
]
