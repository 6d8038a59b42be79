"""Colours. Charts use the light shades, and `shade` gives each one's partner in the dark."""

import numpy as np
from bokeh.palettes import interp_palette

_DARK: dict[str, str] = {}


def _pairs(light: str, dark: str) -> list[str]:
    _DARK.update(zip(light.split(), dark.split(), strict=True))
    return light.split()


def shade(color: str, dark: bool) -> str:
    return _DARK.get(color, color) if dark else color


def ramp(stops: list[str], at: np.ndarray | None = None) -> list[str]:
    """Colours along `stops`, at these places from 0 to 1 or else evenly."""
    places = np.rint(255 * (np.linspace(0, 1, 64) if at is None else at)).astype(int)
    light, dark = (
        " ".join(np.take(interp_palette(tuple(shade(c, night) for c in stops), 256), places))
        for night in (False, True)
    )
    return _pairs(light, dark)


PAPER, INK, MUTED, FAINT, GRID, ACCENT, GOOD, WARN = _pairs(
    "#ffffff #1b2333 #5b6678 #b9c1ce #edf0f5 #4350d6 #0b7a55 #b4401a",
    "#171c26 #e9edf5 #9ca8bc #4b566a #222937 #93a0ff #4fd1a1 #ff9a73",
)
# The markets' hues are Okabe and Ito's, which colour-blind readers tell apart.
MARKETS = _pairs(
    "#0072b2 #d55e00 #009e73 #c2629a #b58500 #3aa3de #7c4a21 #6b7280",
    "#4db2f0 #ff8f45 #2fcf9f #ec9bc9 #f0d242 #b5e2fb #c79a73 #b4bac4",
)
CLASSES = _pairs(
    "#1b2333 #a92fc2 #8a7a00 #00808c #c8254f #5a68d8",
    "#e9edf5 #e08cff #dccb45 #4fd5e0 #ff7d9c #9aa6ff",
)
SERIES = _pairs("#4350d6 #c77700 #00808c #c8254f", "#93a0ff #ffb84d #4fd5e0 #ff7d9c")
PHASES = _pairs(
    "#fdf5d7 #dcf0c8 #aee3d6 #a9d0f2 #c3c2f5", "#20293a #1f4a45 #1c5568 #2c4d8c #453d8f"
)
HEAT = _pairs(
    "#ffe08a00 #fdbb5de6 #ee6a4f #a52a7a #2c1160", "#3b1a7000 #6d2a8fe6 #cf4672 #fb9b4f #fdf6bd"
)
