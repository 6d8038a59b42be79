"""One made-up price path in the layouts that common sources export."""

import json
import re
from pathlib import Path

import pytest

from marketscope import InputError, prices

FILES = Path(__file__).parent / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text())
REFUSALS = {
    "refuse_day_month.csv": "day/month order is ambiguous: '08/03/2023' in row 2",
    "refuse_negative.csv": "row 79: .* zero or negative price, -12.34",
    "refuse_duplicate.csv": "rows 301 and 302: duplicate date 2024-02-23 with different prices",
    "refuse_constant.csv": "constant series",
    "refuse_header_only.csv": "no data rows",
    "refuse_empty.csv": "empty",
}
WARNINGS = {
    "warn_unadjusted_split.csv": "2023-07-31: -48.7%, possibly an unadjusted 2-for-1 split",
    "warn_weekly.csv": "weekly, not daily",
}


@pytest.mark.parametrize("name", [name for name in EXPECTED if "series" in EXPECTED[name]])
def test_layout_gives_the_expected_returns(name):
    expected = EXPECTED[name]
    found = prices.read(FILES / name, kind="simple" if "needs" in expected else None)
    wanted = {key: each for key, each in expected["series"].items() if "refuse" not in each}
    assert len(found) == len(wanted)
    for key, each in wanted.items():
        series = next(iter(found.values())) if key == "price" else found[key]
        r = series.returns
        ours = {"n": len(r), "first": r[0], "last": r[-1], "std": r.std()}
        assert ours == pytest.approx(each, abs=expected.get("abs_tol", 1e-12))
        if "warn" in expected:
            assert WARNINGS[name] in " ".join(series.notes)
        else:
            assert not series.warnings
            assert not series.suspects


@pytest.mark.parametrize("name", [name for name in EXPECTED if "refuse" in EXPECTED[name]])
def test_refusal_names_the_cause_and_the_row(name):
    with pytest.raises(InputError, match=REFUSALS[name]):
        prices.read(FILES / name)


def test_bare_returns_need_the_user_to_say_which_kind():
    with pytest.raises(prices.Ambiguous) as asked:
        prices.read(FILES / "bare_returns.txt")
    assert asked.value.option == "kind"
    assert list(asked.value.choices) == ["simple", "percent", "log", "log_percent"]


def test_a_constant_column_is_refused_without_spoiling_the_others():
    assert "'RF' is a constant series" in prices.read(FILES / "french_factors.csv")["SMB"].notes[-1]
    with pytest.raises(InputError, match="constant series"):
        prices.read(FILES / "french_factors.csv", column="RF")


def test_what_was_understood():
    (series,) = prices.read((FILES / "investing_de.csv").read_bytes()).values()
    assert series.understood == {
        "Column": "Zuletzt",
        "Values": "Prices",
        "Dates": "Datum (day, month, year)",
        "Order": "newest first, now reversed",
        "Decimal mark": "Comma (1.234,5)",
        "Volume": "Vol.",
        "Open": "Eröffn., against Zuletzt",
        "Not used": "Hoch, Tief, +/- %",
    }
    assert (str(series.dates[0]), series.rows[0]) == ("2023-01-03", 300)


MORE = json.loads((FILES / "more" / "expected.json").read_text())


@pytest.mark.parametrize("name", MORE)
def test_further_layouts_give_the_expected_returns(name):
    for series, wanted in zip(prices.read(FILES / "more" / name).values(), MORE[name], strict=True):
        r = series.returns
        assert {"n": len(r), "first": r[0], "last": r[-1], "std": r.std()} == pytest.approx(wanted)
        assert series.dates is not None


def test_the_reader_stays_within_its_size():
    """Less the sections of docstrings, which are its reference manual."""
    source = "".join(file.read_text("utf-8") for file in Path(prices.__file__).parent.rglob("*.py"))
    code = re.sub(r'\n\n +\w+\n +-{3,}\n.*?"""', "", source, flags=re.S)
    assert len(code.splitlines()) <= 2550
