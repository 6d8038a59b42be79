import csv
import io
import xml.etree.ElementTree as ET

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from marketscope_app.export.text import markdown_html
from marketscope_app.plots.layers import Line
from PIL import Image as Picture

from marketscope import __version__
from marketscope_app import notebook
from marketscope_app.cli import main
from marketscope_app.export import Provenance, card_file
from marketscope_app.pages import show
from marketscope_app.plots.cards import Plot, Table
from marketscope_app.scenario import Scenario

SCENARIO = Scenario().edit({"run.traders": 400, "run.seed": 77})
LINE = Plot(key="k", title="$\\oops$", layers=[Line("=1+1", [1, 2], [0.1, -1 / 3])])


def test_a_csv_has_every_digit_and_its_scenario():
    content = card_file(LINE, "csv", Provenance(SCENARIO, "Round 5", "model = Model(a=1, b=2)"))
    assert pd.read_csv(io.BytesIO(content), comment="#")["y"].tolist() == [0.1, -1 / 3]
    version, _, link, *_ = content.decode("utf-8-sig").splitlines()
    assert version == f"# Marketscope {__version__}"
    assert Scenario.from_link(link[2:]) == SCENARIO


@pytest.mark.parametrize("text", ["=cmd()", "+cmd()", "@cmd()", "-cmd()", "-2+cmd()", "\t=cmd()"])
@pytest.mark.parametrize("separator", [",", ";"])
def test_no_cell_of_a_csv_starts_like_a_formula(text, separator):
    table = Table(key="k", title="", columns=[text], cells=[[text]])
    content = card_file(table, "csv", Provenance(SCENARIO, script=f"read('a{separator}{text}')"))
    cells = [
        cell
        for row in csv.reader(io.StringIO(content.decode()), delimiter=separator)
        for cell in row
    ]
    assert sum("cmd" in cell for cell in cells) == 3
    assert not [cell for cell in cells if cell.lstrip()[:1] in tuple("=+-@")]


def test_pictures_carry_their_scenario_and_keep_dollars_as_text():
    origin = Provenance(SCENARIO)
    assert (
        "run.seed=77"
        in Picture.open(io.BytesIO(card_file(LINE, "png", origin))).info["Description"]
    )
    assert "run.seed=77" in "".join(ET.fromstring(card_file(LINE, "svg", origin)).itertext())
    assert b"run.seed=77" in card_file(LINE, "pdf", origin)


def test_markdown_runs_no_script_and_fetches_nothing():
    html = markdown_html("**a** <script>x</script> ![i](http://x/y.png) [l](javascript:x)")
    assert "<strong>" in html
    assert not any(tag in html for tag in ("<script", "<img", 'href="javascript'))


def test_notebook_plots_hold_the_same_numbers():
    plots = notebook.plots(SCENARIO, 50)
    curve = next(each for each in plots["shares"] if each.label == "Market 2")
    assert np.array_equal(curve["y"], show(SCENARIO, 50).card("shares").layer("Market 2").y)
    assert all(hv.render(plots[key], backend="bokeh").renderers for key in ("class1", "triangle"))


def run(*arguments):
    with pytest.raises(SystemExit) as end:
        main(list(map(str, arguments)))
    return end.value.code


def test_run_writes_what_the_dashboard_shows_and_overwrites_nothing(tmp_path, capsys):
    arguments = [
        "run",
        "http://localhost/app" + SCENARIO.link(),
        "--steps",
        50,
        "--out",
        tmp_path,
        "--format",
        "svg",
    ]
    assert run(*arguments) == 0
    saved = pd.read_csv(tmp_path / "shares.csv", comment="#").query("series == 'Market 2'")
    assert saved["Percent of orders"].to_numpy() == pytest.approx(
        show(SCENARIO, 50).card("shares").layer("Market 2").y
    )
    assert Scenario.load(tmp_path / "scenario.toml") == SCENARIO
    assert (tmp_path / "class1.svg").stat().st_size > 10_000
    assert run(*arguments) == 2
    assert "--overwrite" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "absent.toml"], "can't read absent.toml"),
        (["run", "?page=flow", "--set", "markets.bta=1"], "did you mean 'beta'"),
        (["rnu"], "did you mean 'run'"),
        (["serve", "--port", "0"], "--port"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, capsys):
    assert run(*arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize("command", ["analyse", "compile", "reproduce", "run", "serve", "sweep"])
def test_help_has_an_example(command, capsys):
    assert run(command, "--help") == 0
    assert "Example" in capsys.readouterr().out
