import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from marketscope import InputError
from marketscope import fragmentation as fr
from marketscope.experiments.sweeps import STUDIES, Sweep


def run(folder, overwrite=False, vary="0.3,0.4", fixed=None, **options):
    sweep = Sweep(
        "simulation", {"T": vary}, {"traders": 50, "rounds": 20} | (fixed or {}), **options
    )
    return sweep.run(folder, workers=0, overwrite=overwrite)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("other", "named"),
    [
        ({"vary": "0.3,0.5"}, "varied parameters"),
        ({"fixed": {"r": 0.1}}, r"fixed parameters \(r\)"),
        ({"replicates": 2}, "replicates"),
        ({"seed": 2}, "seed"),
    ],
)
def test_a_different_sweep_is_refused_and_nothing_changes(tmp_path, other, named):
    run(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"differs in its {named}"):
        run(tmp_path, **other)
    assert contents(tmp_path) == before


def test_the_same_sweep_may_be_typed_differently(tmp_path):
    first = run(tmp_path).table
    assert run(tmp_path, vary="3/10, 0.40", fixed={"r": "1e-2", "seed": 1}).table.equals(first)


def test_overwriting_removes_only_what_the_old_sweep_wrote(tmp_path):
    run(tmp_path).save("old.png", b"old")
    (tmp_path / "notes.txt").write_text("mine")
    assert run(tmp_path, overwrite=True, vary="0.5").table["T"].tolist() == [0.5]
    assert set(contents(tmp_path)) == {"notes.txt", "results.csv", "results.parquet", "runs.sqlite"}


def test_peoples_own_files_are_safe(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        run(tmp_path)
    with pytest.raises(InputError, match=r"results\.csv was not written by a sweep"):
        run(tmp_path, overwrite=True)
    assert contents(tmp_path) == {"results.csv": b"mine"}
    (tmp_path / "results.csv").rename(tmp_path / "share.png")
    with pytest.raises(InputError, match=r"share\.png was not written by a sweep"):
        run(tmp_path, overwrite=True).save("share.png", b"a plot")
    (tmp_path / "share.png").unlink()
    (tmp_path / "results.csv").write_text("annotated")
    with pytest.raises(InputError, match=r"results\.csv was changed"):
        run(tmp_path)
    assert contents(tmp_path).keys() == {"results.csv", "results.parquet", "runs.sqlite"}
    assert (tmp_path / "results.csv").read_text() == "annotated"
    run(tmp_path, overwrite=True, vary="0.5")
    assert [path.read_text() for path in tmp_path.glob("results-edited-*.csv")] == ["annotated"]


STUDY = """
from marketscope import fragmentation as fr
from marketscope.experiments.sweeps import study
SCALE = 2
def helper(beta):
    return beta + 1
@study("own", headline="y")
def own(model: fr.Model):
    return {"y": SCALE * sum(helper(model.beta) for _ in "a") + int(SOURCE.read_text())}
"""


@pytest.fixture
def own_study(tmp_path):
    (source := tmp_path / "source").write_text("0")

    def run_edited(old="", new="", **options):
        exec(STUDY.replace(old, new), {"SOURCE": source})
        results = Sweep("own", {"beta": [1]}).run(tmp_path / "out", workers=0, **options)
        return results.table["y"].item()

    yield run_edited
    del STUDIES["own"]


@pytest.mark.parametrize(
    ("old", "new", "value"), [("SCALE *", "SCALE /", 1), ("= 2", "= 3", 6), ("+ 1", "+ 2", 6)]
)
def test_an_edited_study_does_not_get_the_old_rows(own_study, old, new, value):
    assert own_study() == own_study("SCALE = 2", "# a comment\nSCALE = 2") == 4
    with pytest.raises(InputError, match="differs in its code"):
        own_study(old, new)
    assert own_study(old, new, overwrite=True) == value


def test_overwriting_runs_a_users_study_afresh_whatever_has_changed(own_study, tmp_path):
    own_study()
    (tmp_path / "source").write_text("10")
    assert (own_study(), own_study(overwrite=True)) == (4, 14)


def test_a_folder_that_does_not_name_its_code_opens_whole(own_study, tmp_path):
    own_study()
    with closing(sqlite3.connect(tmp_path / "out" / "runs.sqlite")) as database, database:
        database.execute("UPDATE sweep SET description = json_remove(description, '$.code')")
    (tmp_path / "source").write_text("10")
    assert own_study() == 4


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "runs.sqlite").write_text("not a database" * 100)
    with pytest.raises(InputError, match="is damaged"):
        run(tmp_path)


def test_both_formats_hold_the_same_table(tmp_path):
    table = run(tmp_path, replicates=2).table.drop(columns="error")
    text = pd.read_csv(tmp_path / "results.csv").drop(columns="error")
    pd.testing.assert_frame_equal(text, table, check_dtype=False, rtol=1e-14)


def test_a_folder_of_format_1_opens_whole_with_no_fees_and_goes_on(tmp_path):
    """The first release wrote format_1.sql and format_1.csv: never edit them."""
    kept = Path(__file__).with_name("format_1.csv")
    (tmp_path / "results.csv").write_bytes(kept.read_bytes())
    with closing(sqlite3.connect(tmp_path / "runs.sqlite")) as database, database:
        database.executescript(kept.with_suffix(".sql").read_text("utf-8"))
        database.execute("DELETE FROM runs WHERE run = 1")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"fixed parameters \(profit_fee\)"):
        run(tmp_path, fixed={"profit_fee": 0.1})
    assert contents(tmp_path) == before
    old = pd.read_csv(kept).drop(columns="error")
    for _ in range(2):
        table = run(tmp_path).table
        pd.testing.assert_frame_equal(table[old.columns][:1], old[:1], check_dtype=False)
        assert table.filter(regex="fee|revenue").to_numpy().tolist() == [[0] * 5] * 2


def test_fees_are_swept_with_their_revenue_and_their_equilibrium():
    model = fr.Model(theta=(0.3, 0.6), beta=2, profit_fee=(0, 0.5))
    sweep = Sweep("long-memory-state", {"profit_fee_2": "0,0.5"}, {"theta": "0.3,0.6", "T": 0.5})
    revenue = sweep.run(workers=0).table["revenue_2"].tolist()
    assert revenue == [0, pytest.approx(fr.long_memory_state(model).revenue[1])]
    sweep = Sweep(
        "market-equilibrium", {"goal": "share,revenue"}, {"adapt": "profit_fee"}, scenario=[model]
    )
    assert sweep.run(workers=0).table["final_profit_fee_2"].tolist() == [0, 1]
