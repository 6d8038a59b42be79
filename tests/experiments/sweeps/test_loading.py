"""Folders that are opened later. The first release wrote released/: never edit it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from marketscope import InputError
from marketscope.experiments import sweeps
from marketscope.experiments.sweeps import plan, runner, store, work
from marketscope_app import notebook
from tests.experiments.sweeps import rigged
from tests.experiments.sweeps.test_store import contents

VARY = {"theta": [(0.3, 0.7), (0.3, 0.5, 0.7)], "T": [0.3, 0.4]}


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(Path(__file__).with_name("released"), tmp_path / "released")


def same_sweep():
    return sweeps.Sweep("simulation", VARY, {"traders": 50, "rounds": 20}, replicates=2)


def upgrade_to(version, monkeypatch):
    for module in runner, store, plan, work:
        monkeypatch.setattr(module, "__version__", version)


def execute(folder, statement):
    with closing(sqlite3.connect(folder / "runs.sqlite")) as database, database:
        database.execute(statement)


def test_a_folder_of_the_first_release_opens_whole_and_stays_as_it_is(released):
    before, results = contents(released), sweeps.load(released)
    written = pd.read_csv(released / "results.csv").drop(columns="error")
    assert_frame_equal(results.to_frame().drop(columns="error"), written, check_dtype=False)
    assert (results.sweep.vary, results.sweep.replicates) == (VARY, 2)
    assert results.family("share") == ["share_1", "share_2", "share_3"]
    assert not {"theta_3", "beta", "seed", "averaged"} & {*results.quantities}
    means = written.groupby("point")["share_1"].mean().tolist()
    assert results.summary("share_1")["value"].tolist() == pytest.approx(means)
    assert len(notebook.plot(results)) == 3
    assert contents(released) == before


def test_saving_beside_an_old_table_leaves_the_sweep_able_to_go_on(released):
    sweeps.load(released).save("note.txt", b"ours")
    assert same_sweep().run(released, workers=0).table["profit_fee"].eq(0).all()


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_later_version_neither_refuses_nor_repeats_a_finished_sweep(
    released, monkeypatch, overwrite
):
    old = sweeps.load(released).table
    execute(released, "UPDATE runs SET retry = 1 WHERE run = 0")
    upgrade_to("9.0", monkeypatch)
    monkeypatch.setattr(runner, "run_batch", None)
    for _ in range(2):
        results = same_sweep().run(released, workers=0, overwrite=overwrite)
        results.save("note.txt", b"ours")
        assert_frame_equal(results.table[old.columns], old)
    assert_frame_equal(sweeps.load(released).table, results.table)


def test_one_table_never_mixes_two_versions(released, monkeypatch):
    execute(released, "DELETE FROM runs WHERE run = 3")
    upgrade_to("9.0", monkeypatch)
    with pytest.raises(InputError, match="differs in its version"):
        same_sweep().run(released, workers=0)
    table = same_sweep().run(released, workers=0, overwrite=True).table
    assert table["version"].tolist() == ["9.0"] * 8


def test_a_study_that_is_no_longer_there_still_has_its_results(tmp_path, monkeypatch):
    done = rigged.sweep(tmp_path).run(tmp_path / "out", workers=0)
    monkeypatch.delitem(sweeps.STUDIES, "rigged")
    results = sweeps.load(tmp_path / "out")
    assert (results.quantities, results.headline, repr(results)) == (["y"], "y", repr(done))
    assert_frame_equal(results.summary("y"), done.summary("y"))


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda at: (at / "runs.sqlite").unlink(), "not a sweep's folder"),
        (lambda at: (at / "runs.sqlite").write_text("no database" * 99), "is damaged"),
        (lambda at: (at / "results.parquet").write_text("edited"), "missing or was changed"),
        (lambda at: execute(at, "DELETE FROM runs WHERE run > 4"), "lacks 3 of its runs"),
        (
            lambda at: execute(
                at, "UPDATE sweep SET description = json_set(description, '$.format', 99)"
            ),
            "upgrade to open it",
        ),
    ],
)
def test_a_folder_that_cannot_be_opened_says_why(released, harm, cause):
    harm(released)
    with pytest.raises(InputError, match=cause):
        sweeps.load(released)
