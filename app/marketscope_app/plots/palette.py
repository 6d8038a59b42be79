"""Colours by role. A layer names a role, and the theme decides the shade."""

from typing import Literal

Theme = Literal["light", "dark"]

# role: (light, dark). The markets' hues are Okabe and Ito's, which colour-blind readers tell apart.
_SHADES = {
    "clear": ("#ffffff00", "#171c2600"),
    "paper": ("#ffffff", "#171c26"),
    "ink": ("#1b2333", "#e9edf5"),
    "muted": ("#5b6678", "#9ca8bc"),
    "faint": ("#b9c1ce", "#4b566a"),
    "grid": ("#edf0f5", "#222937"),
    "accent": ("#4350d6", "#93a0ff"),
    "good": ("#0b7a55", "#4fd1a1"),
    "warn": ("#b4401a", "#ff9a73"),
    "market1": ("#0072b2", "#4db2f0"),
    "market2": ("#d55e00", "#ff8f45"),
    "market3": ("#009e73", "#2fcf9f"),
    "market4": ("#c2629a", "#ec9bc9"),
    "market5": ("#b58500", "#f0d242"),
    "market6": ("#3aa3de", "#b5e2fb"),
    "market7": ("#7c4a21", "#c79a73"),
    "market8": ("#6b7280", "#b4bac4"),
    "class1": ("#1b2333", "#f2f4f9"),
    "class2": ("#a92fc2", "#e08cff"),
    "class3": ("#8a7a00", "#dccb45"),
    "class4": ("#00808c", "#4fd5e0"),
    "class5": ("#c8254f", "#ff7d9c"),
    "class6": ("#5a68d8", "#9aa6ff"),
    "series1": ("#4350d6", "#93a0ff"),
    "series2": ("#c77700", "#ffb84d"),
    "series3": ("#00808c", "#4fd5e0"),
    "series4": ("#c8254f", "#ff7d9c"),
    "phase0": ("#fdf5d7", "#20293a"),
    "phase1": ("#dcf0c8", "#1f4a45"),
    "phase2": ("#aee3d6", "#1c5568"),
    "phase3": ("#a9d0f2", "#2c4d8c"),
    "phase4": ("#c3c2f5", "#453d8f"),
    "heat0": ("#ffe08a00", "#3b1a7000"),
    "heat1": ("#fdbb5de6", "#6d2a8fe6"),
    "heat2": ("#ee6a4f", "#cf4672"),
    "heat3": ("#a52a7a", "#fb9b4f"),
    "heat4": ("#2c1160", "#fdf6bd"),
}

PALETTES: dict[Theme, dict[str, str]] = {
    "light": {role: shades[0] for role, shades in _SHADES.items()},
    "dark": {role: shades[1] for role, shades in _SHADES.items()},
}
HEAT = ("heat0", "heat1", "heat2", "heat3", "heat4")


def market_color(market: int) -> str:
    return f"market{market + 1}"


def class_color(trader_class: int) -> str:
    return f"class{trader_class + 1}"


def shade(color: str, theme: Theme = "light") -> str:
    """The hex code of a role; a hex code stands for itself."""
    return color if color.startswith("#") else PALETTES[theme][color]
