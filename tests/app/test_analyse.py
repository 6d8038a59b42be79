import json
from importlib.util import find_spec
from pathlib import Path

import pytest

from marketscope_app.cli import main

FILES = Path(__file__).parents[1] / "prices" / "files"


@pytest.fixture
def analyse(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["analyse", *map(str, arguments)])
        return stopped.value.code, *capsys.readouterr()

    return run


def test_json_for_the_papers_forty_years(analyse):
    path = Path(find_spec("great_tables").origin).parent / "data" / "04-sp500.csv"
    status, out, _ = analyse(path, "--start", 1971, "--end", 2010, "--json")
    (report,) = json.loads(out)["series"].values()
    assert (status, report["first"], report["last"]) == (0, "1971-01-04", "2010-12-31")
    assert report["gamma1"]["value"] == pytest.approx(0.40, abs=0.01)
    assert report["gamma2"]["value"] == pytest.approx(0.70, abs=0.01)
    assert report["hill"]["low"] < report["hill"]["value"] < report["hill"]["high"]
    assert report["fit"]["converged"]


def test_text_says_what_was_read_and_what_had_to_give(analyse):
    status, out, _ = analyse(FILES / "warn_unadjusted_split.csv", "--compare")
    assert status == 0
    for words in "299 returns", "Tail exponent", "γ₂", "FIGARCH", "2-for-1 split", "top 3.3%":
        assert words in out
    _, out, _ = analyse(FILES / "warn_unadjusted_split.csv", "--leave-out", "2023-07-31")
    assert "298 returns" in out


def test_several_series_and_their_pool(analyse):
    document = json.loads(analyse(FILES / "french_factors.csv", "--pool", "--json")[1])
    assert list(document["series"]) == ["Mkt-RF", "SMB", "HML"]
    assert document["pooled"]["returns"] == 3 * 299


def test_a_short_series_has_exponents_but_no_fit(analyse):
    (report,) = json.loads(analyse(FILES / "warn_weekly.csv", "--json")[1])["series"].values()
    assert report["fit"] is None
    assert "at least 100 returns" in report["fit_problem"]
    assert report["settings"]["last_lag"] == 29


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["refuse_day_month.csv"], "Set --date-order to one of: dmy, mdy"),
        (["refuse_negative.csv"], "row 79"),
        (["absent.csv"], "can't open"),
        (["wsj.csv", "--tail", "2"], "tail must be"),
        (["wsj.csv", "--start", "2020"], "no returns from 2020"),
        (["wsj.csv", "--kind", "simpel"], "did you mean 'simple'"),
    ],
)
def test_bad_input_is_one_line(analyse, arguments, message):
    status, out, error = analyse(FILES / arguments[0], *arguments[1:])
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert message in error
