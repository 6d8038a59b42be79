"""Dates and names as other languages and code pages write them."""

from datetime import date, timedelta
from unicodedata import normalize

import pytest
from babel.dates import format_date

from marketscope import InputError, prices
from tests.prices.examples import assert_is_the_path, lines, only, text

YEAR = [date(2021, 1, 4) + timedelta(8 * step) for step in range(45)]
LANGUAGES = "en de fr es pt it nl pl cs sv da nb fi hu ro tr ru uk el id hr".split()  # noqa: SIM905


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_year_of_month_names_and_weekdays(language):
    for form in "full", "long", "medium", "dd-MMM-yyyy", "MMM dd, y", "EEE d MMMM y":
        rows = [f"{format_date(day, form, language)};{100 + n}" for n, day in enumerate(YEAR)]
        assert only(text(["Date;Close", *reversed(rows)])).dates.tolist() == YEAR[1:], rows[9]


def test_accents_may_be_stored_apart_from_their_letters():
    content = normalize("NFD", "Datum;Kurs\n1. März 2022;5\n2. März 2022;6").encode()
    assert str(only(content).dates[0]) == "2022-03-02"


def test_a_month_that_two_languages_read_differently_is_refused():
    with pytest.raises(InputError, match="row 2: can't read '1 listopada 2021'"):
        prices.read(b"Date;Close\n1 listopada 2021;5\n2 listopada 2021;6")


@pytest.mark.parametrize(
    ("row", "header"),
    [
        ("02/01/2023 {},{}", "Date,Close"),
        ("2 Jan 2023 {},{}", "Date,Close"),
        ("02.01.2023,{},{}", "Date,Time,Close"),
    ],
)
@pytest.mark.parametrize("times", [("17.30.00", "9.05.00"), ("17.30", "09.05")])
def test_times_with_dots(row, header, times):
    rows = [row.format(time, price) for time, price in zip(times, (101, 100), strict=True)]
    series = only(text([header, *rows]), date_order="dmy")
    assert series.dates.astype(str).tolist() == ["2023-01-02T17:30:00"]


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp932", "日付,終値"),
        ("Shift_JIS", "日付,終値"),
        ("gb18030", "日期,收盘价"),
        ("cp950", "日期,收盤價"),
        ("cp949", "날짜,종가"),
        ("cp1254", "Tarih,Kapanış"),
    ],
)
def test_an_encoding_can_be_named(encoding, header):
    series = only("\n".join(lines(header=header)).encode(encoding), encoding=encoding)
    assert_is_the_path(series)
    assert series.name == header.split(",")[1]


@pytest.mark.parametrize("encoding", ["cp9322", "base64", ""])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(ValueError, match="unknown encoding"):
        prices.read(text(lines()), encoding=encoding)
