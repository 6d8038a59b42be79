"""What the replicates of each point say together."""

from typing import TYPE_CHECKING, Any

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.stats.intervals import mean_duration

if TYPE_CHECKING:
    import pandas as pd

SHARES = ("share", "loyalty", "choice", "undecided", "concentration")  # results from 0 to 1
_CHANCE = 1e-3  # of so wide a gap among values that are spread evenly
_OTHER_STATE = 0.25  # a gap between shares


def of_words(values: "pd.Series", points: "pd.Series") -> dict[str, Any]:
    counts = values.groupby(points).value_counts().rename("count").reset_index()
    commonest = counts.drop_duplicates("point").set_index("point")[values.name]
    kinds = values.groupby(points).agg(["count", "nunique"])
    blank = {"low": np.nan, "high": np.nan}
    return {
        "value": commonest,
        **blank,
        "runs": kinds["count"],
        "censored": 0,
        "split": kinds["nunique"] > 1,
    }


def of_numbers(values: Floats, share: bool) -> dict[str, Array]:
    """`values` is (points, replicates), with NaN for a run that has none."""
    from scipy.special import stdtrit

    finite, censored = np.isfinite(values), np.isinf(values).sum(axis=1)
    count, known = finite.sum(axis=1), np.where(finite, values, np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(values, axis=1) / (count + censored)
        variance = np.nansum((known - mean[:, None]) ** 2, axis=1) / (count - 1)
        margin = np.sqrt(variance / count) * stdtrit(np.maximum(count - 1, 1), 0.975)
    margin[(count < 2) | (censored > 0)] = np.nan
    low, high = np.clip([mean - margin, mean + margin], *((0, 1) if share else (-np.inf, np.inf)))
    summary = {"value": mean, "low": low, "high": high, "runs": count + censored}
    return summary | {"censored": censored, "split": _split(known, count, share)}


def of_durations(totals: Floats, ends: Floats) -> dict[str, Array]:
    """Total time over total ends, so that a run in which nothing ended counts with its time."""
    seen, estimates = totals > 0, np.full((3, len(totals)), np.nan)
    for point in np.flatnonzero(seen.any(axis=1)):
        estimates[:, point] = mean_duration(totals[point, seen[point]], ends[point, seen[point]])
    summary = dict(zip(("value", "low", "high"), estimates, strict=True))
    censored, split = (seen & (ends == 0)).sum(axis=1), np.zeros(len(totals), bool)
    return summary | {"runs": seen.sum(axis=1), "censored": censored, "split": split}


def _split(values: Floats, count: Array, share: bool) -> Array:
    """Whether one gap takes up so much of the values' range that they are two groups."""
    gaps = np.nan_to_num(np.diff(np.sort(values), append=np.nan))
    widest, below = gaps.max(axis=1), gaps.argmax(axis=1) + 1
    rest = 1 - widest / np.maximum(gaps.sum(axis=1), 1e-300)
    unlikely = (count - 1) * rest ** np.maximum(count - 2, 0) < _CHANCE
    groups = (rest < 0.4) & unlikely & (np.minimum(below, count - below) > 1)
    return groups | (share & (widest > _OTHER_STATE))
