import numpy as np
import pytest
from numpy.testing import assert_allclose

from marketscope import fragmentation as fr
from marketscope.fragmentation.phases.column import Column, Hints, Ladder, scan_column
from marketscope.fragmentation.phases.outlines import trace
from marketscope.fragmentation.phases.plane import axes_of
from marketscope.fragmentation.phases.probes import Finding
from marketscope.fragmentation.phases.structure import PeakKind, changes_between, structure_of

REGIMES = ("unfragmented", "weak", "strong", "unresolved")
WINDOW = {"left": 0.4, "right": 0.6, "bottom": 0.18, "top": 0.27, "resolution": 8}


@pytest.fixture(scope="module")
def figure_4():
    return fr.phase_diagram(fr.Model(), "theta_2", **WINDOW)


def height(diagram, name, x):
    (boundary,) = (each for each in diagram.boundaries if each.name == name)
    return max(np.interp(x, *piece.T, left=0, right=0) for piece in boundary.pieces)


def test_boundaries_between_columns_are_the_thresholds(figure_4):
    assert figure_4.converged
    for x in (0.463, 0.487, 0.521):
        assert x not in figure_4.xs
        for each in fr.thresholds(fr.Model(theta=(0.3, x, 0.7)), (0.18, 0.27)):
            assert height(figure_4, each.name, x) == pytest.approx(each.inverse_beta, abs=1e-4)
    onset = height(figure_4, "Class 1: strong fragmentation sets in, toward market 1", 0.44)
    assert onset == pytest.approx(0.2452, abs=2e-4)


def test_regions_tile_the_plane_and_agree_with_classify(figure_4):
    assert sum(map(figure_4.area, REGIMES)) == pytest.approx(1, abs=1e-9)
    for x, y in np.random.default_rng(1).uniform((0.4, 0.18), (0.6, 0.27), (150, 2)):
        shown, result = (
            figure_4.structure_at(x, y),
            fr.classify(fr.Model(theta=(0.3, x, 0.7), beta=1 / y)),
        )
        assert figure_4.region_at(x, y).structure.regime == result.regime
        if result.regime != "strong":
            expected = [sorted((peak.market, peak.large) for peak in own) for own in result.peaks]
            assert [[peak[:2] for peak in own] for own in shown.peaks] == expected
    assert figure_4.structure_at(0.7, 0.2) is None


def test_the_strong_zone_gives_the_self_consistent_peaks(figure_4):
    for x, y in np.random.default_rng(2).uniform((0.4, 0.18), (0.44, 0.24), (12, 2)):
        state = fr.long_memory_state(fr.Model(theta=(0.3, x, 0.7), beta=1 / y))
        expected = [sorted((peak.market, peak.large) for peak in own) for own in state.peaks]
        assert figure_4.beyond_method(figure_4.region_at(x, y))
        assert [[peak[:2] for peak in own] for own in figure_4.structure_at(x, y).peaks] == expected


@pytest.mark.parametrize("method", ["paper", "self-consistent"])
def test_the_even_split_of_two_markets_is_marked_where_a_run_leaves_it(method):
    window = {"left": 0.1, "right": 0.11, "bottom": 0.22, "top": 0.4, "resolution": 4}
    diagram = fr.phase_diagram(fr.Model(theta=(0.3, 0.7)), "theta_pair", method=method, **window)
    for height, stable in (0.39, True), (0.25, False):
        run = fr.Simulation(fr.Model(theta=(0.1, 0.9), beta=1 / height, r=0.005), 4000)
        tipped = run.advance(60_000).history.shares[-1].max() > 0.6
        assert (diagram.structure_at(0.1, height).stable, not tipped) == (stable, stable)


def test_the_papers_method_gives_no_shares_in_the_strong_zone(figure_4):
    shares = figure_4.shares(9, 21)
    assert np.isnan(shares[0, 0]).all()
    state = fr.homogeneous_state(fr.Model(theta=(0.3, 0.5, 0.7), beta=1 / 0.225))
    assert_allclose(shares[4, 10], state.probabilities.mean(axis=0), atol=0.002)


def test_a_band_far_narrower_than_a_cell_is_kept():
    diagram = fr.phase_diagram(
        fr.Model(theta=(0.5, 0.5, 0.5)), "p_buy_pair", resolution=4, left=0.6, right=0.9
    )
    (band,) = (region for region in diagram.regions if region.structure.regime == "weak")
    assert_allclose(band.high, 0.25415, atol=1e-4)
    assert_allclose(band.low, 0.25152, atol=1e-4)


def test_pictures_sharpen_and_threads_change_nothing():
    plane = fr.Plane(along="theta_3", left=0.7, bottom=0.22, resolution=8)
    model = fr.Model(theta=(0.3, 0.5, 0.7))
    steps = list(fr.phase_diagram_steps(model, plane, threads=1))
    done, counts = [step[0] for step in steps], [len(step[1].xs) for step in steps]
    assert done == sorted(done)
    assert done[-1] == 1
    assert counts == sorted(counts)
    assert 5 <= min(filter(None, counts)) < counts[-1]
    other = fr.phase_diagram(model, threads=2, **plane.values())
    for ours, theirs in zip(steps[-1][1].columns, other.columns, strict=True):
        assert np.array_equal(ours.edges, theirs.edges)


def test_a_limit_cycle_is_drawn_as_unresolved():
    model = fr.Model(theta=(0.8272, 0.8158), p_buy=(0.443, 0.6595))
    window = {"left": 0.815, "right": 0.816, "bottom": 0.283, "top": 0.284, "resolution": 4}
    diagram = fr.phase_diagram(model, "theta_2", **window)
    assert diagram.structure_at(0.8158, 1 / 3.526).regime == "unresolved"
    assert not diagram.converged
    assert np.isnan(diagram.concentration(2, 2)).any()


def test_the_self_consistent_state_fills_the_strong_zone():
    window = {"left": 0.34, "right": 0.36, "bottom": 0.2, "top": 0.22, "resolution": 4}
    diagram = fr.phase_diagram(fr.Model(), "theta_2", method="self-consistent", **window)
    structure = diagram.structure_at(0.35, 0.21)
    assert [[peak.market for peak in own if peak.large] for own in structure.peaks] == [[0, 1], [1]]
    assert diagram.area("strong") == pytest.approx(1)
    state = fr.long_memory_state(fr.Model())
    assert_allclose(diagram.shares(1, 1)[0, 0], state.shares, atol=1e-4)
    assert diagram.concentration(1, 1)[0, 0] == pytest.approx(state.concentration, abs=1e-4)


def made_up(edges, counts):
    """A column whose one class has these numbers of peaks."""
    bands = [structure_of([[PeakKind(m, m == 0) for m in range(n)]], [False]) for n in counts]
    changes = [(), *map(changes_between, bands, bands[1:]), ()]
    return Column(np.array(edges, float), tuple(bands), tuple(changes), None, {})


def test_an_island_begins_where_it_lies():
    columns = [made_up([1, 0], [1]), made_up([1, 0.6, 0.4, 0], [1, 2, 1])]
    regions, boundaries = trace([0, 1], columns, lambda structure: structure)
    assert [np.trapezoid(r.high - r.low, r.x) for r in regions] == pytest.approx([0.45, 0.45, 0.1])
    assert {b.change.kind: b.pieces[0].tolist() for b in boundaries} == {
        "appears": [[0, 0.5], [1, 0.6]],
        "vanishes": [[0, 0.5], [1, 0.4]],
    }


def test_an_upright_boundary_is_drawn():
    _, (boundary,) = trace([0, 1], [made_up([1, 0], [2]), made_up([1, 0], [1])], lambda each: each)
    assert boundary.name == "Class 1: a peak appears at market 2"
    assert boundary.pieces[0].tolist() == [[0.5, 1], [0.5, 0]]


@pytest.mark.parametrize("seed", range(30))
def test_any_columns_give_a_tiling(seed):
    rng = np.random.default_rng(seed)
    counts = [1 + np.cumsum(rng.integers(1, 3, rng.integers(1, 7))) % 3 for _ in range(6)]
    columns = [made_up([1, *np.sort(rng.random(len(n) - 1))[::-1], 0], n) for n in counts]
    regions, _ = trace(range(6), columns, lambda structure: structure)
    assert all((region.high >= region.low - 1e-12).all() for region in regions)
    assert sum(np.trapezoid(r.high - r.low, r.x) for r in regions) == pytest.approx(5)


def test_every_axis_sets_its_parameter():
    model = fr.Model(
        theta=(0.3, 0.4, 0.6, 0.8), p_buy=(0.8, 0.5, 0.3), sizes=(1, 2, 6), beta=(1, 2, 4)
    )
    assert len(axes_of(model)) == 4 + 1 + 3 + 1 + 3 + 2 * (4 + 1)
    for along in axes_of(model):
        for x in (0, 0.37, 1):
            there = fr.Plane(along=along).model_at(model, x, 0.125)
            assert fr.Plane(along=along).value_of(there) == pytest.approx(x, abs=3e-6)
            assert there.beta == (2, 4, 8)
    assert fr.Plane(along="theta_pair").value_of(model) is None
    assert fr.Plane(along="theta_pair").model_at(model, 0.1, 1).theta == (0.1, 0.4, 0.6, 0.9)
    assert fr.Plane(along="share_1").model_at(model, 0.2, 1).sizes == (0.2, 0.2, 0.6)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"along": "theta_4"}, "with 3 markets and 2 classes there is no theta_4"),
        ({"along": "thetas"}, "did you mean"),
        ({"along": "theta_1", "left": 0.6, "right": 0.5}, "must exceed"),
        ({"along": "theta_1", "threads": 0}, "threads"),
        ({"along": "theta_1", "resolution": 1000}, "4 to 256"),
    ],
)
def test_bad_planes(arguments, words):
    with pytest.raises(ValueError, match=words):
        fr.phase_diagram(fr.Model(), **arguments)


@pytest.mark.parametrize(
    ("theta", "along"), [((0.3, 0.35, 0.7), "theta_2"), ((0.2, 0.45, 0.6, 0.8), "p_buy_1")]
)
def test_traced_columns_have_the_edges_that_a_search_finds(theta, along, monkeypatch):
    model, options = fr.Model(theta=theta), {"left": 0.3, "resolution": 12}
    traced = fr.phase_diagram(model, along, **options)
    monkeypatch.setattr("marketscope.fragmentation.phases.diagram.hints_at", lambda *_: None)
    searched = fr.phase_diagram(model, along, **options)
    assert traced.xs == searched.xs
    assert len(traced.xs) > 40
    pairs = zip(traced.columns, searched.columns, strict=True)
    edges = [({*ours.edges}, {*theirs.edges}) for ours, theirs in pairs]
    assert all(ours <= theirs for ours, theirs in edges)
    # With four markets the search happens upon a speck of a phase, a fortieth of a cell high.
    assert sum(ours != theirs for ours, theirs in edges) == model.markets - 3
    assert np.nanmax(np.abs(traced.shares() - searched.shares())) < 0.015


@pytest.mark.parametrize("expected", [0, 18, 21, 22, 40, 63])
def test_an_edge_is_found_wherever_it_was_expected_and_whatever_was_assumed(expected):
    one, two = (Finding(made_up([1, 0], [count]).structures[0], [0.5, 0.5]) for count in (1, 2))
    ladder = Ladder(1.0, 0.0, 4, 16)
    hints = Hints([expected], {rung: one if rung < 64 else two for rung in ladder.grid})
    scan = scan_column(lambda ys: [[one if y > 0.67 else two for y in ys]], ladder, str, hints)
    with pytest.raises(StopIteration) as end:
        [next(scan) for _ in range(100)]
    assert end.value.value.edges.tolist() == [1, 1 - 21.5 / 64, 0]
