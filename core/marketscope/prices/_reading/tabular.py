"""Data frames and Parquet files as comma-separated text, so that one set of rules reads all."""

import io
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from marketscope.errors import InputError
from marketscope.prices.options import check_shape, check_size, plain_name


def frame_text(given: Any) -> io.BytesIO:
    """Of a pandas data frame or series. Its index comes first, unless it only counts the rows."""
    frame = (
        given.to_frame("Series" if given.name is None else given.name) if given.ndim == 1 else given
    )
    check_shape(*frame.shape)
    if frame.index.name or frame.index.dtype.kind not in "iu":
        names = [name or "Date" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    if not any(letter.isalpha() for name in frame.columns for letter in str(name)):
        frame = frame.add_prefix("Series ", axis=1)  # or the header would pass for prices
    text = io.BytesIO()
    text.write(frame.head(0).to_csv(index=False, lineterminator="\n").encode(errors="replace"))
    cells = {str(number): _cells(column) for number, (_, column) in enumerate(frame.items())}
    csv.write_csv(pa.table(cells), text, csv.WriteOptions(include_header=False))
    return text


def _cells(column: Any) -> Any:
    if column.dtype.kind in "iuf":  # Arrow spells numbers ten times as fast as pandas does
        return pa.array(column, from_pandas=True)
    if column.dtype.kind == "M" and column.dt.tz is None and column.equals(column.dt.normalize()):
        return pa.array(column, from_pandas=True).cast(pa.date32())  # and dates
    return pa.array(column.astype(str).where(column.notna()), pa.string(), from_pandas=True)


def parquet_text(data: bytes) -> io.BytesIO:
    """Its size is checked before repeated values are written out, as a few bytes can hold many."""
    try:
        about = parquet.read_metadata(io.BytesIO(data))
        if any(map(pa.types.is_nested, about.schema.to_arrow_schema().types)):
            raise InputError("the Parquet file has lists or records in its cells; flatten them")
        groups = [about.row_group(number) for number in range(about.num_row_groups)]
        numbers = 8 * sum(g.column(n).num_values for g in groups for n in range(g.num_columns))
        check_size(max(numbers, sum(group.total_byte_size for group in groups)), "unpacks to")
        table = parquet.ParquetFile(io.BytesIO(data), read_dictionary=about.schema.names).read()
        check_size(sum(map(_text_length, table.columns)), "unpacks to")
        return frame_text(table.to_pandas())
    except (pa.ArrowException, OSError, KeyError, TypeError) as error:
        raise InputError(f"the Parquet file is damaged: {plain_name(str(error))}") from None


def _text_length(column: Any) -> int:
    chunks = column.chunks if pa.types.is_dictionary(column.type) else []
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in chunks)
    return sum(pc.sum(each, min_count=0).as_py() for each in lengths)
