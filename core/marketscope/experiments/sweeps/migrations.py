"""Sweep folders of earlier formats, brought up to the present one when they are opened."""

import json
import sqlite3
from typing import Any

from marketscope.experiments.sweeps.work import Outcome

FORMAT_VERSION = 2

_NO_FEES = {"profit_fee": 0.0, "trade_fee": 0.0}
_WITH_REVENUE = ("simulation", "homogeneous-state", "stationary-density", "long-memory-state")


def upgrade(database: sqlite3.Connection, found: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Change the runs, and their description `found`, within the caller's transaction."""
    # A folder that doesn't name its study's code takes that of the first to open it.
    if "code" in wanted:
        found.setdefault("code", wanted["code"])
    # Results from `load` save files under the folder's own description, and leave its format.
    if found["format"] == 1 and wanted["format"] > 1:
        found["format"] = 2
        if _NO_FEES.keys() <= wanted["fixed parameters"].keys() - found["fixed parameters"].keys():
            _add_fees(database, found)


def _add_fees(database: sqlite3.Connection, found: dict[str, Any]) -> None:
    """In format 1 markets charged nothing, and so had no revenue."""

    def with_fees(text: str) -> str:
        outcome = Outcome(*json.loads(text))
        outcome.parameters.update(_NO_FEES if outcome.parameters else {})
        if found["study"] in _WITH_REVENUE:
            ratios = [name for name in outcome.results if name.startswith("ratio_")]
            outcome.results.update({name.replace("ratio", "revenue"): 0.0 for name in ratios})
        return json.dumps(outcome)

    found["fixed parameters"] |= _NO_FEES
    database.create_function("with_fees", 1, with_fees)
    database.execute("UPDATE runs SET outcome = with_fees(outcome)")
