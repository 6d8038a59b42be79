"""The kinds of parameter. Widgets, links, files and the command line all derive from these.

Each is one of param's own types, with a `label` and a `doc`. Numbers also have `bounds`, and may
have `softbounds` (the slider's range), a `step` and `log=True` (a logarithmic slider).
"""

import math
import secrets
from collections.abc import Iterable, Sequence
from numbers import Real as AnyNumber
from typing import Any, Literal

import numpy as np
import param

from marketscope.errors import unknown_name

__all__ = ["Choice", "Flag", "Real", "Shared", "Text", "Vector", "Whole"]

MAX_TEXT = 200
SHORT_SEEDS = 10**15  # spreadsheets keep 15 digits

Each = Literal["market", "class"]


class Field(param.Parameter):
    """A parameter that stores its value in one plain form, or refuses it with a `ValueError`."""

    __slots__ = ()

    @property
    def kind(self) -> str:
        """Its type, as a docstring gives it."""
        return type(self.default).__name__

    @property
    def limits(self) -> str:
        """A sentence on the values that it takes, if there is more to say than their type."""
        return ""

    @property
    def symbol(self) -> str:
        """The last word of its label."""
        return str(self.label).split()[-1].replace("_", "")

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

    @property
    def limits(self) -> str:
        return "From {:,.16g} to {:,.16g}.".format(*self.bounds)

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
    """Declare one number.

    Parameters
    ----------
    default : float
        Its value unless another is given.
    bounds : (float, float)
        The lowest and the highest value that it takes.
    label : str
        Its name on screen.
    doc : str
        What it means, for `help` and for its control.
    softbounds : (float, float), optional
        The range of its slider, if that is less than `bounds`.
    step : float, optional
        Of its slider. Without it the slider gets at least a hundred positions.
    log : bool, default False
        Whether the slider is logarithmic.

    References
    ----------
    The manual, docs/library.md.

    Examples
    --------
    >>> from marketscope.fields import Real
    >>> Real(0.5, bounds=(0, 1), label="Bias", doc="The chance of heads.").parse("1/4")
    0.25
    """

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
    """Declare a whole number. 1e6 counts as one.

    Parameters
    ----------
    default, bounds, label, doc, softbounds, step, log
        As for `Real`.

    References
    ----------
    The manual, docs/library.md.

    Examples
    --------
    >>> from marketscope.fields import Whole
    >>> Whole(10, bounds=(1, 10**6), label="Tosses", doc="How many.").clean(1e3)
    1000
    """

    __slots__ = ()

    @staticmethod
    def default_step(span: float) -> int:
        return 1

    def clean(self, value: Any) -> int:
        if self.clean_number(value) != math.floor(value):
            raise self.refuse("a whole number", value)
        return int(value)


class SeedNumber(Whole):
    """A whole number, which is drawn if a NumPy `Generator` or None is given in its place."""

    __slots__ = ()

    @property
    def kind(self) -> str:
        return "int, numpy.random.Generator or None"

    def clean(self, value: Any) -> int:
        if value is None:
            return secrets.randbelow(SHORT_SEEDS)
        if isinstance(value, np.random.Generator):
            return int(value.integers(SHORT_SEEDS))
        return super().clean(value)


class Reals(Bounded):
    """A number for each market or class: the common part of `Vector` and `Shared`."""

    __slots__ = ()

    each: Each
    lengths: tuple[int, int]
    reciprocal: str | None

    @property
    def kind(self) -> str:
        return "sequence of float"

    @property
    def limits(self) -> str:
        fewest, most = self.lengths
        return f"{super().limits} It takes {fewest} to {most} numbers, one for each {self.each}."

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

    def from_reciprocal(self, typed: str, value: Any) -> Any:
        """One over each number of a value that was given under the name `typed`."""
        if isinstance(value, list | tuple | np.ndarray):
            return [self.from_reciprocal(typed, number) for number in value]
        least = 1 / self.bounds[1]
        if isinstance(value, bool) or not isinstance(value, AnyNumber) or not float(value) >= least:
            raise ValueError(f"{typed} must be a number from {least:g} up, not {repr(value)[:80]}")
        return 1 / float(value)

    def as_shown(self, value: Any) -> tuple[str, Any]:
        """The symbol and the numbers by which people know a value: 1/β for β, unless that is 0."""
        if self.reciprocal and np.all(value):
            return f"1/{self.symbol}", 1 / np.array(value)
        return self.symbol, value

    def _validate(self, value: Any) -> None:
        """Param's own check knows one length only, and `clean` has been stricter already."""

    def parse(self, text: str) -> float | tuple[float, ...]:
        parts = text.strip("()[] ").split(",")
        numbers = tuple(self.parse_number(part) for part in parts if part.strip())
        return numbers[0] if len(parts) == len(numbers) == 1 else numbers

    def write(self, value: Any) -> str:
        if not isinstance(value, tuple):
            return str(value)
        if isinstance(self, Shared) and len(value) == 1:
            return f"{value[0]},"
        return ",".join(map(str, value))


class Vector(Reals, param.NumericTuple):
    """Declare a tuple whose length says how many markets or classes there are.

    Parameters
    ----------
    default : tuple of float
        Its value unless another is given.
    each : {"market", "class"}
        What an entry stands for.
    lengths : (int, int)
        The fewest and the most entries.
    bounds : (float, float)
        The lowest and the highest value that it takes.
    step : float
        Of its sliders.
    label : str
        Its name on screen.
    doc : str
        What it means, for `help` and for its control.

    References
    ----------
    The manual, docs/library.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.Model.param.theta.parse("0.3, 1/2")
    (0.3, 0.5)
    """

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
    """Declare one number for all markets or classes, or a tuple with one for each.

    Parameters
    ----------
    default : float
        Its value unless another is given.
    each : {"market", "class"}
        What an entry stands for.
    lengths : (int, int)
        The fewest and the most entries.
    reciprocal : str, optional
        A second name, under which people may give one over the value.
    bounds, label, doc, softbounds, step, log
        As for `Real`.

    References
    ----------
    The manual, docs/library.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.Model(r=0.02).r, fr.Model(r=[0.02, 1]).r
    (0.02, (0.02, 1.0))
    """

    __slots__ = ("each", "lengths", "reciprocal")

    def __init__(
        self,
        default: float,
        *,
        each: Each,
        lengths: tuple[int, int],
        bounds: tuple[float, float],
        label: str,
        doc: str,
        softbounds: tuple[float, float] | None = None,
        step: float | None = None,
        log: bool = False,
        reciprocal: str | None = None,
    ) -> None:
        slider: Any = {"softbounds": softbounds, "step": step, "log": log}
        super().__init__(default, bounds=bounds, label=label, doc=doc, **slider)
        self.each, self.lengths, self.reciprocal = each, lengths, reciprocal

    @property
    def kind(self) -> str:
        return "float or sequence of float"

    @property
    def limits(self) -> str:
        return f"{super(Reals, self).limits} One number for all, or one for each {self.each}."


class Choice(Field, param.Selector):
    """Declare one of a few names.

    Parameters
    ----------
    default : str
        Its value unless another is given.
    options : dict or iterable of str
        The names, perhaps each with the words to show for it.
    label : str
        Its name on screen.
    doc : str
        What it means, for `help` and for its control.

    References
    ----------
    The manual, docs/library.md.

    Examples
    --------
    >>> from marketscope.fields import Choice
    >>> Choice("heads", options=["heads", "tails"], label="Call", doc="The bet.").parse("Tails")
    'tails'
    """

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

    @property
    def limits(self) -> str:
        return f"One of {', '.join(map(repr, self.options))}."

    def clean(self, value: Any) -> str:
        if not isinstance(value, str) or value not in self.options:
            raise ValueError(unknown_name(f"{self.name}", str(value), self.options))
        return value

    def parse(self, text: str) -> str:
        return {name.lower(): name for name in self.options}.get(text.strip().lower(), text)


class Flag(Field, param.Boolean):
    """Declare something that is on or off.

    Parameters
    ----------
    default : bool
        Its value unless another is given.
    label : str
        Its name on screen.
    doc : str
        What it means, for `help` and for its control.

    References
    ----------
    The manual, docs/library.md.

    Examples
    --------
    >>> from marketscope.fields import Flag
    >>> Flag(False, label="Fair", doc="Whether the coin is fair.").parse("True")
    True
    """

    __slots__ = ()

    def __init__(self, default: bool, *, label: str, doc: str) -> None:
        super().__init__(default, label=label, doc=doc)

    def clean(self, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise self.refuse("true or false", value)
        return bool(value)

    def parse(self, text: str) -> Any:
        return {"true": True, "false": False}.get(text.strip().lower(), text)

    def write(self, value: Any) -> str:
        return str(value).lower()


class Text(Field, param.String):
    """Declare a line of at most 200 characters.

    Parameters
    ----------
    default : str
        Its value unless another is given.
    label : str
        Its name on screen.
    doc : str
        What it means, for `help` and for its control.

    References
    ----------
    The manual, docs/library.md.

    Examples
    --------
    >>> from marketscope.fields import Text
    >>> Text("", label="Note", doc="Anything at all.").clean("first try")
    'first try'
    """

    __slots__ = ()

    def __init__(self, default: str, *, label: str, doc: str) -> None:
        super().__init__(default, label=label, doc=doc)

    def clean(self, value: Any) -> str:
        if not isinstance(value, str) or len(value) > MAX_TEXT or not value.isprintable():
            raise self.refuse(f"a line of at most {MAX_TEXT} characters", value)
        return value
