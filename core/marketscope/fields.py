"""The kinds of parameter. Widgets, links, files and the command line all derive from these.

Each is one of param's own types, with a `label` and a `doc`. Numbers also have `bounds`, and may
have `softbounds` (the slider's range), a `step` and `log=True` (a logarithmic slider).
"""

import math
from collections.abc import Iterable, Sequence
from numbers import Real as AnyNumber
from typing import Any, Literal

import numpy as np
import param

from marketscope.errors import unknown_name

MAX_TEXT = 200

Each = Literal["market", "class"]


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


class Bounded(Field):
    """A field of finite numbers within closed bounds."""

    __slots__ = ()

    bounds: Any
    softbounds: Any
    step: Any
    log: bool

    def clean_number(self, value: Any) -> float:
        low, high = self.bounds
        if isinstance(value, bool) or not isinstance(value, AnyNumber) or not low <= value <= high:
            raise self.refuse(f"a number from {low:,.15g} to {high:,.15g}", value)
        return float(value)

    def parse_number(self, text: str) -> float:
        numerator, slash, denominator = text.replace("−", "-").partition("/")
        try:
            return float(numerator) / float(denominator) if slash else float(numerator)
        except (ValueError, ZeroDivisionError):
            raise self.refuse("a number such as 0.25 or 1/4", text) from None


class Real(Bounded, param.Number):
    """One number. Without a `step`, a slider gets at least a hundred positions."""

    __slots__ = ("log",)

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
        low, high = softbounds = softbounds or bounds
        step = step or self.default_step(high - low)
        super().__init__(
            default, bounds=bounds, softbounds=softbounds, step=step, label=label, doc=doc
        )
        self.log = log

    @staticmethod
    def default_step(span: float) -> float:
        return 10.0 ** math.floor(math.log10((span or 1) / 100))

    def clean(self, value: Any) -> Any:
        return self.clean_number(value)

    def parse(self, text: str) -> Any:
        return self.parse_number(text)


class Whole(Real, param.Integer):
    """A whole number. 1e6 counts as one."""

    __slots__ = ()

    @staticmethod
    def default_step(span: float) -> int:
        return 1

    def clean(self, value: Any) -> int:
        if self.clean_number(value) != math.floor(value):
            raise self.refuse("a whole number", value)
        return int(value)


class Reals(Bounded):
    """A number for each market or class: the common part of `Vector` and `Shared`."""

    __slots__ = ()

    each: Each
    lengths: tuple[int, int]
    reciprocal: str | None

    def clean(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            value = value.tolist()
        if not isinstance(value, Sequence) or isinstance(value, str):
            if isinstance(self, Shared):
                return self.clean_number(value)
            value = [value]
        fewest, most = self.lengths
        if not fewest <= len(value) <= most:
            raise self.refuse(f"{fewest} to {most} numbers, one for each {self.each}", value)
        return tuple(map(self.clean_number, value))

    def _validate(self, value: Any) -> None:
        """Param's own check knows one length only, and `clean` has been stricter already."""

    def parse(self, text: str) -> float | tuple[float, ...]:
        parts = text.strip("()[] ").split(",")
        numbers = tuple(self.parse_number(part) for part in parts if part.strip())
        return numbers[0] if len(parts) == len(numbers) == 1 else numbers

    def write(self, value: Any) -> str:
        if not isinstance(value, tuple):
            return str(value)
        return ",".join(map(str, value)) + "," * (isinstance(self, Shared) and len(value) == 1)


class Vector(Reals, param.NumericTuple):
    """A tuple whose length says how many markets or classes there are."""

    __slots__ = ("bounds", "each", "lengths", "step")

    log, reciprocal = False, None

    def __init__(
        self,
        default: tuple[float, ...],
        *,
        each: Each,
        lengths: tuple[int, int],
        bounds: tuple[float, float],
        step: float,
        label: str,
        doc: str,
    ) -> None:
        super().__init__(default, label=label, doc=doc)
        self.each, self.lengths, self.bounds, self.step = each, lengths, bounds, step

    @property
    def softbounds(self) -> tuple[float, float]:
        return self.bounds


class Shared(Reals, Real):
    """One number for all markets or classes, or a tuple with one for each.

    `reciprocal` is a second name under which people may give one over the value.
    """

    __slots__ = ("each", "lengths", "reciprocal")

    def __init__(
        self,
        default: float,
        *,
        each: Each,
        lengths: tuple[int, int],
        reciprocal: str | None = None,
        **number: Any,
    ) -> None:
        super().__init__(default, **number)
        self.each, self.lengths, self.reciprocal = each, lengths, reciprocal


class Choice(Field, param.Selector):
    """One of a few names. `options` maps each name to the words shown for it."""

    __slots__ = ()

    def __init__(
        self, default: str, *, options: dict[str, str] | Iterable[str], label: str, doc: str
    ) -> None:
        words = options if isinstance(options, dict) else {name: name for name in options}
        objects = {shown: name for name, shown in words.items()}
        super().__init__(default=default, objects=objects, label=label, doc=doc)

    @property
    def options(self) -> dict[str, str]:
        return {name: shown for shown, name in self.names.items()}

    def clean(self, value: Any) -> str:
        if not isinstance(value, str) or value not in self.options:
            raise ValueError(unknown_name(f"{self.name}", str(value), self.options))
        return value

    def parse(self, text: str) -> str:
        return {name.lower(): name for name in self.options}.get(text.strip().lower(), text)


class Flag(Field, param.Boolean):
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


class Text(Field, param.String):
    """A short line of text."""

    __slots__ = ()

    def clean(self, value: Any) -> str:
        if not isinstance(value, str) or len(value) > MAX_TEXT or not value.isprintable():
            raise self.refuse(f"a line of at most {MAX_TEXT} characters", value)
        return value
