"""Files that are easy to misread give the right returns, a question or a refusal."""

import pickle

import numpy as np
import pytest

from marketscope import InputError, prices
from tests.prices.examples import CLOSES, DAYS, assert_is_the_path, lines, only, text, workbook


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Date,Close\n2023-01-04,99\n2023-01-03,110\n2023-01-02,100", [100, 110, 99]),
        ("0.80\n0.88", [0.8, 0.88]),
        (
            "Date,Close\n2023-01-02,100\n2023-01-03,101\n2023-01-04,\n2023-01-05,120",
            [100, 101, 120],
        ),
        ("100\n101\nmissing\n120", [100, 101, 120]),
        ("NA\n100\n101\nNA", [100, 101]),
        ("Data;Último;Var%\n13.01.2023;141.264;0,52%\n16.01.2023;999;0,1%", [141_264, 999]),
        ('Close\n"1,23,456.5"\n"99,000"', [123_456.5, 99_000]),
        ("Date;Close\n2023-01-02;1'000.5\n2023-01-03;９９９", [1000.5, 999]),
        ("Date,Close\n2023-01-02,1.125\n2023-01-03,1.250", [1.125, 1.25]),
        ("Row,Close\n3,99\n2,110\n1,100", [100, 110, 99]),
        ("Month,Close\n202303,99\n202302,110\n202301,100", [100, 110, 99]),
        ("Month,Close\nMar 2023,99\nFeb 2023,110\nJan 2023,100", [100, 110, 99]),
        ("Year,Close\n2020,99\n2010,110\n2000,100", [100, 110, 99]),
    ],
)
def test_small_cases(content, expected):
    assert only(content.encode()).returns == pytest.approx(np.diff(np.log(expected)))


def test_one_date_order_for_the_whole_column():
    assert str(only(b"30/04/19,1\n01/05/19,1.1").dates[0]) == "2019-05-01"


def test_a_two_digit_year_is_never_in_the_future():
    assert str(only(b"31/01/68,1\n01/02/68,1.1").dates[0]) == "1968-02-01"


@pytest.mark.parametrize(
    ("before", "after", "cause"), [(610, 6.1, "pence"), (202, 101, "2-for-1"), (5, 50, "1-for-10")]
)
def test_a_jump_is_pointed_out_and_can_be_left_out(before, after, cause):
    content = f"2023-01-02,{before}\n2023-01-03,{after}\n2023-01-04,{after * 1.01}".encode()
    (suspect,) = only(content).suspects
    assert suspect.day == "2023-01-03"
    assert cause in suspect.cause
    cleaned = only(content, leave_out=[suspect.day])
    assert cleaned.returns == pytest.approx([np.log(1.01)])
    assert cleaned.notes == ("1 return left out as asked: 2023-01-03.",)
    with pytest.raises(InputError, match="can't leave out 2023-02-03"):
        only(content, leave_out="2023-02-03")


@pytest.mark.parametrize("row", [2, 3, 30, 56])
@pytest.mark.parametrize(
    "damaged",
    [
        *("{d},9O0.5", "{d},about 900", "{d},inf", "{d},1e999", "{d},#DIV/0!", "{d},1.2K"),
        *("{d},-1", "{d},--5", '{d},"900,5"', "{d},1,100.00", "{d};900.5"),
        *("2023-02-30,900.5", "2O23-01-05,900.5", "05/01/2023,900.5", "{d} 25:61,900.5"),
    ],
)
def test_a_damaged_row_is_refused_wherever_it_is(row, damaged):
    rows = lines()
    rows[row - 1] = damaged.format(d=DAYS[row - 2])
    with pytest.raises(InputError, match=f"row {row}\\b"):
        prices.read(text(rows))


@pytest.mark.parametrize("row", [1, 2, 30, 55])
@pytest.mark.parametrize("damaged", ["9O0.5", "about 900.5", "inf", "#DIV/0!"])
def test_a_damaged_row_is_refused_without_dates_or_header(row, damaged):
    rows = lines("{p}", header="")
    rows[row - 1] = damaged
    with pytest.raises(InputError, match=f"row {row}\\b"):
        prices.read(text(rows))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(lines("{d},{c}")), "row 2 has more cells than the header"),
        (text(lines("le {d.day} du mois {d:%m %Y},{p}", "Quand,Close")), "row 2: can't read"),
        (text(lines("{d:%d.%m.%Y} {c}", "")), "row 1: can't read"),
        (text([*lines()[:5], ",900", *lines()[5:]]), "row 6 has no date"),
        (text([*lines()[:5], "Date,Volume", *lines()[5:]]), "row 6: "),
        (text([*lines()[:5], '2023-01-08,"900', *lines()[5:]]), "row 6 opens a quote"),
        (text(lines("{d},high")), "row 2: 'high' under 'Close' is not a number"),
        (b"Name,2023-01-02,2023-01-03,2023-01-04\nAAA,1,2,3", "transpose"),
        (b"<!DOCTYPE html>\n<p>1\n2\n3", "web page"),
        (b"Date,Close\n2023-01-02,100", "too few"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor a workbook"),
        (workbook(Prices=[["Close"], [1.5], ["#REF!"], [2]]), "in 'Prices', row 3: '#REF!'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, message):
    with pytest.raises(InputError, match=message):
        prices.read(content)


TABLE = [["Date", "Close"], *map(list, zip(DAYS, CLOSES, strict=True))]


@pytest.mark.parametrize(
    ("content", "option", "choice", "expected"),
    [
        (b"02/01/2023,100\n01/02/2023,110", "date_order", "mdy", [110, 100]),
        (b"02/01/2023,100\n01/02/2023,110", "date_order", "dmy", [100, 110]),
        (b"Close\n998\n1.002", "decimal", "comma", [998, 1002]),
        (b"Date,Bid,Ask\n2023-01-02,1,2\n2023-01-03,2,3", "column", "Ask", [2, 3]),
        (b"2023-01-02,1,2\n2023-01-03,5,3", "column", "column 3", [2, 3]),
        (b"100,5\n101,2\n102,7", "separator", "none", [100.5, 101.2, 102.7]),
        (b"0.1\n-0.5", "kind", "simple", [10, 11, 5.5]),
        (workbook(A=[["Close"], [1], [2]], B=[["Close"], [2], [3]]), "sheet", "B", [2, 3]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ambiguity_offers_the_choices_that_settle_it(content, option, choice, expected):
    with pytest.raises(prices.Ambiguous, match=f"Set {option} to one of") as asked:
        prices.read(content)
    assert choice in pickle.loads(pickle.dumps(asked.value)).choices
    series = only(content, **{asked.value.option: choice})
    assert series.returns == pytest.approx(np.diff(np.log(expected)))


def test_every_sheet_can_be_read():
    found = prices.read(workbook(AAA=TABLE, BBB=TABLE), sheet="*")
    assert list(found) == ["AAA", "BBB"]
    assert_is_the_path(found["BBB"])


def test_a_mistyped_year_is_pointed_out():
    rows = lines()
    rows[20] = rows[20].replace("2023", "2013")
    assert "rows 20 and 21" in only(text(rows)).warnings[0]


def test_a_download_that_was_cut_short_is_pointed_out():
    content = text(lines("{d},{p},12345", "Date,Close,Volume"))[:-8]
    assert "maybe cut short: row 56" in only(content).notes[-1]


def test_gross_returns_are_pointed_out():
    ratios = np.random.default_rng(0).normal(1, 0.01, 500)
    assert "unlike prices" in only(text(map(str, ratios))).warnings[0]


def test_misspelt_options_get_the_nearest_name():
    with pytest.raises(InputError, match="did you mean 'Close'"):
        prices.read(text(lines()), column="Clsoe")
    with pytest.raises(ValueError, match="did you mean 'dmy'"):
        prices.read(text(lines()), date_order="dmyy")


def test_dates_that_no_one_order_can_read():
    with pytest.raises(InputError, match="row 3: can't read '01/14/2023' as a date"):
        prices.read(b"Date,Close\n13/01/2023,100\n01/14/2023,101")


def test_an_open_file(tmp_path):
    (path := tmp_path / "prices.csv").write_bytes(text(lines()))
    with path.open("rb") as file:
        assert only(file).returns.tolist() == only(path).returns.tolist()
        assert not file.closed


def test_an_encoding_that_does_not_fit():
    with pytest.raises(InputError, match="can't be read as utf-16"):
        prices.read(text(lines()), encoding="utf-16")


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="can't open"):
        prices.read(tmp_path / "absent.csv")
