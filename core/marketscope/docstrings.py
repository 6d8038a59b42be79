"""Docstrings in numpydoc's form, taken apart and put together, so that each part stands once."""

import inspect
import re
from collections.abc import Mapping

_HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.M)
_ORDER = (
    "Parameters",
    "Attributes",
    "Returns",
    "Yields",
    "Raises",
    "See Also",
    "Notes",
    "References",
    "Examples",
)


def sections(docstring: str | None) -> dict[str, str]:
    """The text under each heading. That above the first is under ""."""
    parts = ["", *_HEADING.split(inspect.cleandoc(docstring or ""))]
    return {
        heading: text.strip("\n") for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }


def joined(parts: Mapping[str, str]) -> str:
    """The reverse of `sections`. Empty ones are left out."""
    headings = dict.fromkeys(name for name in (*_ORDER, *parts) if name and parts.get(name))
    texts = (f"{name}\n{'-' * len(name)}\n{parts[name]}" for name in headings)
    return "\n\n".join([parts[""], *texts]) + "\n"
