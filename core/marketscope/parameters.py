"""The base of every model and every group of settings."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Self

import numpy as np
import param

from marketscope.errors import unknown_name
from marketscope.fields import Field, Reals, Vector, Whole

MAX_SEED = 2**53 - 1  # the largest that survives a trip through a browser


def seed_field() -> Whole:
    """The declaration of a random seed."""
    return Whole(
        1,
        bounds=(0, MAX_SEED),
        softbounds=(1, 100),
        label="Seed",
        doc="Fixes the random numbers: the same seed always gives the same run.",
    )


class Parameters(param.Parameterized):
    """Named values, each declared once as a `Field`. Bad names and values raise `ValueError`."""

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.check()

    def __new__(cls, **values: Any) -> Self:
        for name in values.keys() - cls.fields().keys():
            raise ValueError(unknown_name("parameter", name, cls.fields()))
        return super().__new__(cls)

    def __setattr__(self, name: str, value: Any) -> None:
        # A misspelt assignment would otherwise change nothing, silently.
        if not name.startswith("_") and not hasattr(type(self), name):
            raise ValueError(unknown_name("parameter", name, self.fields()))
        super().__setattr__(name, value)
        vars(self).pop("_key", None)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.values().items())
        return f"{type(self).__name__}({arguments})"

    __str__ = __repr__

    def check(self) -> None:
        """Raise `ValueError` if the values don't fit together."""

    @classmethod
    def fields(cls) -> dict[str, Field]:
        return _declared_fields(cls)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.fields()}

    def key(self) -> tuple[Any, ...]:
        """A hashable snapshot, equal for equal values."""
        kept = vars(self)
        if "_key" not in kept:
            kept["_key"] = (type(self).__name__, *self.values().values())
        return kept["_key"]

    def replace(self, **changes: Any) -> Self:
        """A copy with some values changed."""
        return type(self)(**self.values() | changes)

    def reset(self, *names: str) -> Self:
        """A copy with these at their defaults: one value for all that differ only in them."""
        return self.replace(**{name: self.fields()[name].default for name in names})

    def count(self, each: str) -> int:
        """How many markets, or classes, the values describe."""
        return next(
            len(getattr(self, name))
            for name, field in self.fields().items()
            if isinstance(field, Vector) and field.each == each
        )

    def edit(self, changes: Mapping[str, Any]) -> Self:
        """A copy with changes as people type them.

        Values may be text. `theta_2` is the second entry of `theta`, counted from 1 as on screen,
        and a field's reciprocal name (`T` for `beta`) sets one over it.
        """
        whole: dict[str, Any] = {}
        entries: list[tuple[Reals, int, Any]] = []
        given: dict[tuple[Field, int | None], str] = {}
        for typed, value in changes.items():
            field, entry, inverted = self.resolve(typed)
            if given.setdefault((field, entry), typed) != typed:
                raise ValueError(f"give {given[field, entry]} or {typed}, not both")
            if isinstance(value, str):
                value = field.parse(value)
            if inverted:
                value = _reciprocal(typed, value)
            if isinstance(field, Reals) and entry is not None:
                entries.append((field, entry, value))
            else:
                whole[str(field.name)] = value
        edited = self.replace(**whole)
        for field, entry, value in entries:
            edited = edited._with_entry(field, entry, value)
        return edited

    @classmethod
    def resolve(cls, typed: str) -> tuple[Field, int | None, bool]:
        """For a name that `edit` takes: its field, its entry from 0, and whether it is inverted."""
        fields = cls.fields()
        spelt_alike = [name for name in fields if name.lower() == typed.lower()]
        if typed in fields or len(spelt_alike) == 1:
            return fields.get(typed) or fields[spelt_alike[0]], None, False
        name, number = re.fullmatch(r"(?s)(.*?)(?:_?(\d{1,3}))?", typed).groups()  # type: ignore[union-attr]
        vectors = [field for field in fields.values() if isinstance(field, Reals)]
        for field in vectors:
            if name in (field.name, field.reciprocal):
                return field, int(number) - 1 if number else None, name == field.reciprocal
        known = [*fields, *(field.reciprocal for field in vectors if field.reciprocal)]
        raise ValueError(unknown_name("parameter", typed, known))

    def _with_entry(self, field: Reals, entry: int, value: Any) -> Self:
        name, count = str(field.name), self.count(field.each)
        if not 0 <= entry < count:
            raise ValueError(f"{name} has entries 1 to {count}, not {entry + 1}")
        numbers = np.broadcast_to(getattr(self, name), count).tolist()
        numbers[entry] = value
        return self.replace(**{name: numbers})


@cache
def _declared_fields(owner: type[Parameters]) -> dict[str, Field]:
    declared = owner.param.objects(instance=False)
    return {name: field for name, field in declared.items() if isinstance(field, Field)}


def _reciprocal(name: str, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_reciprocal(name, number) for number in value]
    if isinstance(value, bool) or not isinstance(value, int | float) or not value > 0:
        raise ValueError(f"{name} must be a number above 0, not {repr(value)[:80]}")
    return 1 / value
