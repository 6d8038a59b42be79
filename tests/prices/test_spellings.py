"""However a file is saved or typed, it gives the same returns."""

import gzip
import io
import zipfile

import numpy as np
import pytest

from marketscope import prices
from tests.prices.examples import (
    CLOSES,
    DAYS,
    RETURNS,
    assert_is_the_path,
    lines,
    only,
    text,
    workbook,
)

DATES = [
    *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%y%m%d"),
    *("%d %b %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%a, %d %b %Y", "%A, %B %dth %Y", "%d%m%Y"),
    *("%Y-%b-%d", "%Y年%m月%d日", "%d. %m. %Y", "%Y-%m-%dT00:00:00Z", "%Y-%m-%d 23:30:00-05:00"),
    *("%m/%d/%Y 4:00:00 PM", "%Y-%m-%d 00:00:00.000000+09:00", "%d/%m/%Y 16:00 CET"),
    *("%Y%m%d 160000", "%b. %d, %Y", "Mo, %d.%m.%Y"),
]
ROWS = [
    ("{d};{c}", "DATE;CLOSE"),
    ("{d};{t} €", "Date;Dernier"),
    ("{d};{c} zł", "Data;Kurs"),
    ('{d},"R$ {t}"', "Data,Preço"),
    ("{d},USD {p}", "Date,Close"),
    ('{d}, "{p:,}"', 'Date, "Close"'),
    ("{d:%b %d, %Y}\t{p:,}", "Date\tClose"),
    ("{d}   {p:9.2f}  {i:3}", "Date   Close   Volume"),
    ("| {d} | {p} |", "| Date | Close |\n|---|---|"),
    ("{d},{p:.6e}", "Date,Close"),
    ("{p},{d}", "Close,Date"),
    ("{i},{d},{p}", ",Date,AAA"),
    ("{d},{p}", ",0"),
    ("{d},{p}", "Date,7203"),
    ("{d},{p}", "Date,Treasury 2.5% 2030"),
    ("{d},{p}", ""),
    ("{d};{c}", ""),
    ("{d},{p}", "Some prices"),
    ("{d} {o} {p}", "Open Close"),
    ("{serial},{p}", "Date,Close"),
    ("{serial},{p}", ""),
    ("{d:%Y%m%d}.0,{p}", "Date,Close"),
    ("{serial},{p},{o}", "Price,Close,Open\n\nTicker,AAA,AAA\nDate,,"),
    ("{unix},{p}", "time,close"),
    ("{unix}000,{o},{h},{lo},{p},{i}7", ""),
    ("{d.year},{d.month},{d.day},{p}", "Year,Month,Day,Close"),
    ("{d},{p},{o},{h},{lo}", "Päivä,Päätös,Avaus,Ylin,Alin"),
    ("{d},{o},{o},{p}", "Date,AAA.Open,AAA.Close,AAA.Adjusted"),
    ("{d},{o},{p},", "Date,Prev Close,Close,Adj Close"),
    ("{d},{p},{r:.3f}", "Date,Close,Return"),
    ("{d},{p},{r:.3f}", "Date,AAA,daily"),
    ("{d},{p}", "Date,Total Return Index"),
    ("{d},{p},{i}000", "Date,Gold,Volume"),
    ("{d},{p},{i}000", "Date,Close,Volume\n,USD,shares"),
    ("{d},{p}", "Exported,2023-05-01,12\nRows,55\nDate,Close"),
    ("{d},{p}", "2023-05-01,55\n\nDate,Close"),
    ("{d};{c}", "sep=;\nDate;Close"),
    ("2020-01-01,{d},{p}", "Listed,Date,Close"),
]
UNDATED = [
    ("{p}", "Close"),
    ("{c}", "Kurs"),
    ("{c}", ""),
    ("{p:,}", ""),
    ("{t}", ""),
    ("{i},{p}", ""),
    ("{i},{p}", "Day,SP500"),
    ("{o},{p}", "Exported,2023-05-01\nRows,55\nOpen,Close"),
]


@pytest.mark.parametrize("spelling", DATES)
def test_dates_newest_first(spelling):
    header, *rows = lines(f'"{{d:{spelling}}}",{{p}}')
    assert_is_the_path(only(text([header, *reversed(rows)])))


@pytest.mark.parametrize(("row", "header"), ROWS)
def test_layouts(row, header):
    assert_is_the_path(only(text(lines(row, header))))


@pytest.mark.parametrize(("row", "header"), UNDATED)
def test_layouts_without_dates(row, header):
    assert_is_the_path(only(text(lines(row, header))), dated=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, end):
    rows = [row.replace("1.", "1\xa0") for row in lines("{d};1;{t}", "Date;Volume;Clôture")]
    series = only(end.join(rows).encode(encoding))
    assert_is_the_path(series)
    assert series.name == "Clôture"


def test_clutter_is_left_out_and_reported():
    header, *rows = lines()
    cluttered = ["A title", "", header, *rows[:9], ",", "# note 1", header, *rows[9:], "Total,1.5"]
    series = only(text([*cluttered, "", "Downloaded 2023-05-01", "© 2023 Nobody, nowhere"]))
    assert_is_the_path(series)
    assert series.notes == (
        "1 row above the table left out.",
        "3 rows below the table left out, from row 62.",
        "Comments or repeated headers left out: row 14, 15.",
    )


@pytest.mark.parametrize("slip", ["aaa", "AAA.", "AAB", ""])
def test_a_slip_in_one_ticker_loses_no_row(slip):
    rows = lines("AAA,{d},{p}", "Ticker,Date,Close")
    rows[9] = rows[9].replace("AAA", slip)
    assert_is_the_path(only(text(rows)))


def test_rows_of_unequal_length():
    header, *rows = lines(header="Date,Close,Comment")
    rows[3] += ',"a comment, on\ntwo lines"'
    assert_is_the_path(only(text([header, *rows])))


@pytest.mark.parametrize(
    ("row", "header"),
    [
        ("{d},{p},{o}", "Date,AAA,LOW"),
        ("{d},1,{p},1,{o}", ",AAA,,LOW,\nDate,Open,Close,Open,Close"),
        ("{d},AAA,{p}\n{d},LOW,{o}", "Date,Papier,Close"),
        ("{d},{p},,{d},{o}", "Date,AAA,,Date,LOW"),
    ],
)
def test_several_series(row, header):
    found = prices.read(text(lines(row, header)))
    assert list(found) == ["AAA", "LOW"]
    assert_is_the_path(found["AAA"])
    assert found["LOW"].returns[1:] == pytest.approx(RETURNS[:-1])


def test_hundreds_of_columns():
    names = [f"T{number}" for number in range(400)]
    series = only(text(lines("{d}" + ",{p}" * 400, ",".join(["Date", *names]))), column="T399")
    assert_is_the_path(series)


def test_series_side_by_side_keep_their_own_dates():
    rows = [f"{a},{b}" for a, b in zip(lines(), [*lines()[:1], *lines()[:0:-1]], strict=True)]
    first, second = prices.read(text(rows)).values()
    assert_is_the_path(first)
    assert_is_the_path(second)


@pytest.mark.parametrize(
    ("header", "spell"),
    [
        ("Return", lambda r: np.expm1(r)),
        ("log_return", lambda r: r),
        ("Return (%)", lambda r: 100 * np.expm1(r)),
        ("AAA", lambda r: f"{100 * np.expm1(r)}%".replace("-", "−")),
        ("Return", lambda r: f"({-np.expm1(r)})" if r < 0 else np.expm1(r)),
    ],
)
def test_returns_that_say_what_they_are(header, spell):
    rows = [f"{day},{spell(r)}" for day, r in zip(DAYS[1:], RETURNS, strict=True)]
    assert_is_the_path(only(text([f"Date,{header}", *rows])))


def test_intraday_times_across_a_change_of_the_clocks():
    times = ["01:30-04:00", "01:00-05:00", "01:30-05:00", "02:00-05:00"]
    series = only(text(f"2023-11-05 {time},{100 + i}" for i, time in enumerate(times)))
    assert series.returns == pytest.approx(np.diff(np.log([100, 101, 102, 103])))
    assert "intraday" in series.warnings[0]


def test_time_in_a_column_of_its_own():
    rows = ["Date,Time,Close", "20230102,100000,102", "20230102,93000,100"]
    assert only(text(rows)).dates.astype(str).tolist() == ["2023-01-02T10:00:00"]


def test_workbook_with_a_sheet_of_notes():
    rows = [[None, "Date", "Close"], *([None, *row] for row in zip(DAYS, CLOSES, strict=True))]
    series = only(workbook(Notes=[["About"], ["Version", 3]], Prices=[[], *rows]))
    assert_is_the_path(series)
    assert (series.understood["Sheet"], series.rows[0]) == ("Prices", 4)


def test_numbers_of_a_workbook_are_never_ambiguous():
    series = only(workbook(Prices=[["Close"], [1.125], [1], [2.375]]))
    assert series.returns == pytest.approx(np.diff(np.log([1.125, 1, 2.375])))


def test_packed_files():
    assert_is_the_path(only(gzip.compress(text(lines()))))
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("prices.csv", text(lines()))
        archive.writestr("README", "Made up.")
    assert_is_the_path(only(content.getvalue()))
