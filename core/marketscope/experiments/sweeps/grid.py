"""The points of a sweep: all that its results need to know of it."""

import math
from collections.abc import Sequence
from typing import Any

from marketscope.experiments.sweeps.studies import Study


class Grid:
    """Each of the `axes` names the parameters of `vary` that go in step along it."""

    def __init__(
        self,
        study: Study,
        vary: dict[str, list[Any]],
        axes: Sequence[tuple[str, ...]],
        replicates: int,
        seed: int,
    ) -> None:
        self.study, self.vary, self.axes = study, vary, list(axes)
        self.replicates, self.seed = replicates, seed
        self.shape = tuple(len(vary[axis[0]]) for axis in axes)
        self.runs = math.prod(self.shape) * replicates

    def __repr__(self) -> str:
        axes = [f"{n:,} × {'+'.join(axis)}" for axis, n in zip(self.axes, self.shape, strict=True)]
        return f"Sweep({', '.join([self.study.name, *axes])}, replicates={self.replicates})"
