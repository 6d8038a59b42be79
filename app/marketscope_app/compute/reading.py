"""Reading an upload. It imports little, since the process that runs it starts afresh."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from marketscope import InputError, prices

_BYTES_PER_SERIES = 2000  # for its name, its notes and its entry in a menu


class Reading(NamedTuple):
    series: Mapping[str, prices.Series]
    size: int = 0  # in memory
    refusal: InputError | None = None


def read(content: bytes, options: Mapping[str, str], room: int) -> Reading:
    """Series of over `room` bytes are measured, and left behind."""
    try:
        found = prices.read(content, **options)
    except InputError as error:
        return Reading({}, refusal=error)
    known: dict[Any, Any] = {}

    def shared(array: Any) -> Any:
        """The series of a panel mostly have the same dates and rows."""
        return array if array is None else known.setdefault((array.dtype, array.tobytes()), array)

    found = {
        name: replace(s, dates=shared(s.dates), rows=shared(s.rows)) for name, s in found.items()
    }
    size = sum(array.nbytes for array in known.values())
    size += sum(series.returns.nbytes + _BYTES_PER_SERIES for series in found.values())
    return Reading(found if size <= room else {}, size)
