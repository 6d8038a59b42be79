"""The results in a sweep's folder, opened without changing it and without the study's code."""

from pathlib import Path
from typing import Any

from marketscope.errors import InputError
from marketscope.experiments.sweeps.grid import Grid
from marketscope.experiments.sweeps.results import SweepResults
from marketscope.experiments.sweeps.store import read_finished
from marketscope.experiments.sweeps.studies import STUDIES, Study
from marketscope.experiments.sweeps.table import PARQUET


def load(folder: str | Path) -> SweepResults:
    """Open the results of a finished sweep. It changes nothing, and doesn't need the study's code.

    Parameters
    ----------
    folder : str or Path
        As this release or an earlier one wrote it.

    Returns
    -------
    SweepResults
        With the table as it was written.

    Raises
    ------
    InputError
        If the folder holds no sweep or an unfinished one, or its table was changed.

    References
    ----------
    The manual, docs/sweeps.md.

    Examples
    --------
    >>> from marketscope.experiments import sweeps
    >>> done = sweeps.Sweep("classify", {"T": [0.3, 0.2]}).run(workers=0, progress=False)
    >>> sweeps.load(done.folder).sweep.vary
    {'T': [0.3, 0.2]}
    """
    path = Path(folder).expanduser().absolute()
    description = read_finished(path, PARQUET)
    name, axes = description["study"], description["varied parameters"]
    vary = {key: [*map(_plain, values)] for axis in axes for key, values in axis.items()}
    # A study that isn't registered here keeps its name, and can't run.
    study = STUDIES.get(name) or Study(name, _absent)
    grid = Grid(
        study, vary, [tuple(axis) for axis in axes], description["replicates"], description["seed"]
    )
    return SweepResults(grid, path, description)


def _plain(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _absent() -> dict[str, Any]:
    raise InputError("a folder holds the results of its study, and not its code")
