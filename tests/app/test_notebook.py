import holoviews as hv
import numpy as np
import pytest

from marketscope import InputError, prices, stats
from marketscope import fragmentation as fr
from marketscope import volatility as vo
from marketscope_app import notebook
from marketscope_app.plots.results import PLOTTERS
from tests.app.gallery import MODEL, TWO, gallery
from tests.test_reference import DOCUMENTED


def drawn(result, label, which=None):
    """The two axes' values of the last element with that label."""
    *_, element = (each for each in notebook.plot(result, which) if each.label == label)
    return [element.dimension_values(axis).tolist() for axis in (0, 1)]


def test_every_result_is_drawn_by_both_back_ends_and_has_a_table():
    results = gallery().values()
    tabled = {each for each in DOCUMENTED.values() if hasattr(each, "to_frame")} - {stats.ByColumn}
    assert all(issubclass(kind, tuple(PLOTTERS)) for kind in tabled)
    assert all(any(isinstance(result, kind) for result in results) for kind in tabled)
    overlays = {}  # many results share a kind of plot, which is slow to render
    for result in results:
        assert not hasattr(result, "to_frame") or len(result.to_frame())
        for overlay in notebook.plot(result).traverse(specs=hv.Overlay):
            assert any(map(len, overlay)), result
            overlays[frozenset((type(each), each.label) for each in overlay)] = overlay
    for figure in overlays.values():
        for backend in "bokeh", "matplotlib":
            hv.renderer(backend).get_plot(figure).cleanup()


def test_plots_and_tables_hold_the_numbers_of_their_results():
    found = gallery()
    history = found["History"].to_frame()
    assert history.loc[7, ["share_2", "score_1", "theta_3"]].tolist() == [
        *(found["History"].shares[6, 1], found["History"].scores[6, 0], 0.7)
    ]
    assert drawn(found["History"], "Market 2", "shares")[1][0] == pytest.approx(
        100 * history["share_2"][:4].mean()
    )
    thresholds, table = found["Thresholds"], found["Thresholds"].to_frame()
    strong = table[table["kind"] == "strong"].iloc[0]
    assert (strong["inverse_beta"], strong["class"]) == (thresholds.strong_onset, 1)
    assert thresholds.strong_onset in drawn(thresholds, "Threshold")[0]
    curves = found["PhaseDiagram"].to_frame().query("kind == 'strong' and theta_pair == 0.25")
    onset = fr.thresholds(TWO.replace(theta=(0.25, 0.75))).strong_onset
    assert curves["inverse_beta"].tolist() == pytest.approx([onset] * 2, abs=2e-4)
    fit = found["Fit"]
    row = fit.to_frame().loc["C", ["value", "low", "high"]]
    assert row.tolist() == pytest.approx([*fit.intervals["C"]])
    assert sum(drawn(fit, "Falls")[1]) == pytest.approx(fit.model.B_fall)
    run = found["HerdingRun"]
    assert run.to_frame().loc[1, "trades"] == run.trades[0]
    assert drawn(run, "Return", "returns")[1] == run.returns.tolist()
    weights = found["LongMemoryState"].to_frame().set_index(["class", "market"])["weight"]
    assert weights[1, 1] == pytest.approx(found["LongMemoryState"].loyalty[0, 0])


@pytest.mark.parametrize("markets", [2, 5])
def test_any_number_of_markets_is_drawn(markets):
    model = fr.Model(theta=np.linspace(0.3, 0.7, markets), T=0.2)
    sim = fr.Simulation(model, 100, policies=fr.Adaptive(), review_every=2).advance(30)
    titles = [
        each.opts.get("plot", backend="bokeh").kwargs["title"]
        for each in notebook.plot({"Mine": sim, "Theirs": fr.Landscape(model, np.ones(markets))})
    ]
    assert {"Mine: Class 2: mostly sellers", "Mine: Market biases"} < {*titles}
    assert titles[-1].startswith("Theirs: ")


def test_a_figure_takes_a_new_style_and_a_layout_keeps_its_labels():
    figure = notebook.plot(gallery()["ReturnAcfs"])
    figure.opts({"Curve": {"color": "red"}}, backend="matplotlib")
    figure.opts(backend="matplotlib", aspect=2, xlabel="Days")
    (axes,) = hv.render(figure, backend="matplotlib").axes
    assert (axes.get_xlabel(), axes.get_box_aspect(), axes.lines[0].get_color()) == (
        "Days",
        0.5,
        "red",
    )
    layout = hv.render(notebook.plot(prices.builtin("ibm")), backend="matplotlib")
    assert layout.axes[0].get_xlabel() == "Date"
    assert "Chance" in [text.get_text() for text in layout.axes[2].get_legend().get_texts()]


def test_what_has_not_converged_says_so():
    stuck = fr.long_memory_state(MODEL.replace(beta=1000))
    assert hv.render(notebook.plot(stuck), backend="bokeh").title.text.endswith("(not converged)")


def test_slips_are_named():
    with pytest.raises(TypeError, match="no plot of this Model"):
        notebook.plot(MODEL)
    with pytest.raises(ValueError, match="did you mean 'concentration'"):
        notebook.plot(gallery()["PhaseDiagram"], "concentratoin")
    with pytest.raises(ValueError, match="no round has been played"):
        notebook.plot(fr.Simulation(MODEL, 10).history)
    with pytest.raises(InputError, match="did you mean 'flow'"):
        notebook.dashboard("flwo")
    with pytest.raises(InputError, match="no page has the parameters of a OneDayModel"):
        notebook.dashboard(scenario=vo.OneDayModel())
