import io
import json
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest
from bokeh_sampledata import stocks

from marketscope import prices
from marketscope import volatility as vo
from marketscope_app.cli import main
from tests.experiments.panel import panel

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
    assert list(document["set_aside"]) == ["RF"]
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


def test_many_stocks_make_one_tidy_table(analyse, tmp_path):
    (tmp_path / "panel.csv").write_bytes(panel())
    files = tmp_path / "panel.csv", FILES / "refuse_negative.csv"
    status, out, _ = analyse(*files, "--builtin", "ibm", "--csv", "--pool", "--model", "leverage")
    table = pd.read_csv(io.StringIO(out), index_col="series")
    names = [f"{name} in panel.csv" for name in ("AAA", "'=B1", "NEW", "THIN")]
    assert (status, [*table.index]) == (
        0,
        ["IBM", *names, files[1].name, "FLAT", "All series, pooled"],
    )
    assert table.columns[-1] == "note"
    assert table.select_dtypes("number").columns.size == len(table.columns) - 7
    assert table["B_fall"].notna().tolist() == [True] * 3 + [False] * 5
    assert table.loc["IBM", "dof"] == pytest.approx(
        vo.LeverageModel.fit(prices.builtin("ibm").returns).model.dof
    )
    assert table["returns"].iloc[-1] == 3269 + 2 * 699
    for name, words in (names[2], "at least 30"), (names[3], "stale"), (files[1].name, "Row 79"):
        assert words in table["note"][name]


def test_the_column_volume_gives_the_volumes_tail(analyse, tmp_path):
    pd.DataFrame(stocks.MSFT).to_csv(path := tmp_path / "msft.csv", index=False)
    (report,) = json.loads(analyse(path, "--column", "Volume", "--json", "--no-fit")[1])[
        "series"
    ].values()
    assert report["raw_volume_hill"]["value"] == pytest.approx(3.96, abs=0.005)
    assert report["volume_hill"]["value"] == pytest.approx(3.55, abs=0.005)
    assert report["hill"]["value"] == pytest.approx(3.29, abs=0.005)
    assert report["fit"] is None


def test_further_results_or_the_reason_why_there_are_none(analyse):
    further = "--backtest", "--compare", "--open-to-close", "--start", "2010"
    reports = json.loads(analyse("--builtin", "ibm", "--builtin", "fb", "--json", *further)[1])[
        "series"
    ]
    returns = prices.builtin("ibm").open_to_close().between("2010").returns
    assert (
        reports["IBM"]["backtest"]["breaches"]
        == vo.backtest(returns, vo.HorizonModel).breaches.sum()
    )
    assert len(reports["IBM"]["comparison"]) == 8
    assert reports["Facebook"]["skipped"].keys() == {"comparison", "backtest"}
    out = analyse("--builtin", "ibm", "--builtin", "fb", *further)[1]
    for words in "Guyon–Lekeufack", "C term", "Breaches", "No backtest", "Volume's tail":
        assert words in out
