"""Names of months and weekdays in many languages."""

import re
from functools import cache
from itertools import product
from typing import Any

import pyarrow.compute as pc
from babel.dates import get_day_names, get_month_names

from .cells import LETTER, WORD, Cells, matches

_LANGUAGES = "en de fr es pt it nl pl cs sk sv da nb fi hu ro tr ru uk el id hr sl bg ca et"
# These are weekdays in front of a whole date, and months elsewhere.
_WEEKDAY = rf"^(?:mar|sze|[a-z]{{2}})[.,]* +(\d+\D+\d+\D+\d|.*{LETTER}{{3}})"
_FORMS: list[Any] = [*product(("wide", "abbreviated"), ("format", "stand-alone"))]
_FILLERS = {"st", "nd", "rd", "th", "er", "de", "del", "den", "г", "р", "r"}


@cache
def _names(language: str) -> dict[str, set[str]]:
    """What each name, or its first letters as Excel cuts it, may mean. A weekday means nothing."""
    english, whole = get_month_names("abbreviated", locale="en"), {"mrz": "mar"}
    cut, silent = dict[str, set[str]](), set(_FILLERS)
    for width, context in _FORMS:
        for number, name in get_month_names(width, context, language).items():
            whole[re.findall(r"\w+", name.lower())[-1]] = english[number].lower()
        silent |= {
            day.lower().strip(".") for day in get_day_names(width, context, language).values()
        }
    for (word, month), length in product(whole.items(), (3, 4)):
        cut.setdefault(word[:length], set()).add(month)
    return {word: {""} for word in silent} | cut | {word: {whole[word]} for word in whole}


def in_english(days: Cells) -> Cells:
    """Lower-case dates with "jan" to "dec" for months, and no weekdays, if one language fits."""
    days = pc.replace_substring_regex(days, _WEEKDAY, r"\1")
    spaced = pc.replace_substring_regex(days, rf"({WORD})", r" \1 ")
    tokens = pc.unique(pc.list_flatten(pc.split_pattern(spaced, " ")))
    words = tokens.filter(matches(tokens, rf"^{WORD}$")).to_pylist()[:100]
    best: dict[str, set[str]] = {}
    for language in _LANGUAGES.split() if words else ():
        known = {word: _names(language)[word] for word in words if word in _names(language)}
        if len(known) == len(best):  # two languages that fit as well must agree
            known = {word: best[word] | known.get(word, set()) for word in best}
        best = max(known, best, key=len)
        if len(best) == len(words) and language == "en":
            break
    for word, meanings in best.items():
        if len(meanings) == 1:
            spaced = pc.replace_substring(spaced, f" {word} ", f" {min(meanings).upper()} ")
    return pc.utf8_lower(spaced)
