"""The runs of a sweep: all that its runner and its table need to know of it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from marketscope import __version__
from marketscope.experiments.sweeps.fingerprint import fingerprint
from marketscope.experiments.sweeps.grid import Grid
from marketscope.fields import SHORT_SEEDS
from marketscope.parameters import Parameters


class Plan(Grid):
    """A grid, with the values that every run starts from."""

    groups: Sequence[Parameters]
    fixed: dict[str, Any]

    @cached_property
    def _first_seed(self) -> int:
        return int(np.random.default_rng(self.seed).integers(SHORT_SEEDS))

    def changes(self, run: int) -> dict[str, Any]:
        """How a run's parameters differ from `groups`. The replicates of a point are neighbours."""
        changes = dict(self.fixed)
        places = np.unravel_index(run // self.replicates, self.shape)
        for axis, place in zip(self.axes, places, strict=True):
            changes |= {name: self.vary[name][place] for name in axis}
        if self.study.random:
            # The models hash their seeds, so neighbouring ones give independent streams.
            changes["seed"] = (self._first_seed + run) % SHORT_SEEDS
        return changes

    def description(self) -> dict[str, Any]:
        """Everything that decides the table."""
        start = {name: value for group in self.groups for name, value in group.values().items()}
        return {
            "study": self.study.name,
            "varied parameters": [{name: self.vary[name] for name in axis} for axis in self.axes],
            "fixed parameters": start | self.fixed | {"seed": None},
            "replicates": self.replicates,
            "seed": self.seed,
            "version": __version__,
            **({} if self.study.built_in else {"code": fingerprint(self.study.measure)}),
        }
