import csv
import io
import xml.etree.ElementTree as ET
from dataclasses import replace

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from PIL import Image as Picture

from marketscope import __version__
from marketscope_app import notebook
from marketscope_app.cli import main
from marketscope_app.export import Provenance, card_file
from marketscope_app.pages import show
from marketscope_app.plots.cards import Plot, Table
from marketscope_app.plots.columns import EMPTY, shapes
from marketscope_app.plots.compare import Pinned
from marketscope_app.plots.figure import hatched
from marketscope_app.scenario import Scenario
from marketscope_app.screen.markup import markdown_html

SCENARIO = Scenario().edit({"run.traders": 400, "run.seed": 77})
LINE = Plot(
    key="k",
    title="$\\oops$",
    data={"=1+1": ([1, 2], [0.1, -1 / 3])},
    chart=lambda data: [hv.Curve(data["=1+1"])],
    x=("x", "x"),
    y=("y", "y"),
)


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


def test_polygons_are_printed_in_their_own_colour_and_hatching_leaves_it_in_view():
    def chart(data):
        return [
            hv.Polygons(data["Region"]).opts(color="#ff0000", fill_alpha=1),
            hv.Polygons(data["Hatched"]).opts(color="#0000ff", fill_alpha=1, hooks=[hatched]),
        ]

    square = shapes([np.array([[0, 0], [1, 0], [1, 1], [0, 1]])])
    data = {"Region": square, "Hatched": square}
    plot = replace(LINE, data=data, chart=chart, xlim=(0, 1), ylim=(0, 1))
    pixels = np.array(Picture.open(io.BytesIO(card_file(plot, "png"))).convert("RGB"))
    middle = pixels[400:700, 600:1200]
    assert (middle == (255, 0, 0)).all(axis=2).mean() > 0.5
    assert (middle == (0, 0, 255)).all(axis=2).mean() > 0.05


def test_logarithmic_axes_without_data_can_be_saved():
    empty = replace(LINE, data={"=1+1": EMPTY}, logx=True, logy=True)
    assert card_file(empty, "pdf").startswith(b"%PDF")


def test_a_csv_tells_the_pinned_peaks_from_the_present_ones():
    cards = [show(SCENARIO, 0).card("triangle")]
    _, both = Pinned(SCENARIO, cards, "").beside(SCENARIO, cards)
    names = pd.read_csv(io.BytesIO(card_file(both, "csv")))["series"].tolist()
    peak = "Class 2: large peak at market 2"
    assert (names.count(peak), names.count(f"Pinned: {peak}")) == (1, 1)


def test_markdown_runs_no_script_and_fetches_nothing():
    html = markdown_html("**a** <script>x</script> ![i](http://x/y.png) [l](javascript:x)")
    assert "<strong>" in html
    assert not any(tag in html for tag in ("<script", "<img", 'href="javascript'))


def test_notebook_plots_hold_the_same_numbers():
    plots = notebook.plots(SCENARIO, 50)
    curve = next(each for each in plots["shares"] if each.label == "Market 2")
    assert np.array_equal(
        curve.dimension_values(1), show(SCENARIO, 50).card("shares")["Market 2"]["y"]
    )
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
        show(SCENARIO, 50).card("shares")["Market 2"]["y"]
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


def test_overwriting_leaves_nothing_of_the_earlier_run_and_an_explosion_fails(tmp_path, capsys):
    def memory(B, *options):
        link = f"?page=memory&sample.days=1000&horizon.M=20&horizon.B={B}&v=1"
        return run("run", link, "--out", tmp_path, "--format", "svg", *options)

    assert memory(0.05) == 0
    (tmp_path / "mine.csv").write_text("mine")
    (tmp_path / "hill.csv").write_text("annotated")
    assert memory(0.9, "--overwrite") == 1
    assert "Error: the run exploded" in (said := capsys.readouterr().err)
    assert "left as they were: hill.csv, mine.csv." in said
    assert not [path for path in tmp_path.iterdir() if "horizon.B=0.05" in path.read_text()]


def test_a_run_whose_theory_has_no_result_fails(tmp_path, capsys):
    assert run("run", "?page=flow&markets.p_buy=1,1&v=1", "--out", tmp_path) == 1
    assert "nobody trades" in capsys.readouterr().err
