"""A sweep as a user asks for it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from marketscope.experiments.sweeps import names
from marketscope.experiments.sweeps.plan import Plan
from marketscope.experiments.sweeps.results import SweepResults
from marketscope.experiments.sweeps.runner import run_sweep
from marketscope.experiments.sweeps.studies import Study
from marketscope.experiments.sweeps.study_files import find_study
from marketscope.fields import Whole
from marketscope.parameters import Parameters, Seed, seed_field
from marketscope.threads import CORES

MOST_RUNS = 10**7


class Repeats(Parameters):
    replicates = Whole(
        1, bounds=(1, MOST_RUNS), label="Replicates", doc="Independent runs at each point."
    )
    seed = seed_field()


class Sweep(Plan):
    """A study at every combination of some values, several times over.

    Parameters
    ----------
    study : str
        The name of one of `STUDIES`, or "file.py:name" for a function in a file of yours.
    vary : mapping, optional
        Names such as `T` or `theta_2`, each with a list of values, or text such as "0.2,0.25" or
        "0.1:0.3:21" (first, last, count; add ":log" for even ratios).
    fixed : mapping, optional
        One value for all runs. Other parameters come from `scenario`, and then from the defaults.
    replicates : int, default 1
        Independent runs at each point.
    seed : int, numpy.random.Generator, None or "scenario", default "scenario"
        From which each run gets its own. By default it is found as the other parameters are. A
        number that is drawn is kept in `seed`, which you need in order to resume.
    together : sequence of sequence of str
        Groups of varied names that take their values in step, and not as a grid.
    scenario : iterable of Parameters, optional
        Models to start from.

    Raises
    ------
    ValueError
        If a name is unknown, a value is out of bounds, or there are more than 10⁷ runs.

    References
    ----------
    The manual, docs/sweeps.md.

    Examples
    --------
    >>> from marketscope.experiments import sweeps
    >>> sweeps.Sweep("simulation", {"T": "0.2:0.3:3", "r": [0.01, 0.1]}, replicates=4).runs
    24
    """

    def __init__(
        self,
        study: str,
        vary: Mapping[str, Any] | None = None,
        fixed: Mapping[str, Any] | None = None,
        *,
        replicates: int = 1,
        seed: Seed | Literal["scenario"] = "scenario",
        together: Sequence[Sequence[str]] = (),
        scenario: Iterable[Parameters] | None = None,
    ) -> None:
        found = find_study(study)
        self.groups = groups = _starting_values(found, scenario or ())
        vary, fixed = dict(vary or {}), dict(fixed or {})
        if "seed" in vary:
            raise ValueError("the seed varies by itself: ask for replicates instead")
        if both := vary.keys() & fixed.keys():
            raise ValueError(f"{both.pop()} can't be both varied and fixed")
        values = {name: names.read_values(groups, name, given) for name, given in vary.items()}
        self.fixed = {name: names.read_value(groups, name, given) for name, given in fixed.items()}
        seeds = (group.values()["seed"] for group in groups if "seed" in group.fields())
        inherited = self.fixed.pop("seed", next(seeds, 1))
        repeats = Repeats(replicates=replicates, seed=inherited if seed == "scenario" else seed)
        super().__init__(found, values, _axes(values, together), repeats.replicates, repeats.seed)
        if self.replicates > 1 and not self.study.random:
            raise ValueError(f"{study} draws no random numbers, so replicates would all be equal")
        if self.runs > MOST_RUNS:
            raise ValueError(f"a sweep has at most {MOST_RUNS:,} runs, not {self.runs:,}")
        self._check_some_point_works()

    def run(
        self,
        folder: str | Path | None = None,
        *,
        workers: int = CORES,
        scheduler: str | None = None,
        overwrite: bool = False,
        progress: bool = True,
    ) -> SweepResults:
        """Do the runs that a folder doesn't hold yet, and write the table there.

        Parameters
        ----------
        folder : str or Path, optional
            Without one, nothing is kept beyond the result.
        workers : int
            The number of processes, by default one for each core. 0 is this one.
        scheduler : str, optional
            The address of a Dask scheduler, to use in their place.
        overwrite : bool, default False
            Allows a different sweep in the folder, or a file that was changed there, to be
            replaced. A study of your own then always starts afresh.
        progress : bool, default True
            Whether to show a bar.

        Returns
        -------
        SweepResults
            A run that failed has its cause in the table.

        Raises
        ------
        InputError
            If the folder holds something else, or is in use.
        """
        return run_sweep(self, folder, workers, scheduler, overwrite, progress)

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
