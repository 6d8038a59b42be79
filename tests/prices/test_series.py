import subprocess
import sys
from datetime import date
from importlib import import_module

import numpy as np
import pytest
from bokeh_sampledata import stocks

from marketscope import prices
from tests.prices.examples import RETURNS, lines, only, text


@pytest.mark.parametrize("name", prices.BUILTIN)
def test_builtin_series_are_those_of_their_packages(name):
    if name in prices.INDICES:
        table = import_module(f"arch.data.{name}").load()
    else:
        table = stocks.data.query(f"ticker == '{name.upper()}'").set_index("date")
        table = table.rename(columns=lambda heading: heading.replace("_", " ").title())
    closes, later = table["Adj Close"], table[1:]
    series = prices.builtin(name)
    assert series.returns == pytest.approx(np.diff(np.log(closes)))
    assert (series.dates == closes.index[1:]).all()
    assert np.nan_to_num(series.volumes).tolist() == later["Volume"].tolist()
    assert series.intraday == pytest.approx(np.log(later["Close"] / later["Open"]))
    assert series.notes == ("No volume on 2 rows.",) * (name == "nasdaq")


def test_builtin_series_load_without_importing_arch():
    code = "import sys, marketscope.prices as p; p.builtin('sp500'); exit('arch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_range_takes_in_both_ends():
    series = only(text(lines()))
    assert series.between("2023-01-04", date(2023, 1, 5)).returns == pytest.approx(RETURNS[1:3])
    assert series.between("2023-02", "2023-02").extent == "20 returns from 2023-02-01 to 2023-02-28"
    assert len(series.between(end="2023")) == len(series)


@pytest.mark.parametrize(
    ("start", "message"),
    [("2024", "no returns from 2024"), ("1/2/23", "write a date as"), ("20230105", "write")],
)
def test_bad_ranges(start, message):
    with pytest.raises(ValueError, match=message):
        only(text(lines())).between(start)


def test_without_dates_rows_are_left_out_by_number():
    series = only(b"202\n101\n102")
    assert series.without([series.suspects[0].day]).returns == pytest.approx([np.log(102 / 101)])
    with pytest.raises(ValueError, match="has no dates"):
        series.between("2023")
