"""The table of a sweep, a row for each run, written a few rows at a time."""

from collections.abc import Mapping
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple

from marketscope.experiments.sweeps.plan import Plan
from marketscope.experiments.sweeps.store import Store
from marketscope.experiments.sweeps.work import Outcome
from marketscope.frames import unnumbered

PARQUET, CSV = "results.parquet", "results.csv"
_ROWS_AT_ONCE = 1000
_WIDENING = (bool, int, float, str)


class _Row(NamedTuple):
    place: dict[str, Any]  # where the run stands in the sweep
    parameters: dict[str, Any]
    results: dict[str, Any]
    origin: dict[str, Any]


def write_table(sweep: Plan, store: Store) -> None:
    """In both formats."""
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    # Runs may differ in their columns, with the number of markets for one, so look at all first.
    sections: list[dict[str, type]] = [{} for _ in _Row._fields]
    for outcome in store.outcomes():
        for kinds, cells in zip(sections, _row(sweep, outcome, store.version), strict=True):
            for name, value in cells.items():
                if kinds.setdefault(name, type(value)) is not type(value):
                    kinds[name] = max(kinds[name], type(value), key=_WIDENING.index)
    columns = {name: kind for kinds in sections for name, kind in kinds.items()}
    columns |= sections[0]  # a varied parameter is in two sections
    types = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}
    schema = pa.schema({name: types[kind] for name, kind in columns.items()})

    def cell(value: Any, kind: type) -> Any:
        return None if value is None or value == "" or value != value else kind(value)

    with (
        store.writing(PARQUET) as parquet_path,
        store.writing(CSV) as csv_path,
        pyarrow.parquet.ParquetWriter(parquet_path, schema) as parquet,
        pyarrow.csv.CSVWriter(csv_path, schema) as csv,
    ):
        parts = (_row(sweep, outcome, store.version) for outcome in store.outcomes())
        rows = (row.parameters | row.results | row.place | row.origin for row in parts)
        while chunk := list(islice(rows, _ROWS_AT_ONCE)):
            cells = {
                name: [cell(row.get(name), kind) for row in chunk] for name, kind in columns.items()
            }
            batch = pa.record_batch(cells, schema)
            parquet.write(batch)
            csv.write(batch)


def result_columns(path: Path, description: Mapping[str, Any]) -> list[str]:
    """Those of a table that hold results. They stand between the parameters and the error."""
    from pyarrow.parquet import read_schema

    varied = (name for axis in description["varied parameters"] for name in axis)
    given = {"point", "replicate", *varied, *description["fixed parameters"]}
    names = read_schema(path).names
    rest = dropwhile(lambda name: {name, unnumbered(name)} & given, names)
    return [name for name in rest if name not in ("converged", "note", "error", "study", "version")]


def _row(sweep: Plan, outcome: Outcome, version: str) -> _Row:
    changes = sweep.changes(outcome.run)
    point, replicate = divmod(outcome.run, sweep.replicates)
    place = {"point": point, "replicate": replicate}
    place |= {name: label(changes[name]) for name in sweep.vary}
    place |= {"seed": changes["seed"]} if "seed" in changes else {}
    about = {"error": outcome.error, "study": sweep.study.name, "version": version}
    return _Row(place, outcome.parameters, outcome.results, about)


def label(value: Any) -> Any:
    """A varied value as one cell."""
    return ",".join(map(str, value)) if isinstance(value, tuple) else value
