"""Which column is the price, which days the market was open, and which moves are real."""

import numpy as np
import pandas as pd
import pytest

from marketscope import InputError, prices, stats
from tests.prices.examples import CLOSES, RETURNS, assert_is_the_path, lines, only, text


@pytest.mark.parametrize(
    "header",
    [
        *(f"Date,Value,Units,{name}" for name in ("Share price", "Price per share", "Price (GBP)")),
        "Date,Value (GBP),Quantity,Acme price",
        "Date,Market value,Purchase price,Price",
    ],
)
def test_a_holdings_value_is_not_its_price(header):
    assert_is_the_path(only(text(lines("{d},{i}0{o},{i}7,{p}", header))))


BARS = "{d},{o},{h},{lo},{p},{o}1,{h}1,{lo}1,{p}1"


@pytest.mark.parametrize(
    ("row", "header", "choice"),
    [
        (BARS, "Date,BidOpen,BidHigh,BidLow,BidClose,AskOpen,AskHigh,AskLow,AskClose", "BidClose"),
        (BARS, "date,bidopen,bidhigh,bidlow,bidclose,askopen,askhigh,asklow,askclose", "bidclose"),
        (BARS, "time,bid_o,bid_h,bid_l,bid_c,ask_o,ask_h,ask_l,ask_c", "bid_c"),
        (BARS, "Date,bo,bh,bl,bc,ao,ah,al,ac", "bc"),
        ("{d},{o},{p}", "Date,Price,NAV", "NAV"),
        ("{d},{i}7,{p}", "Date,Units held,Value", "Value"),
    ],
)
def test_where_two_columns_could_be_the_price_the_reader_asks(row, header, choice):
    content = text(lines(row, header))
    with pytest.raises(prices.Ambiguous) as asked:
        prices.read(content)
    assert (asked.value.option, choice in asked.value.choices) == ("column", True)
    assert_is_the_path(only(content, column=choice))


def test_two_names_for_the_same_prices_need_no_question():
    assert_is_the_path(only(text(lines("{d},{p},{p}", "Date,Price,NAV"))))


def test_tickers_that_are_letters_or_words_stay_series():
    names = [*"OHLCVT", "COST", *(f"S{n}" for n in range(20))]
    assert list(prices.read(text(lines("{d}" + ",{p}" * 27, ",".join(["Date", *names]))))) == names


@pytest.fixture(scope="module")
def index():
    series = prices.builtin("sp500")
    return pd.Series(1000 * np.exp(series.returns.cumsum()), series.dates, name="Close")


def as_file(series):
    return series.rename_axis("Date").to_csv().encode()


@pytest.mark.parametrize("calendar", ["D", "B"])
def test_filled_weekends_and_holidays_are_left_out_and_reported(index, calendar):
    content = as_file(index.asfreq(calendar).ffill())
    clean, filled = only(as_file(index)), only(content)
    assert filled.returns.tolist() == clean.returns[clean.returns != 0].tolist()
    assert stats.acf(abs(filled.returns), 3)[3] == pytest.approx(0.29, abs=0.005)
    assert "evidently closed" in filled.remarks[0]
    assert len(only(content, closed_days="keep")) == len(index.asfreq(calendar)) - 1


@pytest.mark.parametrize("tick", [0.01, 20])
def test_a_market_that_trades_every_day_keeps_its_unchanged_days(index, tick):
    daily = (index / tick).round().set_axis(pd.date_range("2005-01-01", periods=len(index)))
    series = only(as_file(daily))
    assert (series.returns == 0).any()
    assert len(series) == len(daily) - 1


@pytest.mark.parametrize("fault", ["0", "-3", "9O0.5"])
@pytest.mark.parametrize("stacked", [False, True])
def test_a_bad_series_is_set_aside_by_name_and_the_rest_are_read(fault, stacked):
    if stacked:
        rows = [*lines("AAA,{d},{p}", "Ticker,Date,Close"), *lines("BBB,{d},{p}", "")]
    else:
        rows = lines("{d},{p},{p}", "Date,AAA,BBB")
    rows[-9] = f"{rows[-9].rpartition(',')[0]},{fault}"
    series = only(text(rows))
    assert_is_the_path(series)
    assert f"Set aside: row {len(rows) - 8}" in series.remarks[-1]
    assert "BBB" in series.remarks[-1]


def test_zeros_before_a_listing_and_after_it_are_no_prices_but_one_between_is_refused():
    assert only(text(map(str, [0, 0, *CLOSES, 0]))).returns == pytest.approx(RETURNS)
    with pytest.raises(InputError, match="row 3: 'price' has a zero"):
        prices.read(b"5.5\n6.5\n0\n7.5")


@pytest.mark.parametrize(
    ("column", "factor", "cause"),
    [
        ("Adj Close", 0.48, ""),
        ("Adj Close", 0.5, ""),
        ("Close", 0.48, ""),
        ("Close", 0.4, ""),
        ("Close", 1.5, ""),
        ("Close", 0.505, "2-for-1 split"),
        ("Adj Close", 0.01, "change of unit"),
    ],
)
def test_a_crash_is_not_called_a_split(column, factor, cause):
    path = np.r_[CLOSES, factor * CLOSES[::-1]]
    suspects = only(text([column, *map(str, path)])).suspects
    assert [cause in each.cause for each in suspects] == [True] * bool(cause)


def test_a_price_that_is_undone_at_once_is_pointed_out_even_if_adjusted():
    path = CLOSES * np.where(np.arange(len(CLOSES)) == 20, 10, 1)
    causes = [each.cause for each in only(text(["Adj Close", *map(str, path)])).suspects]
    assert ["wrong price" in cause for cause in causes] == [True, True]
