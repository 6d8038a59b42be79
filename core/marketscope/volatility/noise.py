"""What the stochastic models share: r = σ η, with η of zero mean and unit variance."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from marketscope.arrays import Floats
from marketscope.errors import unknown_name
from marketscope.fields import Choice, Real
from marketscope.volatility.model import Process, Run

DOF_RANGE = (2.1, 1000)
NOISES = {"normal": "Normal", "student": "Student t"}


@dataclass(frozen=True, repr=False, eq=False)
class VolatilityRun(Run):
    """A `Run` of a model in which r = σ η.

    Attributes
    ----------
    volatility : ndarray of shape (days,)
        The σ that each return was drawn with.

    References
    ----------
    The manual, docs/volatility.md.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> vo.HorizonModel(M=20).simulate(days=100)[:0]
    VolatilityRun(0 days of returns, volatility)
    """

    volatility: Floats

    @property
    def log_prices(self) -> Floats:
        """The log price after each day, measured from its value before the first."""
        return self.returns.cumsum()


class VolatilityProcess(Process[VolatilityRun]):
    def allocate(self, days: int) -> VolatilityRun:
        return VolatilityRun(np.empty(days), np.empty(days))


def noise_field(default: str = "normal") -> Choice:
    return Choice(
        default,
        options=NOISES,
        label="Noise η",
        doc="The random number that σ multiplies. Both kinds have unit variance; "
        "Student's has fat tails of its own.",
    )


def dof_field(default: float = 5.0) -> Real:
    return Real(
        default,
        bounds=DOF_RANGE,
        softbounds=(2.5, 30),
        step=0.5,
        label="Degrees of freedom ν",
        doc="For Student noise only: the fewer, the fatter its tails.",
    )


def checked_noise(noise: str) -> str:
    if not isinstance(noise, str) or noise not in NOISES:
        raise ValueError(unknown_name("noise", str(noise), NOISES))
    return noise


def draw_noise(stream: Generator, noise: str, dof: float, out: Floats) -> None:
    if noise == "normal":
        stream.standard_normal(out=out)
    else:
        np.multiply(stream.standard_t(dof, len(out)), student_scale(dof), out=out)


def student_scale(dof: float) -> float:
    """The factor that gives Student's t unit variance."""
    return math.sqrt((dof - 2) / dof)


def log_densities(returns: Floats, sigma: Floats, noise: str, dof: float) -> Floats:
    """The log of each return's probability density. SciPy's takes several times as long."""
    squares = (returns / sigma) ** 2
    if noise == "normal":
        return -np.log(sigma) - (squares + math.log(2 * math.pi)) / 2
    peak = math.lgamma((dof + 1) / 2) - math.lgamma(dof / 2) - math.log(math.pi * (dof - 2)) / 2
    return peak - np.log(sigma) - (dof + 1) / 2 * np.log1p(squares / (dof - 2))


def noise_quantiles(noise: str, dof: float, chances: ArrayLike) -> Floats:
    from scipy.special import ndtri, stdtrit

    return np.asarray(
        ndtri(chances) if noise == "normal" else stdtrit(dof, chances) * student_scale(dof)
    )


def tail_risk(noise: str, dof: float, level: float) -> tuple[float, float]:
    """The loss that η exceeds with the chance `level`, and its mean loss when it does."""
    loss = -float(noise_quantiles(noise, dof, level))
    density = math.exp(log_densities(np.array(loss), np.array(1.0), noise, dof))
    return loss, density / level * (1 if noise == "normal" else (dof - 2 + loss**2) / (dof - 1))
