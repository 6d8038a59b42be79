"""What a worker does, on this machine or another."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from marketscope import __version__
from marketscope.experiments.sweeps.names import edited
from marketscope.experiments.sweeps.studies import Study
from marketscope.frames import numbered

SECONDS_PER_BATCH = 0.25
_RESERVED = {"point", "replicate", "error", "study", "version"}


class Outcome(NamedTuple):
    run: int
    parameters: dict[str, Any]
    results: dict[str, Any]
    error: str = ""
    retry: bool = False  # whether the cause may lie with the machine rather than the parameters


def run_batch(
    study: Study, start: list[dict[str, Any]], runs: dict[int, dict[str, Any]], version: str
) -> list[Outcome]:
    """Do the first of `runs`, and more until it is time to hand them in to be saved."""
    if version != __version__:
        raise ValueError(f"a worker has marketscope {__version__}, but this sweep needs {version}")
    groups = [kind(**values) for kind, values in zip(study.groups, start, strict=True)]
    deadline, outcomes = time.monotonic() + SECONDS_PER_BATCH, []
    for run, changes in runs.items():
        parameters: dict[str, Any] = {}
        try:
            arguments = edited(groups, changes)
            for group in arguments:
                parameters |= _columns(group.values())
            results = _columns(study.measure(*arguments))
            if clash := results.keys() & (parameters.keys() | changes.keys() | _RESERVED):
                raise TypeError(f"the table has a column {min(clash)!r} already; rename the result")
            outcomes.append(Outcome(run, parameters, results))
        except ValueError as error:
            outcomes.append(Outcome(run, parameters, {}, str(error) or repr(error)))
        except Exception as error:
            outcomes.append(Outcome(run, parameters, {}, f"{type(error).__name__}: {error}", True))
        if time.monotonic() > deadline:
            break
    return outcomes


def _columns(values: Mapping[str, Any]) -> dict[str, Any]:
    """Plain values by name. An array has one for each entry."""
    columns = {}
    for name, value in values.items():
        for place, entry in np.ndenumerate(np.array(np.nan if value is None else value)):
            plain = np.asarray(np.nan if entry is None else entry).item()
            if not isinstance(plain, bool | int | float | str):
                raise TypeError(f"{name} must hold numbers or words, not {type(plain).__name__}")
            columns[numbered(name, place)] = plain
    return columns
