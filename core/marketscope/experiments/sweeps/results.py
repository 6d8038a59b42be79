"""A finished sweep."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from marketscope.errors import unknown_name
from marketscope.experiments.sweeps.store import Store
from marketscope.experiments.sweeps.table import PARQUET

if TYPE_CHECKING:
    import pandas as pd

    from marketscope.experiments.sweeps.sweep import Sweep


@dataclass(eq=False, repr=False)
class SweepResults:
    sweep: "Sweep"
    folder: Path
    quantities: list[str]  # the table's columns of results
    _overwrite: bool
    _temporary: TemporaryDirectory[str] | None  # held, because the folder goes when this does

    def __repr__(self) -> str:
        return f"SweepResults({self.sweep}, {self.sweep.runs:,} runs, {len(self.errors):,} failed)"

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each run: its parameters, seed, results, any error, and the version."""
        return self._read()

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
        """A row for each point: the mean over its replicates, and Student's 95% interval for it.

        `runs` counts the replicates that converged to a finite value; only those enter. For a
        result in words, `value` is the commonest.
        """
        from scipy.special import stdtrit

        if quantity not in self.quantities:
            raise ValueError(unknown_name("result", quantity, self.quantities))
        table = self._read(["point", *self.sweep.vary, quantity])
        points = table.iloc[:: self.sweep.replicates].set_index("point")[list(self.sweep.vary)]
        values = table[quantity].where(self.converged)
        if values.dtype.kind != "f" and not values.dropna().map(np.isreal).all():
            groups = values.groupby(table["point"])
            commonest = table.assign(value=values).value_counts(["point", "value"]).reset_index()
            first = commonest.drop_duplicates("point").set_index("point")["value"]
            return points.assign(value=first, low=np.nan, high=np.nan, runs=groups.count())
        groups = values.astype(float).replace([np.inf, -np.inf], np.nan).groupby(table["point"])
        mean, runs = groups.mean(), groups.count()
        margin = groups.sem() * stdtrit(np.maximum(runs - 1, 1), 0.975)
        return points.assign(value=mean, low=mean - margin, high=mean + margin, runs=runs)

    def save(self, name: str, content: bytes) -> Path:
        """Put a file, such as a plot, beside the table, with the same care for what is there."""
        store = Store(self.folder, self.sweep.description(), overwrite=False)
        store.overwrite = self._overwrite
        with closing(store), store.writing(name) as path:
            path.write_bytes(content)
        return self.folder / name

    def _read(self, columns: list[str] | None = None) -> "pd.DataFrame":
        import pandas as pd

        return pd.read_parquet(self.folder / PARQUET, columns=columns)
