import numpy as np
import pandas as pd
import pytest

from marketscope.experiments.sweeps import Sweep
from marketscope_app.cli import main
from marketscope_app.export import card_file
from marketscope_app.plots.columns import KEY
from marketscope_app.plots.sweep import sweep_figures

SMALL = {"traders": 100, "rounds": 50}


@pytest.fixture
def sweep(capsys, tmp_path):
    def call(options):
        with pytest.raises(SystemExit) as stop:
            main(["sweep", *options.split(), "--quiet", "--workers", "0", "--out", str(tmp_path)])
        return stop.value.code, *capsys.readouterr()

    return call


def test_writes_a_table_and_a_plot(sweep, tmp_path):
    options = "simulation --vary T=0.2:0.3:3 --set traders=100 --set rounds=50 --replicates 2"
    assert sweep(options)[0] == 0
    assert pd.read_csv(tmp_path / "results.csv")["T"].tolist() == [0.2, 0.2, 0.25, 0.25, 0.3, 0.3]
    assert (tmp_path / "share.png").read_bytes().startswith(b"\x89PNG")
    assert sweep(f"{options} --plot score --format svg --format pdf")[0] == 0
    assert (tmp_path / "score.pdf").read_bytes().startswith(b"%PDF")
    assert "score_2" in (tmp_path / "score.svg").read_text()


def test_failed_runs_give_status_1(sweep):
    status, _, said = sweep("horizon --vary B=0.05,0.5 --set days=1000 --plot sd --format svg")
    assert status == 1
    assert "1 of 2 runs failed. The first cause: the run exploded" in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("herding --vary omgea=1,2", "did you mean 'omega'"),
        ("herding --vary omega", "takes NAME=VALUE"),
        ("herding --set b=1 --set b=2", "twice"),
        ("herding --scenario missing.toml", "can't read"),
    ],
)
def test_bad_input_gets_one_line(sweep, tmp_path, options, message):
    status, _, said = sweep(options)
    assert (status, said.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert message in said


def test_lists_the_studies(sweep):
    status, said, _ = sweep("--list")
    assert status == 0
    assert "classify: " in said
    assert "beta, T, r" in said


def test_curves_show_the_means_and_intervals():
    vary = {"T": [0.3, 0.2], "r": [0.1, 0.5]}
    results = Sweep("simulation", vary, SMALL, replicates=3).run(workers=0)
    figure = sweep_figures(results, "score")[1]
    summary = results.summary("score_2").query("r == 0.5").sort_values("T")
    assert figure["r = 0.5"]["y"].tolist() == summary.value.tolist()
    bars = figure["r = 0.5, 95% interval"]["y"]
    assert bars[~np.isnan(bars)].tolist() == summary[["low", "high"]].to_numpy().ravel().tolist()


def test_runs_that_split_between_states_are_drawn_one_by_one():
    fixed = {"theta": "0.3,0.7", "r": 0.02, "traders": 1000, "rounds": 40_000}
    results = Sweep("simulation", {"T": [0.2, 0.4]}, fixed, replicates=6).run(workers=0)
    summary, figure = results.summary("share_1"), sweep_figures(results, "share_1")[0]
    assert summary["split"].tolist() == [True, False]
    assert 0 <= summary["low"].min() <= summary["high"].max() <= 1
    assert figure["share_1, single runs"]["y"].tolist() == results.table.share_1[:6].tolist()
    assert np.isnan(figure["share_1"]["y"]).tolist() == [True, False]
    assert np.nanmax(figure["share_1, 95% interval"]["y"]) < 0.55


def test_stays_that_outlast_a_run_count_with_their_time_and_each_point_says_so():
    fixed = {"traders": 40, "rounds": 4000}
    results = Sweep("simulation", {"T": [0.1, 0.21]}, fixed, replicates=8).run(workers=0)
    (_, never), (_, rare) = results.summary("loyalty_time_1_2").iterrows()
    runs = results.table[8:]
    assert 0 < rare.censored == np.isinf(runs.loyalty_time_1_2).sum() < 8
    assert rare.value == runs.loyalty_time_total_1_2.sum() / runs.loyalty_time_ends_1_2.sum()
    assert (never.value, never.censored) == (np.inf, 8)
    figure = sweep_figures(results, "loyalty_time_1_2")[0]
    assert figure["loyalty_time_1_2, at least"]["y"].tolist() == [never.low]
    assert figure["Counts"]["text"] == ["8 ∞", f"{rare.censored} ∞"]
    assert b"At least" in card_file(figure, "svg")


def test_a_point_with_fewer_runs_shows_its_own_count():
    fixed = {"days": 1000, "tail": 0.05}
    results = Sweep("herding", {"omega": [1]}, fixed, replicates=6).run(workers=0)
    known = results.table.acf_1.count(), results.table.gamma_1.count()
    assert known[0] == 6 > known[1]
    assert sweep_figures(results, "acf_1")[0]["Counts"]["text"] == []
    assert sweep_figures(results, "gamma_1")[0]["Counts"]["text"] == [f"{known[1]} of 6"]


@pytest.mark.parametrize("study", ["stationary-density", "long-memory-state", "homogeneous-state"])
def test_unstable_states_are_marked_in_the_table_and_the_plot(study):
    results = Sweep(study, {"T": [0.2, 0.4]}, {"theta": "0.3,0.7", "r": 0.02}).run(workers=0)
    figure = sweep_figures(results, "ratio_1")[0]
    assert results.table.stable.tolist() == [False, True]
    assert figure["ratio_1, unstable"]["x"].tolist() == [0.2]


def test_many_curves_or_words_become_a_map():
    results = Sweep("classify", {"theta_2": [0.35, 0.5], "T": "0.21:0.3:10"}).run(workers=0)
    (plot,) = sweep_figures(results)
    legend = [name for name, series in plot.data.items() if series is KEY]
    words = np.array(legend)[plot["regime"]["value"].astype(int)]
    assert words[[0, -1]].tolist() == [["strong", "weak"], ["unfragmented"] * 2]
    assert b'"unfragmented"' in card_file(plot, "csv")
    ratios = sweep_figures(results, "ratio_1")[0]["ratio_1"]["value"]
    assert ratios[:, 1].tolist() == results.table.query("theta_2 == 0.5").ratio_1.tolist()


@pytest.mark.parametrize(
    ("study", "vary", "name"),
    [
        ("classify", {}, "regime"),
        ("homogeneous-state", {"theta": "0.3,0.7;0.2,0.5,0.8"}, "ratio"),
        ("classify", {"T": [0.4], "delta": "0.5:1:9"}, "depth_1_3"),
    ],
)
def test_odd_sweeps_can_be_drawn(study, vary, name):
    (figure,) = sweep_figures(Sweep(study, vary).run(workers=0), name)
    assert f"{study}: {name}".encode() in card_file(figure, "svg")
