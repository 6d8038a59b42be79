"""Parameter names and values as people type them, across a study's groups of parameters."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from marketscope.errors import unknown_name
from marketscope.fields import Bounded, Field, Reals, Vector, Whole
from marketscope.parameters import Parameters

MOST_VALUES = 10**6
Groups = Sequence[Parameters]


def known_names(groups: Iterable[type[Parameters] | Parameters]) -> list[str]:
    fields = [field for group in groups for field in group.fields().values()]
    names = (name for field in fields for name in (field.name, getattr(field, "reciprocal", None)))
    return [name for name in names if name]


def locate(groups: Groups, name: str) -> tuple[int, Field, int | None, bool]:
    """The index of the group that has `name`, followed by what `Parameters.resolve` gives."""
    for index, group in enumerate(groups):
        try:
            return index, *group.resolve(name)
        except ValueError:
            continue
    raise ValueError(unknown_name("parameter", name, known_names(groups)))


def edited(groups: Groups, changes: Mapping[str, Any]) -> list[Parameters]:
    parts: list[dict[str, Any]] = [{} for _ in groups]
    for name, value in changes.items():
        parts[locate(groups, name)[0]][name] = value
    return [group.edit(part) for group, part in zip(groups, parts, strict=True)]


def read_values(groups: Groups, name: str, given: Any) -> list[Any]:
    """The values of a list, of "a,b,c", or of "first:last:count" with an optional ":log".

    Where one value has commas of its own, as θ has, semicolons part the values.
    """
    _, field, entry, _ = locate(groups, name)
    if isinstance(given, str) and ":" in given:
        given = _range(name, given, isinstance(field, Whole))
    elif isinstance(given, str):
        is_vector = isinstance(field, Vector) and entry is None
        given = given.split(";" if is_vector or ";" in given else ",")
        given = [part.strip() for part in given if part.strip()]
    elif not hasattr(given, "__len__"):
        raise ValueError(f"{name} needs a list of values to vary over, not {repr(given)[:80]}")
    if not 1 <= len(given) <= MOST_VALUES:
        raise ValueError(f"{name} needs 1 to {MOST_VALUES:,} values, not {len(given):,}")
    return [read_value(groups, name, value) for value in given]


def read_value(groups: Groups, name: str, given: Any) -> Any:
    """One value in its plain form, checked against the bounds of its field."""
    _, field, entry, inverted = locate(groups, name)
    try:
        value = field.parse(given) if isinstance(given, str) else np.array(given, object).tolist()
    except ValueError:
        if not inverted:
            raise
        value = given  # to be refused under the name that was typed
    if inverted and isinstance(field, Reals):
        field.clean(field.from_reciprocal(name, value))
        return tuple(map(float, value)) if np.ndim(value) else float(value)
    if isinstance(field, Bounded) and entry is not None:
        return field.clean_number(value)
    return field.clean(value)


def _range(name: str, text: str, whole: bool) -> list[float]:
    parts = [part.strip() for part in text.split(":")]
    try:
        first, last, count = (float(part) for part in parts[:3])
        log = {(): False, ("log",): True}[tuple(parts[3:])]
    except (ValueError, KeyError):
        raise ValueError(
            f"a range is FIRST:LAST:COUNT or FIRST:LAST:COUNT:log, not {name}={text[:80]}"
        ) from None
    if not (2 <= count <= MOST_VALUES and count.is_integer()):
        raise ValueError(
            f"the third number in {name}={text[:80]} counts the values, so it must be "
            f"a whole number from 2 to {MOST_VALUES:,}"
        )
    if not np.isfinite(last - first) or (log and min(first, last) <= 0):
        wanted = "finite and above 0" if log else "finite"
        raise ValueError(f"the ends of {name}={text[:80]} must be {wanted}")
    values = (np.geomspace if log else np.linspace)(first, last, int(count)).tolist()
    # Twelve figures turn 0.30000000000000004 into the 0.3 that people filter by.
    return [round(value) if whole else float(f"{value:.12g}") for value in values]
