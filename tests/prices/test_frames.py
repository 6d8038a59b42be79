"""Data frames, Parquet and open files give what the same prices give as a CSV."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from marketscope import InputError, prices

FILES = Path(__file__).with_name("files")
DAYS = pd.bdate_range("2023-01-02", periods=40)
CLOSES = pd.Series((100 + np.random.default_rng(1).normal(size=40).cumsum()).round(3), DAYS)
RETURNS = np.diff(np.log(CLOSES))
BARS = pd.DataFrame({"Open": CLOSES - 0.5, "Close": CLOSES, "Volume": np.arange(40) + 1000})


def parquet(frame):
    return frame.to_parquet()


@pytest.mark.parametrize(
    "packed", [lambda given: given, lambda given: parquet(pd.DataFrame(given))]
)
@pytest.mark.parametrize(
    "given",
    [
        CLOSES.rename("IBM"),
        BARS,
        BARS[::-1],
        BARS.reset_index(names="when"),
        BARS.tz_localize("Asia/Tokyo"),
        BARS.to_period("D"),
        BARS.set_axis(DAYS.date),
        BARS.set_axis(DAYS.strftime("%d.%m.%Y")),
        BARS.astype("Float64"),
        BARS.astype(str),
        BARS.reindex(pd.date_range(DAYS[0], DAYS[-1])),
        BARS.assign(note='a "b", c\nd', flag=True),
        pd.concat({"IBM": BARS}, axis=1, names=["Ticker", "Price"]).swaplevel(axis=1),
    ],
)
def test_one_series_in_any_shape(given, packed):
    (series,) = prices.read(packed(given)).values()
    np.testing.assert_allclose(series.returns, RETURNS, rtol=0, atol=1e-15)
    assert series.dates.tolist() == DAYS[1:].date.tolist()
    assert series.volumes is None if given.ndim == 1 else series.volumes[0] == 1001


def test_several_series_side_by_side_or_stacked():
    wide = pd.DataFrame({"AAA": CLOSES, "BBB": 2 * CLOSES[5:]})
    stacked = wide.rename_axis(index="date", columns="ticker").stack().dropna().rename("close")
    for given in wide, stacked, stacked.swaplevel().sort_index(), stacked.reset_index():
        found = prices.read(given)
        assert {name: len(each) for name, each in found.items()} == {"AAA": 39, "BBB": 34}


@pytest.mark.parametrize("name", [None, 0, "7203"])
def test_neither_a_name_nor_a_row_number_passes_for_a_price(name):
    given = pd.Series(CLOSES.to_numpy(), np.arange(40) * 3 + 50, name=name)
    for each in given, given.to_frame():
        (series,) = prices.read(each).values()
        assert (series.dates, series.returns.tolist()) == (None, pytest.approx(RETURNS))


def test_numbers_are_never_ambiguous_and_options_still_apply():
    assert prices.read(pd.Series([1.234, 2.468]))["Series"].returns == pytest.approx([np.log(2)])
    found = prices.read(CLOSES.pct_change(), kind="simple", leave_out="2023-01-03")["Series"]
    assert found.returns == pytest.approx(RETURNS[1:])


def test_a_series_comes_back_from_its_own_frame():
    index = prices.builtin("sp500")
    (again,) = prices.read(index.to_frame(), column="returns", kind="log").values()
    assert (again.returns == index.returns).all()
    assert (again.dates == index.dates).all()


def test_a_file_may_be_open_as_text():
    for name, encoding in ("yahoo_classic.csv", None), ("excel_semicolon_cp1252.csv", "cp1252"):
        with (FILES / name).open(encoding=encoding) as file:
            assert repr(prices.read(file)) == repr(prices.read(FILES / name))
    with pytest.raises(InputError, match="not utf-8 text; open it with 'rb'"):
        prices.read(io.TextIOWrapper(io.BytesIO("€".encode("cp1252")), "utf-8"))


def repeating(value, rows):
    file, same = io.BytesIO(), pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), [value])
    pq.write_table(pa.table({"Close": same}), file, store_schema=False)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (pd.DataFrame, "empty"),
        (lambda: BARS[:0], "no data rows"),
        (lambda: -CLOSES, "negative"),
        (lambda: [1, 2, 3], "not from a list"),
        (lambda: parquet(BARS)[:-30], "Parquet file is damaged"),
        (lambda: parquet(pd.DataFrame({"Close": [[1.0], [2.0]]})), "lists or records"),
        (lambda: repeating(1.5, 7_000_000), "unpacks to more than"),
        (lambda: repeating("x" * 10**5, 10**6), "unpacks to more than"),
    ],
)
def test_what_cannot_be_read_says_why(make, cause):
    with pytest.raises(InputError, match=cause):
        prices.read(make())
