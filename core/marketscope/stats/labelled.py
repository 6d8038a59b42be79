"""Series that come from pandas: in the order of their dates, and column by column."""

import inspect
from collections.abc import Callable
from functools import wraps
from numbers import Real
from typing import Any, TypeVar, cast

import numpy as np

from marketscope.frames import DataFrame

Estimator = TypeVar("Estimator", bound=Callable[..., Any])

_DATES = ("datetime64", "datetime", "date", "period")


class ByColumn(dict[Any, Any]):
    """What an estimator gives for a data frame: a dictionary of its result for each column.

    Results that are numbers come as a pandas series instead, and arrays as a data frame.

    References
    ----------
    The manual, docs/estimators.md.

    Examples
    --------
    >>> from marketscope import prices, stats
    >>> returns = prices.builtin("sp500").to_frame()[["returns", "intraday"]]
    >>> stats.hill(returns).to_frame()["exponent"].round(1).to_dict()
    {'returns': 3.8, 'intraday': 3.6}
    """

    def to_frame(self) -> DataFrame:
        """The results' own tables, one below the other."""
        import pandas as pd

        frames = {name: result.to_frame() for name, result in self.items()}
        whole = pd.concat(frames, names=["series"])
        return whole.droplevel(-1) if len(whole) == len(frames) else whole


def is_pandas(values: Any) -> bool:
    return hasattr(values, "iloc")


def observed(values: Any) -> Any:
    """A pandas series oldest first, less what is missing at its ends. All else stays as it is."""
    if not is_pandas(values) or values.ndim > 1:
        return values
    if values.dtype.kind in "mM":
        raise ValueError("the values must be a series of numbers, not of dates")
    values = _by_date(values)
    known = np.flatnonzero(values.notna())
    if len(gaps := np.flatnonzero(np.diff(known) > 1)):
        raise ValueError(
            f"the series has no value at {values.index[known[gaps[0]] + 1]}; fill such gaps, or "
            "close them with dropna()"
        )
    return values.iloc[known]


def like(given: Any, values: Any) -> Any:
    """A value for each of `given`, under its labels if it has any."""
    return type(given)(values, given.index, name=given.name) if is_pandas(given) else values


def columns_of(frame: Any) -> dict[Any, Any]:
    """Its series by name. A column of dates serves as their index."""
    if frame.columns.has_duplicates:
        raise ValueError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
    dates = [name for name, kind in frame.dtypes.items() if kind.kind == "M"]
    if not (columns := dict((frame.set_index(dates[0]) if dates else frame).items())):
        raise ValueError("the data frame has no columns of values")
    return columns


def by_column(estimator: Estimator) -> Estimator:
    """Lets an estimator take a data frame, as one series for each column.

    Numbers come back as a pandas series, arrays as a data frame, and all else as `ByColumn`.
    """
    signature = inspect.signature(estimator)
    name = next(n for n in signature.parameters if n in ("values", "returns", "volumes", "acf"))

    @wraps(estimator)
    def over_columns(*arguments: Any, **keywords: Any) -> Any:
        if not any(hasattr(each, "columns") for each in (*arguments, *keywords.values())):
            return estimator(*arguments, **keywords)
        call, results = signature.bind(*arguments, **keywords), ByColumn()
        if not hasattr(frame := call.arguments[name], "columns"):
            return estimator(*arguments, **keywords)
        for column, call.arguments[name] in columns_of(frame).items():
            try:
                results[column] = estimator(*call.args, **call.kwargs)
            except ValueError as error:
                raise type(error)(f"in column {column!r}, {error}") from None
        return _joined(results)

    return cast(Estimator, over_columns)


def _joined(results: ByColumn) -> Any:
    import pandas as pd

    if all(isinstance(each, Real | None) for each in results.values()):
        return pd.Series(results, dtype=float)
    if all(isinstance(each, np.ndarray | pd.Series) for each in results.values()):
        return pd.DataFrame(results)
    return results


def _by_date(series: Any) -> Any:
    import pandas as pd

    if (dates := series.index).nlevels > 1:
        raise ValueError("the index has several levels; unstack() gives a column for each series")
    if dates.inferred_type == "string":
        dates = pd.to_datetime(dates, format="ISO8601", errors="coerce", utc=True)
    if dates.inferred_type not in _DATES or dates.hasnans or dates.is_monotonic_increasing:
        return series
    if dates.has_duplicates:
        raise ValueError(
            f"the dates are out of order, and {dates[dates.duplicated()][0]} comes twice; "
            "give each series a column of its own"
        )
    return series.iloc[dates.argsort()]
