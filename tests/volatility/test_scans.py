import numpy as np
import pytest

from marketscope import stats
from marketscope import volatility as vo


def test_a_point_is_the_mean_over_the_ensemble():
    scan = vo.scan_omega(vo.HerdingModel(), (0.9, 1.2), tail=0.02, days=5000, runs=3, seed=4)
    runs = vo.HerdingModel(omega=1.2).ensemble(5000, 3, seed=4)
    expected = stats.ensemble_mean([stats.hill(run, 0.02).exponent for run in runs])
    assert scan.curve("omega", "returns")[:, 1] == pytest.approx([1.2, *expected])


def test_a_point_without_an_exponent_is_noted_and_left_off_the_curve():
    scan = vo.scan_omega(vo.HerdingModel(), (0.3, 1), days=20_000, runs=2)
    assert scan.curve("omega", "trades")[0].tolist() == [1]
    assert "no exponent in 2 of 2 runs" in scan.points[0].note


def test_the_exponent_hardly_depends_on_the_traders():
    scan = vo.scan_traders(vo.HerdingModel(), n0s=(2**8, 2**14), V_fs=(0.2, 0.8), runs=3)
    for V_f in (0.2, 0.8):
        n0, exponents, _, _ = scan.curve("n0", "returns", {"V_f": V_f})
        assert n0.tolist() == [2**8, 2**14]
        assert exponents == pytest.approx(3.8, abs=0.35)


def test_gamma1_against_d_and_an_unstable_point():
    ds = (0.9, 1.12, 1.2, 1.3, 1.4, 1.5)
    scan = vo.scan_d(vo.HorizonModel(), ds, (10, 500), log_lags=True, days=10**6, runs=2)
    assert "exploded" in scan.points[0].note
    assert scan.curve("d", "gamma1")[1] == pytest.approx([0.23, 0.43, 0.69, 0.86, 0.82], abs=0.1)


def test_gamma1_just_below_the_limit():
    scan = vo.scan_d(vo.HorizonModel(), [1.05], (10, 500), log_lags=True, days=10**6, runs=4)
    assert scan.points[0].exponents["gamma1"].value == pytest.approx(0.19, abs=0.1)


def test_progress_rises_to_one():
    progress = [done for done, _ in vo.scan_d_steps(vo.HorizonModel(), days=2000, runs=5)]
    assert progress[-1] == 1
    assert (np.diff(progress) > 0).all()


def test_bands_of_a_model_without_memory_have_no_gammas():
    bands = vo.ensemble_bands(vo.OneDayModel(), 5000, runs=40, max_lag=50)
    assert set(bands.exponents) == {"hill"}
    assert (bands.runs, len(bands.absolute.x)) == (40, 51)
    laplace = np.exp(-np.sqrt(2) * bands.tail.x)
    seen = laplace > 1e-3
    assert ((bands.tail.low < laplace) & (laplace < bands.tail.high))[seen].all()


def test_bands_for_a_pool_come_from_pooled_runs():
    model = vo.HorizonModel()
    bands = vo.ensemble_bands(model, (1000, 2000), runs=3, max_lag=100)
    pools = [stats.pool([run[:1000], run[1000:]]) for run in model.ensemble(3000, 3)]
    assert bands.days == 3000
    assert bands.exponents["hill"].value == np.median([stats.hill(each).exponent for each in pools])
    curves = [stats.return_acfs(each, 100).absolute for each in pools]
    np.testing.assert_allclose(bands.absolute.high, np.max(curves, axis=0))
