"""Cells of a table that read well on screen, and are saved as plain numbers."""

import math
from collections.abc import Iterable, Mapping
from typing import Self

from marketscope.stats import Estimate

BLANK = "–"


class Worded(str):
    """In a CSV each of `parts` has a column; the part "" takes the cell's own."""

    parts: Mapping[str, float | str]

    def __new__(cls, words: str, parts: Mapping[str, float | str]) -> Self:
        cell = super().__new__(cls, words)
        cell.parts = parts
        return cell


def number(value: float | None, form: str) -> Worded:
    """`form` is such as "{:.1%}"."""
    value = math.nan if value is None else value
    return Worded(_signed(form.format(value)) if math.isfinite(value) else BLANK, {"": value})


def numbers(values: Iterable[float], form: str, names: Iterable[str], comma: str = ", ") -> Worded:
    parts = dict(zip(names, values, strict=False))
    return Worded(comma.join(number(value, form) for value in parts.values()), parts)


def interval(estimate: Estimate | None, form: str = "{0:.2f} ({1:.2f} to {2:.2f})") -> Worded:
    parts = dict(zip(("", "low", "high"), estimate or [math.nan] * 3, strict=True))
    return Worded(_signed(form.format(*estimate)) if estimate else BLANK, parts)


def figures(value: float, count: int, sign: str = "") -> Worded:
    """To so many significant figures, with 1000 for 1e+03."""
    return Worded(number(float(f"{value:.{count}g}"), sign + "{:g}"), {"": value})


def p_value(value: float) -> Worded:
    return Worded("p < 0.001", {"": value}) if value < 0.001 else number(value, "p = {:.2g}")


def _signed(words: str) -> str:
    return words.replace("-", "−")
