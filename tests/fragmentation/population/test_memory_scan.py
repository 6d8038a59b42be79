import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope_app.plots.markets.memory_length import memory_length_plot, memory_loyalty_plot


@pytest.fixture(scope="module")
def scan():
    rates = {"predicted_r": (0.002, 0.03, 0.005), "simulated_r": (0.03, 0.005)}
    return fr.scan_memory(fr.Model(), traders=2000, **rates)


def test_a_settled_run_lies_on_equation_4_and_a_slow_one_is_marked(scan):
    assert scan.predicted_r.tolist() == [0.03, 0.005, 0.002]
    assert scan.settled.tolist() == [True, False]
    assert scan.orders.simulated[0] == pytest.approx(scan.orders.predicted[0], abs=0.03)


def test_a_strong_group_levels_off_and_a_weak_one_fades(scan):
    strong, _, weak = scan.loyalty.predicted[-1]
    assert strong == pytest.approx(scan.loyalty.limit[0], rel=0.2)
    assert scan.loyalty.limit[2] == 0
    assert weak < 1e-5


def test_the_figures_show_all_three_routes(scan):
    orders, loyalty = memory_length_plot(scan), memory_loyalty_plot(scan)
    assert orders["Eq. 4"][1]["y"] == pytest.approx(100 * scan.orders.predicted[:, 1])
    assert set(orders["Simulated"]["x"]) == {0.03}
    assert set(orders["Not settled"]["x"]) == {0.005}
    limits = dict(zip(loyalty["r → 0"]["name"], loyalty["r → 0"]["y"], strict=True))
    assert limits["r → 0, market 1"] == pytest.approx(2.1, abs=0.05)
    assert "r → 0, market 3" not in limits
    assert not memory_length_plot(None).data


def test_four_markets_go_without_equation_4_and_every_step_can_be_drawn():
    model = fr.Model(theta=(0.3, 0.4, 0.5, 0.7))
    done, scans = zip(*fr.scan_memory_steps(model, 500, simulated_r=(0.2,)), strict=True)
    assert list(done) == sorted(done)
    assert np.isnan(scans[-1].orders.predicted).all()
    assert scans[-1].orders.simulated.sum() == pytest.approx(1)
    assert memory_loyalty_plot(scans[0])["r → 0"]["y"] == []


def test_the_scan_is_the_same_on_one_core(scan, monkeypatch):
    monkeypatch.setattr("marketscope.threads.CORES", 1)
    alone = fr.scan_memory(fr.Model(), 2000, predicted_r=(), simulated_r=scan.simulated_r)
    assert alone.settled.tolist() == scan.settled.tolist()
    assert alone.orders.simulated.tolist() == scan.orders.simulated.tolist()
