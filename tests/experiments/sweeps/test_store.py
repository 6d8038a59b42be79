import pandas as pd
import pytest

from marketscope import InputError
from marketscope.experiments.sweeps import Sweep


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
    assert contents(tmp_path) == {"results.csv": b"mine"}
    run(tmp_path, overwrite=True)
    (tmp_path / "results.csv").write_text("annotated")
    with pytest.raises(InputError, match=r"results\.csv was changed"):
        run(tmp_path)
    assert contents(tmp_path).keys() == {"results.csv", "results.parquet", "runs.sqlite"}
    assert (tmp_path / "results.csv").read_text() == "annotated"


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "runs.sqlite").write_text("not a database" * 100)
    with pytest.raises(InputError, match="is damaged"):
        run(tmp_path)


def test_both_formats_hold_the_same_table(tmp_path):
    table = run(tmp_path, replicates=2).table.drop(columns="error")
    text = pd.read_csv(tmp_path / "results.csv").drop(columns="error")
    pd.testing.assert_frame_equal(text, table, check_dtype=False, rtol=1e-14)
