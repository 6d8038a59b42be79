"""Volumes and opens, which are read beside the prices."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from marketscope import InputError, prices

FILES = Path(__file__).parent / "files"
DAYS = ["2023-01-16", "2023-01-17", "2023-01-18", "2023-01-19"]
OPEN, CLOSE, VOLUME = [99, 101, 103, 98], [100, 102, 99, 101], [500, 700, 900, 300]
INTRADAY = np.log(np.divide(CLOSE, OPEN))[1:]


def read(columns, **options):
    return prices.read(
        pd.DataFrame({"Date": DAYS} | columns).to_csv(index=False).encode(), **options
    )


def only(columns, **options):
    (series,) = read(columns, **options).values()
    return series


@pytest.mark.parametrize(
    "name",
    [
        "investing_de.csv",
        "investing_en.csv",
        "macrotrends.csv",
        "nasdaq.csv",
        "nse_india.csv",
        "stooq_ascii.txt",
        "stooq_pl.csv",
        "yfinance_three_headers.csv",
        "yfinance_two_tickers.csv",
        "crsp_long.csv",
        "bloomberg.xlsx",
    ],
)
def test_every_layout_gives_the_same_volumes_and_opens(name):
    clean = pd.read_csv(FILES / "stooq_en.csv")
    series = next(iter(prices.read(FILES / name).values()))
    clean = clean.set_index("Date").loc[series.dates.astype(str)]
    rounded = 0.005 if "investing" in name else 1e-9
    assert series.volumes == pytest.approx(clean["Volume"], rel=rounded)
    if not name.startswith(("crsp", "bloomberg")):
        assert series.open_to_close().returns == pytest.approx(
            np.log(clean["Close"] / clean["Open"])
        )


def test_an_open_goes_with_the_close_that_is_adjusted_as_it_is():
    half = {"Adj Close": np.divide(CLOSE, 2)}
    assert only({"Open": OPEN, "Close": CLOSE} | half).intraday == pytest.approx(INTRADAY)
    assert only({"Adj Open": np.divide(OPEN, 2)} | half).intraday == pytest.approx(INTRADAY)
    with pytest.raises(ValueError, match="no opening prices"):
        only({"Open": OPEN} | half).open_to_close()
    with pytest.raises(ValueError, match="is only one adjusted"):
        only({"Open": OPEN, "Close": np.divide(CLOSE, 2)}).open_to_close()


def test_each_series_of_a_wide_table_gets_its_own():
    columns = {"S1.Close": CLOSE, "S2.Close": OPEN, "S3.Close": [3, 5, 4, 7]}
    found = read(columns | {"S2.Volume": VOLUME[::-1], "S1.Volume": VOLUME, "S1.Open": OPEN})
    first, second, third = found.values()
    assert (first.volumes.tolist(), second.volumes.tolist()) == ([700, 900, 300], [900, 700, 500])
    assert first.intraday == pytest.approx(INTRADAY)
    assert (second.intraday, third.volumes) == (None, None)


@pytest.mark.parametrize("name", ["Dividends", "Open Interest", "Implied Vol", "Volume change %"])
def test_other_columns_are_taken_for_neither(name):
    series = only({"Close": CLOSE, name: VOLUME})
    assert (series.volumes, series.intraday) == (None, None)


def test_shortened_missing_and_broken_volumes_never_cost_the_prices():
    series = only(
        {"Close": CLOSE, "Open": [99, 0, "oops", 98], "Vol.": ["1", "1.5K", "x", "2.25 B"]}
    )
    assert series.volumes == pytest.approx([1500, np.nan, 2.25e9], nan_ok=True)
    assert series.notes == ("No volume on 1 row.",)
    later = series.open_to_close()
    assert [*later.returns, *later.volumes] == pytest.approx([INTRADAY[-1], 2.25e9])
    assert series.without(["2023-01-18"]).volumes.tolist() == [1500, 2.25e9]


def test_a_volume_is_never_read_as_a_price_unless_that_is_said():
    columns = {"Close": CLOSE, "Volume": VOLUME, "Lots": OPEN}
    series = only(columns, column="volume")
    assert series.returns == pytest.approx(np.diff(np.log(CLOSE)))
    assert series.volumes.tolist() == VOLUME[1:]
    assert "read beside the prices" in series.notes[0]
    assert only(columns, column="Volume", kind="prices").returns == pytest.approx(
        np.diff(np.log(VOLUME))
    )
    assert only(columns, volume="Lots").volumes.tolist() == OPEN[1:]
    for options in {}, {"column": "Volume"}:
        with pytest.raises(InputError, match="'Volume' holds volumes, and no column holds their"):
            only({"Volume": VOLUME}, **options)


def test_opens_that_only_repeat_the_last_close_are_pointed_out():
    assert "40% of opens" in prices.builtin("sp500").open_to_close().warnings[0]
    assert prices.builtin("ibm").open_to_close().warnings == ()


@pytest.mark.parametrize("option", ["volume", "column"])
def test_naming_the_volumes_of_one_table_keeps_the_table_beside_it(option):
    first = {"AAA": CLOSE, "Volume": VOLUME}
    found = read(first | {"Day": DAYS, "BBB": OPEN}, **{option: "Volume"})
    assert list(found) == ["AAA", "BBB"]
    assert (found["AAA"].volumes.tolist(), found["BBB"].volumes) == (VOLUME[1:], None)
