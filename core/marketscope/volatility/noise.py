"""What the two stochastic models share: r = σ η, with η of zero mean and unit variance."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from marketscope.arrays import Floats
from marketscope.fields import Choice, Real
from marketscope.volatility.model import Process, Run


@dataclass(frozen=True, repr=False, eq=False)
class VolatilityRun(Run):
    volatility: Floats  # the σ that each return was drawn with

    @property
    def log_prices(self) -> Floats:
        """The log price after each day, measured from its value before the first."""
        return self.returns.cumsum()


class VolatilityProcess(Process[VolatilityRun]):
    def allocate(self, days: int) -> VolatilityRun:
        return VolatilityRun(np.empty(days), np.empty(days))


def noise_field() -> Choice:
    return Choice(
        "normal",
        options={"normal": "Normal", "student": "Student t"},
        label="Noise η",
        doc="The random number that σ multiplies. Both kinds have unit variance; "
        "Student's has fat tails of its own.",
    )


def dof_field() -> Real:
    return Real(
        5.0,
        bounds=(2.1, 1000),
        softbounds=(2.5, 30),
        step=0.5,
        label="Degrees of freedom ν",
        doc="For Student noise only: the fewer, the fatter its tails.",
    )


def draw_noise(stream: Generator, noise: str, dof: float, out: Floats) -> None:
    if noise == "normal":
        stream.standard_normal(out=out)
    else:
        np.multiply(stream.standard_t(dof, len(out)), student_scale(dof), out=out)


def student_scale(dof: float) -> float:
    """The factor that gives Student's t unit variance."""
    return math.sqrt((dof - 2) / dof)
