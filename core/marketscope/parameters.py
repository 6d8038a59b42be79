"""The base of every model and every group of settings."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Self

import numpy as np
import param

from marketscope.declarations import Declared
from marketscope.errors import unknown_name
from marketscope.fields import Field, Reals, SeedNumber, Vector

__all__ = ["Parameters", "seed_field"]

MAX_SEED = 2**53 - 1  # the largest that survives a trip through a browser

Seed = int | np.random.Generator | None


def seed_field() -> SeedNumber:
    """Declare a random seed. Call the field `seed`, and a sweep gives each run its own.

    Returns
    -------
    marketscope.fields.Whole
        It draws a number if it is given a NumPy `Generator` or None.

    References
    ----------
    The manual, docs/library.md.

    Examples
    --------
    >>> import numpy as np
    >>> from marketscope import fragmentation as fr
    >>> fr.Run(seed=np.random.default_rng(0)) == fr.Run(seed=np.random.default_rng(0))
    True
    """
    return SeedNumber(
        1,
        bounds=(0, MAX_SEED),
        softbounds=(1, 100),
        label="Seed",
        doc="Fixes the random numbers: the same seed always gives the same run.",
    )


def seed_number(seed: Seed) -> int:
    """The whole number that repeats a run: `seed` itself, or one that is drawn."""
    return _Seeded.param.seed.clean(seed)


class Parameters(param.Parameterized, metaclass=Declared):
    """Named values, each declared once as a field: the base of every model and group of settings.

    Two are equal if their type and values are. As they can change, use `key()` in a set or as the
    key of a dictionary.

    Raises
    ------
    ValueError
        If a name is unknown, a value is out of bounds, or the values don't fit together. An
        assignment is checked in the same way, and changes nothing if it is refused.

    References
    ----------
    The manual, docs/library.md.

    Examples
    --------
    >>> from marketscope.fields import Real
    >>> from marketscope.parameters import Parameters
    >>> class Coin(Parameters):
    ...     bias = Real(0.5, bounds=(0, 1), label="Bias", doc="The chance of heads.")
    >>> Coin(bias=0.6) == Coin().replace(bias=0.6)
    True
    """

    _made = False

    def __init__(self, **values: Any) -> None:
        super().__init__(**self._by_field({}, values))
        self.check()
        self._made = True

    def __setattr__(self, name: str, value: Any) -> None:
        # A misspelt assignment would otherwise change nothing, silently.
        if not name.startswith("_") and not hasattr(type(self), name):
            raise ValueError(unknown_name("parameter", name, self.fields()))
        if self._made and name in self.fields():  # on a copy first, so that no watcher hears of it
            value = getattr(self.replace(**{name: value}), name)
        super().__setattr__(name, value)
        vars(self).pop("_key", None)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.key() == self.key()

    # By identity: param keeps its watchers by owner, and would take two equal models for one.
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.values().items())
        return f"{type(self).__name__}({arguments})"

    __str__ = __repr__

    def check(self) -> None:
        """Raise `ValueError` if the values don't fit together."""

    @classmethod
    def fields(cls) -> dict[str, Field]:
        """The declarations, by name."""
        return _declared_fields(cls)

    def values(self) -> dict[str, Any]:
        """The present values, by name."""
        return {name: getattr(self, name) for name in self.fields()}

    def key(self) -> tuple[Any, ...]:
        """A hashable snapshot, equal for equal values."""
        kept = vars(self)
        if "_key" not in kept:
            kept["_key"] = (type(self).__name__, *self.values().values())
        return kept["_key"]

    def replace(self, **changes: Any) -> Self:
        """A copy with some values changed.

        Parameters
        ----------
        **changes
            New values, under the names that the class itself takes.

        Returns
        -------
        Parameters
            Of the same class.
        """
        return type(self)(**self._by_field(self.values(), changes))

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

        Parameters
        ----------
        changes : mapping
            Values may be text. `theta_2` is the second entry of `theta`, counted from 1 as on
            screen, and `T` sets one over `beta`.

        Returns
        -------
        Parameters
            Of the same class.
        """
        parsed = {
            typed: self.resolve(typed)[0].parse(value) if isinstance(value, str) else value
            for typed, value in changes.items()
        }
        return type(self)(**self._by_field(self.values(), parsed))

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

    @classmethod
    def _by_field(cls, start: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
        """`start` with the changes, all under the names of their fields."""
        if changes.keys() <= cls.fields().keys():
            return start | dict(changes)
        values, entries = dict(start), list[tuple[Reals, int, Any]]()
        given: dict[tuple[Field, int | None], str] = {}
        for typed, value in changes.items():
            field, entry, inverted = cls.resolve(typed)
            if given.setdefault((field, entry), typed) != typed:
                raise ValueError(f"give {given[field, entry]} or {typed}, not both")
            if inverted and isinstance(field, Reals):
                value = field.from_reciprocal(typed, value)
            if isinstance(field, Reals) and entry is not None:
                entries.append((field, entry, value))
            else:
                values[str(field.name)] = value
        for field, entry, value in entries:
            values[str(field.name)] = cls(**values)._with_entry(field, entry, value)
        return values

    def _with_entry(self, field: Reals, entry: int, value: Any) -> list[Any]:
        name, count = str(field.name), self.count(field.each)
        if not 0 <= entry < count:
            raise ValueError(f"{name} has entries 1 to {count}, not {entry + 1}")
        numbers = np.broadcast_to(getattr(self, name), count).tolist()
        numbers[entry] = value
        return numbers


class _Seeded(Parameters):
    seed = seed_field()


@cache
def _declared_fields(owner: type[Parameters]) -> dict[str, Field]:
    declared = owner.param.objects(instance=False)
    return {name: field for name, field in declared.items() if isinstance(field, Field)}
