"""The order parameter, runs that stop by themselves, and the study of lifetimes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from marketscope import fragmentation as fr
from marketscope import stats
from marketscope.experiments.sweeps import Sweep
from marketscope.fragmentation.auction.history import CAPACITY
from marketscope_app.export import card_file
from marketscope_app.plots.sweep import sweep_figures

SPLIT = fr.Model(theta=(0.3, 0.7), beta=5, r=0.05)


def test_imbalance_runs_from_equal_shares_to_a_monopoly():
    history = fr.Simulation(SPLIT, 100).advance(50).history
    assert_allclose(history.imbalance, np.abs(history.shares @ [1, -1]), atol=1e-12)
    model = fr.Model(theta=[0.5] * 5, beta=0)
    assert fr.Simulation(model, 100, closed=range(4)).advance().imbalance == pytest.approx(1)
    assert fr.Simulation(model, 100).imbalance == 0
    assert fr.Simulation(model, 100).advance(100).imbalance < 0.02 < history.imbalance.mean()


@pytest.mark.parametrize("rounds", [7, 300, CAPACITY + 1001])
def test_a_simulations_imbalance_is_that_of_the_last_memory(rounds):
    sim = fr.Simulation(SPLIT, 20).advance(max(rounds - 30, 0))
    shares = [sim.advance().history.shares[-1].copy() for _ in range(min(rounds, 30))]
    last = 20 if rounds < CAPACITY else 21  # back to a recorded round
    assert sim.imbalance == pytest.approx(abs(np.mean(shares[-last:], axis=0) @ [1, -1]))


def test_a_run_stops_at_the_first_look_at_which_the_condition_holds():
    sim, looks = fr.Simulation(SPLIT, 50).advance(7), []
    assert not sim.advance_until(lambda sim: looks.append(sim.rounds), 40)
    assert looks == [7, 20, 40, 47]
    assert sim.advance_until(lambda sim: sim.history.imbalance[-1] > 0.6, 10**6, every=1)
    assert (sim.history.imbalance[47:] > 0.6).argmax() + 48 == sim.rounds
    assert (sim.attractions == fr.Simulation(SPLIT, 50).advance(sim.rounds).attractions).all()
    with pytest.raises(ValueError, match="every must be a whole number"):
        sim.advance_until(bool, 10, every=0)


@given(st.lists(st.tuples(st.integers(1, 8), st.booleans()), min_size=1, max_size=12))
def test_survival_is_the_product_of_the_shares_that_get_past_each_time(spells):
    curve = stats.survival(*zip(*spells, strict=True))
    literal = [
        1 - spells.count((time, True)) / sum(seen >= time for seen, _ in spells)
        for time in curve.times
    ]
    assert_allclose(curve.surviving, np.cumprod(literal), atol=1e-12)
    assert ((curve.low <= curve.surviving) & (curve.surviving <= curve.high)).all()
    assert (curve.low < curve.high).all()


def test_survival_with_no_end_seen_is_only_bounded():
    curve = stats.survival([5] * 10, [False] * 10)
    assert (curve.median, curve.low[-1]) == (np.inf, pytest.approx(0.6915, abs=1e-4))
    with pytest.raises(ValueError, match="True or False"):
        stats.survival([1, 2], [1, 2])


def test_the_study_counts_unfinished_runs():
    vary = {"traders": [50, 200], "r": [0.035, 0.05]}
    fixed = {"theta": SPLIT.theta, "beta": 5, "longest": 1000}
    results = Sweep("lifetime", vary, fixed, replicates=8).run(workers=0, progress=False)
    table, summary, curves = (
        results.table,
        results.summary("lifetime"),
        results.survival("lifetime"),
    )
    large = table[table["point"] == 3]
    assert 0 < (left := np.isinf(large["lifetime"]).sum()) == summary["censored"][3] < 8
    assert summary["value"][3] == pytest.approx(large["lifetime_total"].sum() / (8 - left))
    assert curves[3].surviving[-1] == pytest.approx(left / 8)
    assert curves[1].median < 100 < curves[2].median < curves[3].median

    first = table.iloc[0]
    sim = fr.Simulation(SPLIT.replace(r=0.035), 50, int(first["seed"]))
    assert sim.advance_until(lambda sim: sim.imbalance >= 0.5, 10**6)
    assert first["lifetime"] == pytest.approx(sim.time)

    _, slow, quick = sweep_figures(results)
    assert (slow.key, quick.title) == ("lifetime-survival-1", "lifetime: survival, r = 0.05")
    assert quick["traders = 200, unfinished"]["y"] == pytest.approx([left / 8])
    assert b"</svg>" in card_file(quick, "svg")
    with pytest.raises(ValueError, match="share_1 has no survival curves"):
        results.survival("share_1")
