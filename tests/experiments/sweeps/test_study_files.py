import subprocess
import sys

import pandas as pd
import pytest

from marketscope.experiments import sweeps
from tests.experiments.sweeps import rigged

STUDY = """
from neighbour_of_study import doubled

from marketscope import fragmentation as fr
from marketscope.experiments.sweeps import study
from marketscope.fields import Real
from marketscope.parameters import Parameters


class Scale(Parameters):
    factor = Real(1.0, bounds=(0, 9), label="Factor", doc="Multiplies.")


def plain(model: fr.Model, scale: Scale):
    return {"width": [scale.factor * doubled(model.beta)] * 2}


@study("named-here", headline="second")
def decorated(model: fr.Model):
    return {"first": 1, "second": 2}


def bare(model):
    return {}
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "neighbour_of_study.py").write_text("def doubled(x):\n    return 2 * x\n")
    (tmp_path / "mine.py").write_text(STUDY)
    yield tmp_path / "mine.py"
    sweeps.STUDIES.pop("named-here", None)


def test_the_command_runs_it_on_dask_workers_that_cannot_see_the_file(file, tmp_path):
    command = [sys.executable, "-m", "marketscope_app", "sweep", "mine.py:plain", "--quiet"]
    command += ["--vary", "T=0.5,0.25", "--set", "factor=3", "--format", "svg"]
    with rigged.cluster(tmp_path, 1) as (address, _):
        subprocess.run([*command, "--scheduler", address], cwd=tmp_path, check=True)
    assert pd.read_csv(tmp_path / "sweep/results.csv")["width_2"].tolist() == [12, 24]
    assert (tmp_path / "sweep/width.svg").exists()


def test_local_workers_run_it_and_an_edit_is_noticed(file, tmp_path):
    def run():
        return sweeps.Sweep(f"{file}:plain", {"beta": [1, 2]}).run(tmp_path / "out", workers=1)

    assert run().table["width_1"].tolist() == run().table["width_1"].tolist() == [2, 4]
    file.write_text(STUDY.replace("] * 2}", "] * 3}"))
    with pytest.raises(ValueError, match="differs in its code"):
        run()


@pytest.mark.parametrize("name", ["named-here", "decorated"])
def test_a_decorated_one_goes_by_either_name(file, name):
    study = sweeps.Sweep(f"{file}:{name}").study
    assert (study.name, study.headline) == ("named-here", "second")


@pytest.mark.parametrize(
    ("ending", "more", "cause"),
    [
        (":plian", "", "did you mean 'plain'"),
        ("", "", "name the study in that file"),
        ("c:plain", "", "no such file"),
        (":bare", "", "'model' of bare needs a class of parameters"),
        (":plain", "1 / 0", "mine.py, line 25: ZeroDivisionError"),
        (":plain", "def (", "SyntaxError.*line 25"),
    ],
)
def test_a_slip_is_named(file, ending, more, cause):
    file.write_text(STUDY + more)
    with pytest.raises(ValueError, match=cause):
        sweeps.Sweep(f"{file}{ending}")
