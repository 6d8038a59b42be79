"""Real prices: users' files as they download or type them, and two built-in indices."""

from marketscope.prices.loading import BUILTIN, builtin, read
from marketscope.prices.options import MAX_BYTES, MAX_ROWS, Ambiguous, ReadOptions
from marketscope.prices.series import Series, Suspect

__all__ = [
    "BUILTIN",
    "MAX_BYTES",
    "MAX_ROWS",
    "Ambiguous",
    "ReadOptions",
    "Series",
    "Suspect",
    "builtin",
    "read",
]
