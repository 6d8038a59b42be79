"""What `help` and Tab show of a class with fields, made from the fields' own declarations."""

import inspect
import textwrap
from collections.abc import Iterator
from typing import Any

from param.parameterized import ParameterizedMetaclass

from marketscope.docstrings import joined, sections
from marketscope.fields import Field


class Declared(ParameterizedMetaclass):
    """Gives a class a keyword, and an entry under Parameters in its docstring, for each field."""

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        super().__init__(name, bases, namespace)
        # From the namespace, since in a notebook param has added a table with colour codes.
        own = sections(namespace.get("__doc__"))
        entries = "\n".join(
            f"{keyword} : {kind}, default {default!r}\n{_indented(meaning)}"
            for keyword, kind, default, meaning in _keywords(cls)
        )
        cls.__doc__ = joined({"Parameters": entries} | own)

    @property
    def __signature__(cls) -> inspect.Signature:
        return inspect.Signature(
            [
                inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=default)
                for keyword, _, default, _ in _keywords(cls)
            ]
        )


def _keywords(cls: type) -> Iterator[tuple[str, str, Any, str]]:
    """The name, type, default and meaning of each."""
    members = {name: each for base in reversed(cls.__mro__) for name, each in vars(base).items()}
    for name, field in members.items():
        if isinstance(field, Field):
            yield name, field.kind, field.default, f"{field.label}. {field.doc} {field.limits}"
            if other := getattr(field, "reciprocal", None):
                default = float(f"{1 / field.default:.12g}")
                yield other, field.kind, default, f"1/{name}, to give in place of `{name}`."


def _indented(text: str) -> str:
    return textwrap.fill(text.strip(), 96, initial_indent="    ", subsequent_indent="    ")
