"""Which runs a sweep consists of."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from marketscope import __version__
from marketscope.errors import unknown_name
from marketscope.experiments.sweeps import names
from marketscope.experiments.sweeps.fingerprint import fingerprint
from marketscope.experiments.sweeps.results import SweepResults
from marketscope.experiments.sweeps.runner import run_sweep
from marketscope.experiments.sweeps.studies import STUDIES, Study
from marketscope.fields import Whole
from marketscope.parameters import Parameters, seed_field
from marketscope.threads import CORES

MOST_RUNS = 10**7
_SEEDS = 10**15  # spreadsheets keep 15 digits


class Repeats(Parameters):
    replicates = Whole(
        1, bounds=(1, MOST_RUNS), label="Replicates", doc="Independent runs at each point."
    )
    seed = seed_field()


class Sweep:
    """A study at every combination of the values in `vary`, `replicates` times over.

    Names are those of `Parameters.edit`, such as `T` or `theta_2`. Values are lists, or text such
    as "0.2,0.25" or "0.1:0.3:21" (first, last, count; add ":log" for even ratios). The names in
    each group of `together` take their values in step instead. Other parameters come from `fixed`,
    then from the models in `scenario`, then from the defaults; so does `seed`, from which each run
    gets its own.
    """

    def __init__(
        self,
        study: str,
        vary: Mapping[str, Any] | None = None,
        fixed: Mapping[str, Any] | None = None,
        *,
        replicates: int = 1,
        seed: int | None = None,
        together: Sequence[Sequence[str]] = (),
        scenario: Iterable[Parameters] | None = None,
    ) -> None:
        if study not in STUDIES:
            raise ValueError(unknown_name("study", study, STUDIES))
        self.study: Study = STUDIES[study]
        self.groups = groups = _starting_values(self.study, scenario or ())
        vary, fixed = dict(vary or {}), dict(fixed or {})
        if "seed" in vary:
            raise ValueError("the seed varies by itself: ask for replicates instead")
        if both := vary.keys() & fixed.keys():
            raise ValueError(f"{both.pop()} can't be both varied and fixed")
        self.vary = {name: names.read_values(groups, name, given) for name, given in vary.items()}
        self.fixed = {name: names.read_value(groups, name, given) for name, given in fixed.items()}
        seeds = (group.values()["seed"] for group in groups if "seed" in group.fields())
        inherited = self.fixed.pop("seed", next(seeds, 1))
        repeats = Repeats(replicates=replicates, seed=inherited if seed is None else seed)
        self.replicates: int = repeats.replicates
        self.seed: int = repeats.seed
        if self.replicates > 1 and not self.study.random:
            raise ValueError(f"{study} draws no random numbers, so replicates would all be equal")
        self.axes = _axes(self.vary, together)
        self.shape = tuple(len(self.vary[axis[0]]) for axis in self.axes)
        self.runs = math.prod(self.shape) * self.replicates
        if self.runs > MOST_RUNS:
            raise ValueError(f"a sweep has at most {MOST_RUNS:,} runs, not {self.runs:,}")
        self._first_seed = int(np.random.default_rng(self.seed).integers(_SEEDS))
        self._check_some_point_works()

    def __repr__(self) -> str:
        axes = [f"{n:,} × {'+'.join(axis)}" for axis, n in zip(self.axes, self.shape, strict=True)]
        return f"Sweep({', '.join([self.study.name, *axes])}, replicates={self.replicates})"

    def run(
        self,
        folder: str | Path | None = None,
        *,
        workers: int = CORES,
        scheduler: str | None = None,
        overwrite: bool = False,
        progress: bool = True,
    ) -> SweepResults:
        """Do the runs that `folder` doesn't hold yet, and write the table there.

        They go to `workers` processes (0 is this one), or to the Dask `scheduler` at that address.
        Without a folder nothing is kept beyond the result. `overwrite` allows a different sweep in
        the folder, or a file that was changed there, to be replaced; a study of your own then
        always starts afresh.
        """
        return run_sweep(self, folder, workers, scheduler, overwrite, progress)

    def changes(self, run: int) -> dict[str, Any]:
        """How a run's parameters differ from `groups`. The replicates of a point are neighbours."""
        changes = dict(self.fixed)
        places = np.unravel_index(run // self.replicates, self.shape)
        for axis, place in zip(self.axes, places, strict=True):
            changes |= {name: self.vary[name][place] for name in axis}
        if self.study.random:
            # The models hash their seeds, so neighbouring ones give independent streams.
            changes["seed"] = (self._first_seed + run) % _SEEDS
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

    def _check_some_point_works(self) -> None:
        """Values may clash at some points, which then fail alone; at all points it is a slip."""
        errors = []
        for run in np.unique(np.linspace(0, self.runs - 1, 200).astype(int)).tolist():
            try:
                names.edited(self.groups, self.changes(run))
            except ValueError as error:
                errors.append(error)
            else:
                return
        raise errors[0]


def _starting_values(study: Study, scenario: Iterable[Parameters]) -> list[Parameters]:
    given = {type(section): section for section in scenario}
    return [given[group].replace() if group in given else group() for group in study.groups]


def _axes(
    vary: Mapping[str, list[Any]], together: Sequence[Sequence[str]]
) -> list[tuple[str, ...]]:
    """The names that each axis of the grid sets."""
    axis_of: dict[str, tuple[str, ...]] = {}
    for group in [together] if together and isinstance(together[0], str) else together:
        for name in map(str, group):
            if name not in vary or name in axis_of:
                raise ValueError(f"together takes varied parameters, each once, not {name[:80]!r}")
            axis_of[name] = tuple(map(str, group))
        if len({len(vary[str(name)]) for name in group}) > 1:
            raise ValueError(
                f"{' and '.join(map(str, group))} need equally many values to go together"
            )
    return list(dict.fromkeys(axis_of.get(name, (name,)) for name in vary))
