"""Cards as files to take away."""

from marketscope.errors import InputError
from marketscope_app.export.provenance import Provenance
from marketscope_app.plots.cards import Card, Plot

PICTURE_FORMATS = ("png", "svg", "pdf")

__all__ = ["PICTURE_FORMATS", "Provenance", "card_file"]


def card_file(card: Card, suffix: str, origin: Provenance | None = None) -> bytes:
    """A plot as PNG, SVG or PDF, or any card's data as CSV."""
    # These bring in HoloViews and matplotlib, which would slow the start of every command.
    from marketscope_app.export.data import card_csv
    from marketscope_app.export.picture import picture

    about = origin.lines() if origin else []
    if suffix == "csv":
        return card_csv(card, about)
    if suffix not in PICTURE_FORMATS or not isinstance(card, Plot):
        raise InputError(f"{card.title} can't be saved as {suffix[:20]!r}")
    return picture(card, suffix, about)
