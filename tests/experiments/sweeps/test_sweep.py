import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as distributions

from marketscope import __version__, stats
from marketscope import fragmentation as fr
from marketscope import volatility as vo
from marketscope.experiments.sweeps import STUDIES, Sweep
from marketscope_app.scenario import Scenario

SMALL = {"traders": 200, "rounds": 100}


def table(*arguments, **options):
    return Sweep(*arguments, **options).run(workers=0).table


@pytest.mark.parametrize(
    ("name", "given", "values"),
    [
        ("T", "0.1:0.4:4", [0.1, 0.2, 0.3, 0.4]),
        ("T", "1/4, 0.5", [0.25, 0.5]),
        ("T", np.array([0.2, 0.3]), [0.2, 0.3]),
        ("r", "0.001:0.1:3:log", [0.001, 0.01, 0.1]),
        ("traders", "100:1000:3:log", [100, 316, 1000]),
        ("traders", np.arange(5, 7), [5, 6]),
        ("theta", "0.3,0.7; 0.3,0.5,0.7", [(0.3, 0.7), (0.3, 0.5, 0.7)]),
        ("p_buy", "0.9,0.1", [(0.9, 0.1)]),
        ("beta", "3,4;5", [(3, 4), 5]),
    ],
)
def test_values_as_people_give_them(name, given, values):
    assert Sweep("simulation", {name: given}).vary == {name: values}


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["simulaton"], {}, "did you mean 'simulation'"),
        (["simulation", {"tradres": [5]}], {}, "did you mean 'traders'"),
        (["simulation", {"theta_2": "0:2:3"}], {}, "from 0 to 1, not 2"),
        (["simulation", {"theta_4": [0.5]}], {}, "entries 1 to 3"),
        (["simulation", {"T": "0,1"}], {}, "T must be a number from 0.0001 up"),
        (["simulation", {"T": "0.1:0.3:0.05"}], {}, "counts the values"),
        (["simulation", {"T": "0.1:0.3"}], {}, "FIRST:LAST:COUNT"),
        (["simulation", {"delta": "0:1:3:log"}], {}, "above 0"),
        (["simulation", {"T": 0.2}], {}, "a list of values"),
        (["simulation", {"T": ""}], {}, "needs 1 to"),
        (["simulation", {"T": [1]}, {"beta": 2}], {}, "not both"),
        (["simulation", {"r": [1]}, {"r": 1}], {}, "both varied and fixed"),
        (["simulation", {"seed": [1, 2]}], {}, "replicates instead"),
        (["simulation", {"T": "1:2:9999", "r": "0.1:1:9999"}], {}, "at most 10,000,000 runs"),
        (["simulation", {"T": [1], "r": [0.1, 1]}], {"together": [["T", "r"]]}, "equally many"),
        (["simulation", {"T": [1]}], {"together": [["T", "r"]]}, "not 'r'"),
        (["simulation"], {"replicates": 0}, "replicates must be"),
        (["classify"], {"replicates": 2}, "no random numbers"),
    ],
)
def test_slips_are_refused_before_anything_runs(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        Sweep(*arguments, **options)


@given(
    st.sampled_from(["T", "T_1", "theta", "theta_2", "traders", "r"]),
    st.text("0123456789.,;:-e/ loginfa", max_size=12),
)
def test_any_text_gives_a_sweep_or_a_message(name, text):
    try:
        sweep = Sweep("simulation", {name: text})
    except ValueError as error:
        assert name.partition("_")[0] in str(error)  # noqa: PT017
    else:
        assert sweep.runs == len(sweep.vary[name]) > 0


def test_a_row_holds_all_that_is_needed_to_repeat_its_run():
    rows = table("simulation", {"T": [0.2, 0.3], "theta_2": [0.4, 0.6]}, SMALL, replicates=2)
    assert rows[["T", "theta_2", "replicate"]].to_numpy().tolist() == [
        [T, theta, replicate] for T in (0.2, 0.3) for theta in (0.4, 0.6) for replicate in (0, 1)
    ]
    assert rows.seed.is_unique
    assert rows.share_1.is_unique
    row = rows.iloc[5]
    model = fr.Model(theta=(row.theta_1, row.theta_2, row.theta_3), beta=row.beta, r=row.r)
    sim = fr.Simulation(model, row.traders, row.seed).advance(row.rounds)
    assert (row.loyalty_2_3, row.version) == (sim.loyalty()[1, 2], __version__)
    assert row.share_2 == pytest.approx(sim.history.shares[75:, 1].mean())
    assert row.ratio_1 == pytest.approx(sim.history.ratios[75:, 0].mean(), rel=0.1)


def test_another_seed_shares_no_stream():
    sweeps = (Sweep("horizon", replicates=500, seed=seed) for seed in (1, 2, 3))
    assert len({sweep.changes(run)["seed"] for sweep in sweeps for run in range(500)}) == 1500


def test_parameters_can_move_together():
    vary = {"theta_1": "0.1:0.3:3", "T": [0.3, 0.4], "theta_3": "0.9:0.7:3"}
    rows = table("homogeneous-state", vary, together=[("theta_1", "theta_3")])
    assert (rows.theta_1 + rows.theta_3).tolist() == pytest.approx([1] * 6)


def test_points_may_differ_in_their_columns_or_clash():
    rows = table("homogeneous-state", {"theta": "0.3,0.7;0.3,0.5,0.7"})
    assert rows.ratio_3.isna().tolist() == [True, False]
    rows = table("one-day", {"first_lag": [200, 5]}, {"days": 2000})
    assert "last_lag must be" in rows.error[0]
    assert rows.first_lag.tolist() == [200, 5]
    assert rows.sd.notna().tolist() == [False, True]


def test_a_scenario_supplies_the_rest():
    changes = {"horizon.d": 1.3, "sample.days": 3000, "estimators.tail": 0.05, "sample.seed": 7}
    sweep = Sweep("horizon", {"B": [0.06]}, scenario=Scenario().edit(changes))
    row = sweep.run(workers=0).table.iloc[0]
    returns = vo.HorizonModel(d=1.3, B=0.06).simulate(3000, row.seed).returns
    assert (sweep.seed, row.hill) == (7, stats.hill(returns, 0.05).exponent)


@pytest.mark.parametrize("name", [name for name in STUDIES if name != "rigged"])
def test_every_study_gives_its_headline(name):
    results = Sweep(name, fixed=SMALL if name == "simulation" else {}).run(workers=0)
    assert results.converged.all()
    assert results.table[results.family(STUDIES[name].headline)].notna().all(axis=None)
    assert "0 failed" in repr(results)


def test_thresholds_are_those_of_the_theory():
    row = table("thresholds", fixed={"theta": "0.3,0.47,0.7"}).iloc[0]
    found = [row.appears_1_1, row.appears_2_3, row.appears_2_1, row.appears_1_3]
    assert found == pytest.approx([0.2455, 0.2289, 0.2066, 0.1987], abs=5e-4)


def test_the_summary_has_students_interval():
    results = Sweep("simulation", {"T": [0.2, 0.3]}, SMALL, replicates=5).run(workers=0)
    shares, point = results.table.share_1[5:], results.summary("share_1").iloc[1]
    interval = distributions.ttest_1samp(shares, 0).confidence_interval()
    assert point.tolist() == pytest.approx([0.3, shares.mean(), *interval, 5, 0, False, True])
    assert results.family("loyalty") == [f"loyalty_{c}_{m}" for c in (1, 2) for m in (1, 2, 3)]
    assert results.family("loyalty_2") == ["loyalty_2_1", "loyalty_2_2", "loyalty_2_3"]
    with pytest.raises(ValueError, match="did you mean 'share'"):
        results.family("shar")
