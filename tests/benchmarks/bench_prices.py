"""Reading a price file, against pandas told the layout in advance."""

import io
from functools import partial

import numpy as np
import pandas as pd

from marketscope import prices
from tests.benchmarks.harness import compare

PLAIN = {}
GERMAN = {"sep": ";", "decimal": ","}


def frame(rows, spacing):
    closes = 100 * np.exp(np.cumsum(np.random.default_rng(0).normal(0, 1 / np.sqrt(rows), rows)))
    dates = pd.date_range("1800-01-01", periods=rows, freq=spacing, unit="s")
    return pd.DataFrame({"Date": dates, "Close": closes.round(3)})


def with_pandas(load, content, spelling):
    table = load(io.BytesIO(content))
    closes = table["Close"].set_axis(pd.to_datetime(table["Date"], format=spelling))
    return np.diff(np.log(closes.dropna().sort_index().to_numpy()))


def row(size, content, load, spelling):
    ours, theirs = partial(prices.read, content), partial(with_pandas, load, content, spelling)
    assert np.allclose(ours()["Close"].returns, theirs())
    return compare("Read prices", size, ours, "pandas, layout given", theirs, repeats=2)


def measure():
    for rows, spacing, spelling, dialect in [
        (500, "D", "%Y-%m-%d", PLAIN),
        (10_000, "D", "%Y-%m-%d", PLAIN),
        (100_000, "D", "%Y-%m-%d", PLAIN),
        (10_000, "D", "%d.%m.%Y", GERMAN),
        (200_000, "min", "%m/%d/%Y %H:%M", PLAIN),
        (1_700_000, "min", "%Y-%m-%d %H:%M:%S", PLAIN),
    ]:
        content = frame(rows, spacing).to_csv(index=False, date_format=spelling, **dialect).encode()
        yield row(f"{rows:,} rows, {spelling}", content, partial(pd.read_csv, **dialect), spelling)
    frame(10_000, "min").assign(Date=pd.date_range("1980", periods=10_000)).to_excel(
        book := io.BytesIO(), index=False
    )
    yield row("10,000 rows, xlsx", book.getvalue(), partial(pd.read_excel, engine="calamine"), None)
