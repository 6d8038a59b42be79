import numpy as np
import pytest
from scipy.integrate import solve_ivp

from marketscope import fragmentation as fr

FAIR = fr.Landscape(fr.Model(theta=(0.5, 0.5, 0.5), beta=1 / 0.245), (1, 1, 1))


def test_streamlines_follow_the_drift_and_fill_the_plane():
    curves = fr.FlowPlane(FAIR).streamlines(20)
    middles = np.concatenate([(curve[1:] + curve[:-1]) / 2 for curve in curves])
    steps, drift = np.concatenate([np.diff(curve, axis=0) for curve in curves]), FAIR.drift(middles)
    speed = np.linalg.norm(drift, axis=1)
    cosines = (steps * drift).sum(axis=1) / np.linalg.norm(steps, axis=1) / speed
    assert cosines[speed > 0.02].min() > 0.99
    assert np.histogram2d(*middles.T, bins=5, range=[(-1, 1)] * 2)[0].min() > 0


def test_basins_are_where_an_ode_solver_ends():
    basins = fr.FlowPlane(FAIR).basins(2)
    assert set(np.unique(basins)) - {-1} == {0, 1, 2, 3}
    for row, column in np.random.default_rng(1).integers(0, len(basins), (25, 2)):
        start = np.array([column, row]) / (len(basins) - 1) * 2 - 1
        end = solve_ivp(lambda _, x: FAIR.drift(x), (0, 600), start, rtol=1e-6).y[:, -1]
        assert end == pytest.approx(FAIR.peaks[basins[row, column]].position, abs=0.01)


def test_among_five_markets_the_plane_holds_the_peaks_that_it_shows():
    land = fr.Landscape(fr.Model(theta=(0.4, 0.45, 0.5, 0.55, 0.6), beta=7), np.ones(5))
    plane = fr.FlowPlane(land, axes=(3, 1))
    shown = [peak.position for peak in land.peaks if peak.market in (0, 1, 3)]
    assert len(shown) == 3
    assert plane.lift(plane.project(shown)) == pytest.approx(np.array(shown), abs=1e-6)


def test_the_potential_rises_by_the_reference_actions():
    land = fr.Landscape(fr.Model(theta=(0.3, 0.7), beta=1 / 0.22), (1.1, 0.9))
    heights = fr.potential(land, [-0.05194, -0.42863, 0.50344])
    assert -heights[1:] == pytest.approx([0.024106, 0.063869], abs=1e-6)


def test_a_lone_traders_steps_have_the_theorys_drift_and_diffusion():
    model, ratios = fr.Model(theta=(0.3, 0.5, 0.7), beta=4, r=0.05), (1.2, 1, 0.8)
    land, path = (
        fr.Landscape(model, ratios),
        fr.LoneTrader((0, 0)).advance(model, ratios, 0, 400_000),
    )
    steps, before = np.diff(path, axis=0) / model.r, path[:-1]
    assert (steps - land.drift(before)).mean(axis=0) == pytest.approx([0, 0], abs=0.005)
    assert steps.T @ steps / len(steps) == pytest.approx(
        land.diffusion(before).mean(axis=0), rel=0.02
    )


def test_a_lone_traders_path_does_not_depend_on_the_calls():
    whole, parts = (fr.LoneTrader((0.1, 0), seed=3) for _ in range(2))
    pieces = [parts.advance(fr.Model(), (1, 1, 1), 1, rounds) for rounds in (1, 0, 99)]
    assert np.array_equal(np.concatenate(pieces), whole.advance(fr.Model(), (1, 1, 1), 1, 100))
