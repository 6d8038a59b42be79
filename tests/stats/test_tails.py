import numpy as np
import pytest
from scipy.stats import norm

from marketscope import stats

PARETO = 1 + np.random.default_rng(1).pareto(3, 50_000)


def test_ties_share_one_point():
    x, probability = stats.tail_distribution([1, -1, 2, 2, 3, -3])
    assert x.tolist() == [1, 2, 3]
    assert probability == pytest.approx([1, 2 / 3, 1 / 3])


def test_zeros_count_but_get_no_point():
    x, probability = stats.tail_distribution([0, 0, 1, 2])
    assert (x.tolist(), probability.tolist()) == ([1, 2], [0.5, 0.25])
    assert len(stats.tail_distribution([0, 0]).x) == 0


@pytest.mark.parametrize("values", [PARETO, np.floor(PARETO) - 1])
def test_a_thinned_tail_lies_on_the_whole_one_and_keeps_its_ends(values):
    x, probability = stats.tail_distribution(values, points=50)
    assert len(x) <= 50
    assert (x[0], x[-1]) == (values[values > 0].min(), values.max())
    assert probability == pytest.approx([np.mean(values >= each) for each in x])
    assert probability == pytest.approx(stats.tail_probability(values, x))


def test_gaussian_tail():
    assert stats.gaussian_tail([0, 1.96 * 2], sd=2) == pytest.approx([1, 0.05], abs=1e-4)
    assert stats.gaussian_tail(3, 2, 1) == pytest.approx(norm.sf(3, 1, 2) + norm.cdf(-3, 1, 2))


@pytest.mark.parametrize("tail", [0.001, 0.01, 0.3, 0.99])
def test_hill_is_the_textbook_formula(tail):
    falling, k = np.sort(PARETO)[::-1], round(tail * len(PARETO))
    fit = stats.hill(PARETO * (-1) ** np.arange(len(PARETO)), tail)
    assert fit.exponent == pytest.approx(k / np.log(falling[:k] / falling[k]).sum())
    assert (fit.count, fit.threshold) == (k, falling[k])
    assert fit.curve([fit.threshold, 2 * fit.threshold]) == pytest.approx(
        [tail, tail * 2**-fit.exponent]
    )


def test_hill_survives_a_period_that_fools_its_probe():
    values = PARETO.copy()
    values[::31] *= 1000
    falling = np.sort(values)[::-1]
    assert stats.hill(values, 0.1).threshold == falling[5000]


@pytest.mark.filterwarnings("ignore")
def test_hill_agrees_with_powerlaw():
    import powerlaw

    values = 1 + np.random.default_rng(2).pareto(1.5, 5000)
    fit = stats.hill(values, 0.1)
    theirs = powerlaw.Fit(values[values > fit.threshold], xmin=fit.threshold, verbose=False)
    assert fit.exponent == pytest.approx(theirs.power_law.alpha - 1, rel=2e-3)


def test_ties_are_all_taken_and_measured_from_half_a_step_below():
    whole = np.round(4 * PARETO)
    fit = stats.hill(whole, 0.05)
    u = np.sort(whole)[-2500]
    taken = whole[whole >= u]
    assert (fit.threshold, fit.count) == (u - 0.5, len(taken))
    assert fit.exponent == pytest.approx(1 / np.log(taken / (u - 0.5)).mean())
    assert fit.exponent == pytest.approx(3, abs=0.12)


@pytest.mark.parametrize("values", [PARETO, np.round(4 * PARETO)])
@pytest.mark.parametrize("unit", [100, 1e-200, 1e200])
def test_hill_ignores_units(values, unit):
    fit, scaled = stats.hill(values), stats.hill(unit * values)
    assert (scaled.exponent, *scaled.interval) == pytest.approx((fit.exponent, *fit.interval))


def test_the_hill_plot_is_hill_at_each_tail():
    plot = stats.hill_plot(PARETO, points=12)
    fits = [stats.hill(PARETO, tail) for tail in plot.tail]
    expected = [(fit.exponent, *fit.interval) for fit in fits]
    np.testing.assert_allclose(np.transpose([plot.exponent, plot.low, plot.high]), expected)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (PARETO[:200], "only 2 of the 200"),
        (np.minimum(PARETO, 6), "pile up at the largest, 6"),
        (np.ones(1000), "no tail"),
        (np.r_[np.zeros(5000), 1, 2, 3], "no tail"),
    ],
)
def test_a_series_without_a_tail_exponent_says_why(values, message):
    with pytest.raises(stats.NoExponentError, match=message):
        stats.hill(values)


@pytest.mark.parametrize("tail", [0, 1, 5, float("nan")])
def test_the_tail_must_be_a_share(tail):
    with pytest.raises(ValueError, match="between 0 and 1"):
        stats.hill(PARETO, tail)
