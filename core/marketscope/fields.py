"""The kinds of parameter. Widgets, links, files and the command line all derive from these.

Every field has a `label` and a `doc`. Numbers also have `bounds`, and may have `softbounds` (the
slider's range), a `step` and `log=True` (a logarithmic slider).
"""

import math
from collections.abc import Iterable, Sequence
from numbers import Real as AnyNumber
from typing import Any, Literal

import numpy as np
import param

from marketscope.errors import unknown_name

MAX_TEXT = 200


class Field(param.Parameter):
    """A parameter that stores its value in one plain form, or refuses it with a `ValueError`."""

    __slots__ = ()

    def __set__(self, owner: Any, value: Any) -> None:
        super().__set__(owner, self.clean(value))

    def clean(self, value: Any) -> Any:
        raise NotImplementedError

    def parse(self, text: str) -> Any:
        """The value that a person means by `text`; the inverse of `write`."""
        return text

    def write(self, value: Any) -> str:
        return str(value)

    def refuse(self, wanted: str, value: Any) -> ValueError:
        return ValueError(f"{self.name} must be {wanted}, not {repr(value)[:80]}")


class Real(Field):
    """A finite number within closed bounds."""

    __slots__ = ("bounds", "log", "softbounds", "step")

    def __init__(
        self,
        default: Any,
        *,
        bounds: tuple[float, float],
        label: str,
        doc: str,
        softbounds: tuple[float, float] | None = None,
        step: float | None = None,
        log: bool = False,
    ) -> None:
        super().__init__(default=default, label=label, doc=doc)
        self.bounds = bounds
        self.softbounds = softbounds or bounds
        self.step = step
        self.log = log

    def clean(self, value: Any) -> Any:
        low, high = self.bounds
        if isinstance(value, bool) or not isinstance(value, AnyNumber) or not low <= value <= high:  # type: ignore[operator]
            raise self.refuse(f"a number from {low:,.15g} to {high:,.15g}", value)
        return float(value)

    def parse(self, text: str) -> Any:
        numerator, slash, denominator = text.replace("−", "-").partition("/")
        try:
            return float(numerator) / float(denominator) if slash else float(numerator)
        except (ValueError, ZeroDivisionError):
            raise self.refuse("a number such as 0.25 or 1/4", text) from None


class Whole(Real):
    """A whole number within closed bounds. 1e6 counts as one."""

    __slots__ = ()

    def clean(self, value: Any) -> int:
        if super().clean(value) != math.floor(value):
            raise self.refuse("a whole number", value)
        return int(value)


class Reals(Real):
    """A tuple with a number for each market or class; if `shared`, one number may stand for all.

    `reciprocal` is a second name under which people may give one over the value.
    """

    __slots__ = ("each", "lengths", "reciprocal", "shared")

    def __init__(
        self,
        default: float | tuple[float, ...],
        *,
        each: Literal["market", "class"],
        lengths: tuple[int, int],
        shared: bool = False,
        reciprocal: str | None = None,
        **number: Any,
    ) -> None:
        super().__init__(default, **number)
        self.each = each
        self.lengths = lengths
        self.shared = shared
        self.reciprocal = reciprocal

    def clean(self, value: Any) -> float | tuple[float, ...]:
        if isinstance(value, np.ndarray):
            value = value.tolist()
        if not isinstance(value, Sequence) or isinstance(value, str):
            if self.shared:
                return super().clean(value)
            value = [value]
        fewest, most = self.lengths
        if not fewest <= len(value) <= most:
            raise self.refuse(f"{fewest} to {most} numbers, one for each {self.each}", value)
        return tuple(Real.clean(self, number) for number in value)

    def parse(self, text: str) -> float | tuple[float, ...]:
        parts = text.strip("()[] ").split(",")
        numbers = tuple(Real.parse(self, part) for part in parts if part.strip())
        return numbers[0] if len(parts) == len(numbers) == 1 else numbers

    def write(self, value: Any) -> str:
        if not isinstance(value, tuple):
            return str(value)
        return ",".join(map(str, value)) + ("," if self.shared and len(value) == 1 else "")


class Choice(Field):
    """One of a few names. `options` maps each name to the words shown for it."""

    __slots__ = ("options",)

    def __init__(
        self, default: str, *, options: dict[str, str] | Iterable[str], label: str, doc: str
    ) -> None:
        super().__init__(default=default, label=label, doc=doc)
        self.options = options if isinstance(options, dict) else {name: name for name in options}

    def clean(self, value: Any) -> str:
        if not isinstance(value, str) or value not in self.options:
            raise ValueError(unknown_name(f"{self.name}", str(value), self.options))
        return value

    def parse(self, text: str) -> str:
        return {name.lower(): name for name in self.options}.get(text.strip().lower(), text)


class Flag(Field):
    """On or off."""

    __slots__ = ()

    def clean(self, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise self.refuse("true or false", value)
        return bool(value)

    def parse(self, text: str) -> Any:
        return {"true": True, "false": False}.get(text.strip().lower(), text)

    def write(self, value: Any) -> str:
        return str(value).lower()


class Text(Field):
    """A short line of text."""

    __slots__ = ()

    def clean(self, value: Any) -> str:
        if not isinstance(value, str) or len(value) > MAX_TEXT or not value.isprintable():
            raise self.refuse(f"a line of at most {MAX_TEXT} characters", value)
        return value
