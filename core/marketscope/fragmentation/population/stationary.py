"""What the stationary solution of Eq. 4 says of a population."""

from dataclasses import dataclass

import numpy as np

from marketscope.arrays import Floats

# A line through the medians that `python -m tests.benchmarks.study_density error` measures.
_ERROR_PER_R = 0.8
_LEAST_ERROR = 0.01
_ROUGH = 0.06
_DRAWN_RANGE = 1e-5


@dataclass(frozen=True, eq=False, repr=False)
class StationaryDensity:
    """A steady state of Eq. 4. Unless it is `converged`, `reason` says what is wrong with it."""

    ratios: Floats  # (markets,), buyers per seller
    loyalty: Floats  # (classes, markets), the share whose highest attraction is each market's
    shares: Floats  # (markets,), of all traders, who go to each market in a round
    scores: Floats  # (classes,), the mean score per round
    loyalty_times: Floats  # (classes, markets), in t = rounds × r, as `Simulation` measures them
    axes: tuple[Floats, ...]  # evenly spaced values of A₁ − A₂ and, for three markets, of A₁ − A₃
    density: Floats  # (classes, len(axes[0])[, len(axes[1])]); each class integrates to 1
    r: float  # the largest of the classes'
    traders: int | None  # the number that the scores are corrected for, if any
    grid_error: float  # an estimate of what the grid costs in loyalty and in log f
    reason: str

    @property
    def converged(self) -> bool:
        return not self.reason

    @property
    def expected_error(self) -> float:
        """The share of a class that, typically at this r, is not where `density` puts it.

        Eq. 4 keeps two moments of a trader's step, which is right only for small r. Loyalties are
        much closer than this. The effect of a finite population comes on top, unless `traders`
        was given.
        """
        return min(_LEAST_ERROR + _ERROR_PER_R * self.r, 1.0)

    @property
    def label(self) -> str:
        """A few words for a legend on how far the density can be trusted."""
        name = "Eq. 4" if self.traders else "Eq. 4, N → ∞"
        if not self.converged:
            return f"{name} (unresolved)"
        if self.expected_error > _ROUGH:
            return f"{name} (a rough guide at this r)"
        return f"{name} (about {self.expected_error:.0%} off)"

    def smoothed(self, factor: int = 4) -> tuple[tuple[Floats, ...], Floats]:
        """`axes` and `density` at `factor` times the resolution, for drawing round contours.

        The logarithm is interpolated by cubics, which are exact for a Gaussian peak.
        """
        tops = self.density.max(axis=tuple(range(1, self.density.ndim)), keepdims=True)
        logs, axes = np.log(np.maximum(self.density, _DRAWN_RANGE * tops)), []
        for values in self.axes:
            places = np.arange((len(values) - 1) * factor + 1) / factor
            nearest = (places.astype(int)[:, None] + np.arange(-1, 3)).clip(0, len(values) - 1)
            t = places % 1
            weights = [-t * (1 - t) ** 2, (3 * t - 5) * t**2 + 2, (4 - 3 * t) * t**2 + t]
            weights.append((t - 1) * t**2)
            logs = np.einsum("cnk...,kn->c...n", logs[:, nearest], np.array(weights) / 2)
            axes.append(values[0] + places * (values[1] - values[0]))
        return tuple(axes), np.exp(logs)

    def __repr__(self) -> str:
        status = "converged=True" if self.converged else f"converged=False, reason={self.reason!r}"
        return (
            f"StationaryDensity(ratios={self.ratios.round(4).tolist()}, "
            f"loyalty={self.loyalty.round(4).tolist()}, {status})"
        )
