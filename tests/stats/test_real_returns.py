"""The estimators against independently computed values for the S&P 500."""

from importlib.metadata import distribution

import numpy as np
import pandas as pd
import pytest

from marketscope import stats


def closes_1971_to_2010():
    path = distribution("great-tables").locate_file("great_tables/data/04-sp500.csv")
    table = pd.read_csv(path, parse_dates=["date"], index_col="date").sort_index()
    return table.loc["1971":"2010", "close"]


def closes_1999_to_2018():
    from arch.data import sp500

    return sp500.load()["Adj Close"]


@pytest.mark.parametrize(
    ("closes", "acf", "gammas"),
    [
        (closes_1971_to_2010, (0.223, 0.223, 0.103), (0.40, 0.70)),
        (closes_1999_to_2018, (0.244, 0.290, 0.120), (0.44, 0.68)),
    ],
)
def test_memory_of_the_index(closes, acf, gammas):
    returns = np.diff(np.log(closes()))
    assert stats.acf(abs(returns), 100)[[1, 10, 100]] == pytest.approx(acf, abs=0.0005)
    measured = [stats.memory_exponent(returns, power, (10, 100)).value for power in (1, 2)]
    assert measured == pytest.approx(gammas, abs=0.005)


def test_tail_of_the_index():
    returns = stats.normalise(np.diff(np.log(closes_1999_to_2018())))
    assert stats.hill(returns, 0.01).exponent == pytest.approx(3.77, abs=0.005)
