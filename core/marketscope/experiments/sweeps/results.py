"""A finished sweep."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from marketscope.arrays import Floats
from marketscope.errors import unknown_name
from marketscope.experiments.sweeps import summary
from marketscope.experiments.sweeps.grid import Grid
from marketscope.experiments.sweeps.store import Store
from marketscope.experiments.sweeps.table import PARQUET, result_columns
from marketscope.frames import unnumbered
from marketscope.stats.lifetimes import Survival, survival

if TYPE_CHECKING:
    import pandas as pd


@dataclass(eq=False, repr=False)
class SweepResults:
    """A finished sweep, from `Sweep.run` or `load`.

    Attributes
    ----------
    sweep : Grid
        Its `study`, the values of `vary`, its `replicates` and its `seed`.
    folder : Path
        Where its table is.

    References
    ----------
    The manual, docs/sweeps.md.

    Examples
    --------
    >>> from marketscope.experiments import sweeps
    >>> results = sweeps.Sweep("classify", {"T": [0.3, 0.2]}).run(workers=0, progress=False)
    >>> results.table["regime"].tolist()
    ['unfragmented', 'strong']
    """

    sweep: Grid
    folder: Path
    _description: dict[str, Any]
    _overwrite: bool = False
    _temporary: TemporaryDirectory[str] | None = None  # held, as the folder goes when this does

    def __repr__(self) -> str:
        return f"SweepResults({self.sweep}, {self.sweep.runs:,} runs, {len(self.errors):,} failed)"

    @cached_property
    def quantities(self) -> list[str]:
        """The table's columns of results."""
        return result_columns(self.folder / PARQUET, self._description)

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each run: its parameters, seed, results, any error, and the version."""
        return self._read()

    def to_frame(self) -> "pd.DataFrame":
        """A copy of `table`."""
        return self.table.copy()

    @property
    def headline(self) -> str:
        """The result that is plotted unless another is asked for."""
        return self.sweep.study.headline or unnumbered("".join(self.quantities[:1]))

    @property
    def errors(self) -> "pd.DataFrame":
        """The varied parameters and the cause of each run that failed."""
        return self._read([*self.sweep.vary, "replicate", "error"]).dropna(subset="error")

    @property
    def converged(self) -> "pd.Series":
        """For each run, whether it has a result that its solver stands by."""
        import pyarrow.parquet

        if "converged" in pyarrow.parquet.read_schema(self.folder / PARQUET).names:
            return self._read(["converged"])["converged"].eq(True)
        return self._read(["error"])["error"].isna()

    def family(self, name: str) -> list[str]:
        """The columns that `name` stands for: itself, or `share_1`, `share_2`, ... for "share"."""
        stems = {each: each.rstrip("_0123456789") for each in self.quantities}
        within = [each for each in stems if f"{each}_".startswith(f"{name}_")]
        if found := [each for each in within if name in (each, stems[each])] or within:
            return found
        raise ValueError(unknown_name("result", name, [*stems.values(), *stems]))

    def summary(self, quantity: str) -> "pd.DataFrame":
        """A row for each point: the mean over its replicates, and a 95% interval for it.

        `runs` counts the replicates that converged to a value. Of those, `censored` have an
        infinite one, which makes the mean infinite unless the study gives the time observed.
        `split` says that they fall into separate groups, so that the mean is typical of none.
        For a result in words, `value` is the commonest. `stable` is False if any run's state isn't.
        """
        values, table = self.runs(quantity), self._read(["point", *self.sweep.vary])
        points = table.iloc[:: self.sweep.replicates].set_index("point")
        stem = quantity.rstrip("_0123456789")
        parts = _parts(quantity)
        if values.dtype.kind != "f" and not values.dropna().map(np.isreal).all():
            found = summary.of_words(values, table["point"])
        elif set(parts) <= set(self.quantities):
            found = summary.of_durations(*(self._grid(self.runs(part)) for part in parts))
        else:
            share = stem in summary.SHARES and self.sweep.study.built_in
            found = summary.of_numbers(self._grid(values), share)
        if "stable" not in self.quantities:
            return points.assign(**found, stable=True)
        unstable = self._grid(self.runs("stable").eq(False)).any(axis=1)
        return points.assign(**found, stable=~unstable)

    def has_survival(self, quantity: str) -> bool:
        """Whether each run gives one spell of this duration, and says if it ended."""
        ends = _parts(quantity)[1]
        return ends in self.quantities and {*map(type, self.runs(ends).dropna().tolist())} == {bool}

    def survival(self, quantity: str) -> list[Survival | None]:
        """For each point, the share of runs that outlast each time; None if all of them failed."""
        if not self.has_survival(quantity):
            raise ValueError(f"{quantity} has no survival curves: those need a study like lifetime")
        points = zip(*(self._grid(self.runs(part)) for part in _parts(quantity)), strict=True)
        return [
            survival(times[known], ended[known]) if (known := np.isfinite(times)).any() else None
            for times, ended in points
        ]

    def runs(self, quantity: str) -> "pd.Series":
        """One result of every run, or nothing where the run failed or did not converge."""
        if quantity not in self.quantities:
            raise ValueError(unknown_name("result", quantity, self.quantities))
        return self._read([quantity])[quantity].where(self.converged)

    def _grid(self, values: "pd.Series") -> Floats:
        return values.astype(float).to_numpy().reshape(-1, self.sweep.replicates)

    def save(self, name: str, content: bytes) -> Path:
        """Put a file, such as a plot, beside the table, with the same care for what is there."""
        store = Store(self.folder, self._description, overwrite=False)
        store.overwrite = self._overwrite
        with closing(store), store.writing(name) as path:
            path.write_bytes(content)
        return self.folder / name

    def _read(self, columns: list[str] | None = None) -> "pd.DataFrame":
        import pandas as pd

        return pd.read_parquet(self.folder / PARQUET, columns=columns)


def _parts(duration: str) -> list[str]:
    """The names of its time observed, and of its ends."""
    stem = duration.rstrip("_0123456789")
    return [duration.replace(stem, f"{stem}_{part}", 1) for part in ("total", "ends")]
