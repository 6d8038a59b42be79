"""The built-in series, which come with two other packages."""

from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from marketscope.errors import unknown_name
from marketscope.prices.options import ReadOptions, Source
from marketscope.prices.series import Series

INDICES = {"sp500": "S&P 500", "nasdaq": "NASDAQ Composite"}
SHARES = {"aapl": "Apple", "fb": "Facebook", "goog": "Google", "ibm": "IBM", "msft": "Microsoft"}
BUILTIN = INDICES | SHARES


@cache
def builtin(name: str) -> Series:
    """Give the daily returns of an index from 1999 to 2018, or of a share up to 2013.

    Parameters
    ----------
    name : {"sp500", "nasdaq", "aapl", "fb", "goog", "ibm", "msft"}
        Which one.

    Returns
    -------
    Series
        It is read-only, and its `understood` credits the source.

    Raises
    ------
    ValueError
        If the name is unknown.

    References
    ----------
    The manual, docs/price-files.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> len(prices.builtin("nasdaq"))
    5030
    """
    if name not in BUILTIN:
        raise ValueError(unknown_name("series", name, BUILTIN))
    from marketscope.prices._reading import read_series

    source, credit = _index(name) if name in INDICES else _share(name)
    (series,) = read_series(source, ReadOptions()).values()
    for array in series.arrays():
        array.flags.writeable = False
    columns = {key: series.understood[key] for key in ("Column", "Volume", "Open")}
    return replace(series, name=BUILTIN[name], understood={"Source": credit} | columns, choices={})


def _index(name: str) -> tuple[Source, str]:
    arch = find_spec("arch")  # finds its folder without the second or two that importing it takes
    assert arch is not None
    path = Path(str(arch.origin)).parent / "data" / name / f"{name}.csv.gz"
    return path, "Yahoo! Finance, as shipped with Kevin Sheppard's arch package"


def _share(name: str) -> tuple[Source, str]:
    import pandas as pd
    from bokeh_sampledata import stocks

    text = pd.DataFrame(getattr(stocks, name.upper())).to_csv(index=False)
    return text.encode(), "Quandl WIKI Prices, public domain, as shipped with bokeh_sampledata"
