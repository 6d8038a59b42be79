"""Reading an upload. It imports little, since the process that runs it starts afresh."""

import io
from collections.abc import Mapping
from typing import NamedTuple

from marketscope import InputError, prices

_BYTES_PER_SERIES = 2000  # for its name, its notes and its entry in a menu


class Reading(NamedTuple):
    series: Mapping[str, prices.Series]
    size: int = 0  # in memory
    refusal: InputError | None = None


class ReadOnce(io.BytesIO):
    """Lets go of its bytes when they are read. As an argument, they would last the whole call."""

    def read(self, size: int | None = -1, /) -> bytes:
        with self:
            return super().read(size)


def read(content: ReadOnce, options: Mapping[str, str], room: int) -> Reading:
    """Series of over `room` bytes are measured, and left behind."""
    try:
        found = prices.read(content, **options)
    except InputError as error:
        return Reading({}, refusal=error)
    arrays = (array for s in found.values() for array in s.arrays())
    sizes = {id(array): array.nbytes for array in arrays}  # some are shared
    size = sum(sizes.values()) + _BYTES_PER_SERIES * len(found)
    return Reading(found if size <= room else {}, size)
