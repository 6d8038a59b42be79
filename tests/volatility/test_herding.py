import numpy as np
import pytest
from scipy.stats import chi2_contingency, norm

from marketscope import stats
from marketscope import volatility as vo
from tests.volatility import literal

TAILS = (0.001, 0.005, 0.01, 0.05)
SEED_SDS = np.array([0.13, 0.06, 0.04, 0.01])  # of the Hill exponent at 10⁶ days


@pytest.fixture(scope="module")
def run():
    return vo.HerdingModel().simulate(2 * 10**6, seed=1)


def test_stationary_values_of_the_markov_chain(run):
    assert abs(run.returns).mean() == pytest.approx(14.109, abs=0.05)
    assert run.returns.std() == pytest.approx(22.373, abs=0.12)
    assert (run.returns == 0).mean() == pytest.approx(0.1463, abs=0.001)
    assert run.trades.mean() == pytest.approx(31.539, abs=0.05)
    assert stats.acf(abs(run.returns), 10)[[1, 2, 10]] == pytest.approx(
        [0.297, 0.035, 0], abs=0.004
    )


@pytest.mark.parametrize(
    ("series", "exact"),
    [("returns", (4.32, 4.06, 3.83, 3.04)), ("trades", (4.90, 4.72, 4.52, 3.88))],
)
def test_tail_exponents_of_the_markov_chain(run, series, exact):
    measured = np.array([stats.hill(getattr(run, series), tail).exponent for tail in TAILS])
    assert (abs(measured - exact) < 2.5 * SEED_SDS + 0.005).all(), measured


@pytest.mark.parametrize(
    ("change", "exponent"),
    [
        ({"n0": 2**8}, 3.92),
        ({"n0": 2**12}, 3.75),
        ({"n0": 2**14}, 3.74),
        ({"omega": 0.8}, 3.10),
        ({"omega": 1.2}, 4.73),
    ],
)
def test_tail_exponent_against_the_parameters(change, exponent):
    returns = vo.HerdingModel(**change).simulate(10**6).returns
    assert stats.hill(returns, 0.01).exponent == pytest.approx(exponent, abs=0.13)


def test_returns_that_pile_up_at_n0_have_no_exponent():
    with pytest.raises(stats.NoExponentError, match="pile up at the largest, 1024"):
        stats.hill(vo.HerdingModel(omega=0.4).simulate(50_000).returns)


@pytest.mark.parametrize("parameters", [(12, 0.15, 1.0, 1.0), (7, 0.45, 0.6, 3.0)])
def test_four_draws_have_the_law_of_placing_every_trader(parameters):
    n0, days = parameters[0], 30_000
    model = vo.HerdingModel(**dict(zip(("n0", "p", "omega", "b"), parameters, strict=True)))
    ours = model.simulate(days)
    theirs = literal.herding(np.random.default_rng(2), *parameters, days)
    # Every other day, with what came before it: (yesterday large?, r, N).
    cells = [
        ((abs(r[:-1:2]) > 2) * (2 * n0 + 1) + r[1::2] + n0) * (n0 + 1) + trades[1::2]
        for r, trades in ((ours.returns, ours.trades), theirs)
    ]
    table = np.array([np.bincount(each, minlength=4 * (n0 + 1) ** 2) for each in cells])
    assert chi2_contingency(table[:, table.sum(axis=0) >= 20]).pvalue > 0.001


@pytest.mark.parametrize(
    "model",
    [vo.HerdingModel(), vo.HerdingModel(n0=2**20, p=0.2, omega=0.7, b=4), vo.HerdingModel(b=0)],
)
def test_the_exact_variance_matches_the_simulation(model):
    returns = model.simulate(200_000).returns
    sizes, index = np.unique(abs(returns[:-1]), return_inverse=True)
    ratios = returns[1:] ** 2 / model.conditional_variance(sizes)[index]
    assert abs(ratios.mean() - 1) < 4 * ratios.std() / len(ratios) ** 0.5 < 0.04


@pytest.mark.parametrize(("n0", "b", "size"), [(50, 9, 20), (50, 1, 0), (10**6, 500, 3)])
def test_the_exact_variance_is_the_sum_over_all_group_counts(n0, b, size):
    mean, counts = n0 / max(size, 1), np.arange(1, n0 + 1)
    chances = np.diff(norm.cdf(counts[:-1] + 0.5, mean, (b * mean) ** 0.5), prepend=0, append=1)
    expected = 2 * 0.0154 * n0 * (1 + (n0 - 1) * np.sum(chances / counts))
    assert vo.HerdingModel(n0=n0, b=b).conditional_variance(size) == pytest.approx(expected, 1e-8)


def test_variance_link_follows_the_exact_formula_and_eq_8_only_roughly(run):
    link = vo.variance_link(run.returns)
    exact = vo.HerdingModel().conditional_variance(link.yesterday)
    eq_8 = vo.OneDayModel().conditional_variance(link.yesterday)
    assert np.mean((link.low < exact) & (exact < link.high)) > 0.8
    assert link.variance[0] / eq_8[0] == pytest.approx(2, rel=0.03)
    middle = (link.yesterday > 20) & (link.yesterday < 60)
    assert link.variance[middle] == pytest.approx(eq_8[middle], rel=0.15)


def test_variance_link_of_a_still_market_is_empty():
    assert len(vo.variance_link(np.zeros(100)).days) == 0


def test_the_traders_of_a_day_add_up_to_it_and_act_with_their_group(run):
    for day in range(100):
        groups, actions = vo.HerdingModel().traders(run, day)
        assert (len(actions), actions.sum()) == (1024, run.returns[day])
        assert abs(actions).sum() == run.trades[day]
        assert groups.max() < run.groups[day]
        assert len(set(zip(groups, actions, strict=True))) == len(set(groups))


@pytest.mark.parametrize(("V_f", "p"), [(0.2, 0.0174), (0.4, 0.0154), (0.8, 0.0115)])
def test_p_from_the_papers_velocities(V_f, p):
    assert vo.Velocities(V_f=V_f).p == pytest.approx(p, abs=1e-4)


@pytest.mark.parametrize(
    ("values", "message"),
    [({"V": 0.2}, "less than the institutions"), ({"institutional": 0.999}, "one trade a day")],
)
def test_impossible_velocities_are_refused(values, message):
    with pytest.raises(ValueError, match=message):
        vo.Velocities(**values)
