import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketscope import jit
from marketscope import volatility as vo
from marketscope.fields import Choice, Whole
from marketscope.volatility.warm_up import warm_up

KINDS = [vo.HerdingModel, vo.OneDayModel, vo.HorizonModel]
kinds = pytest.mark.parametrize("kind", KINDS)


@kinds
@settings(max_examples=10)
@given(st.lists(st.integers(1, 400), min_size=1, max_size=6))
def test_a_seed_gives_one_run_however_the_days_are_split(kind, pieces):
    process = kind().start(seed=5)
    joined = np.concatenate([process.advance(days).returns for days in pieces])
    np.testing.assert_array_equal(joined, kind().simulate(sum(pieces), seed=5).returns)
    assert not np.array_equal(kind().simulate(50, 5).returns, kind().simulate(50, 6).returns)


@kinds
def test_a_run_of_an_ensemble_depends_on_seed_and_index_alone(kind):
    many = kind().ensemble(300, 7, seed=3, threads=2)
    np.testing.assert_array_equal(many[:5], kind().ensemble(300, 5, seed=3, threads=1))
    assert len(np.unique(many, axis=0)) == 7
    *_, (done, sums) = kind().measure_steps(lambda run: run.returns.sum(), 300, 7, 3, threads=2)
    assert (done, sums) == (1, pytest.approx(many.sum(axis=1)))


def test_long_runs_are_measured_in_several_steps_with_the_same_result():
    model = vo.HorizonModel(M=3000, B=0.02)
    steps = list(model.measure_steps(lambda run: run.returns[-1], 70_000, 2))
    assert len(steps) > 2
    assert steps[-1] == (1, model.ensemble(70_000, 2)[:, -1].tolist())


def test_skipped_days_are_simulated():
    process = vo.OneDayModel().start()
    process.skip(70_000)
    assert process.advance(1).returns == vo.OneDayModel().simulate(70_001).returns[-1]


def test_steps_give_the_days_so_far():
    steps = list(vo.OneDayModel().simulate_steps(150_000))
    assert len(steps) > 1
    assert [done for done, _ in steps] == [len(run) / 150_000 for _, run in steps]


@kinds
@pytest.mark.parametrize("size", [{"days": 0}, {"days": 2.5}, {"days": 10**9}, {"seed": -1}])
def test_bad_sizes_are_refused(kind, size):
    with pytest.raises(ValueError, match=next(iter(size))):
        kind().simulate(**size)


def test_an_ensemble_too_large_to_keep_is_refused():
    with pytest.raises(ValueError, match="at most 100,000,000 days"):
        vo.HorizonModel().ensemble(10**7, 100)


def random_model(kind, generator):
    """Each value at a bound, or anywhere between on a linear or a log scale."""
    values = {}
    for name, field in kind.fields().items():
        if isinstance(field, Choice):
            values[name] = str(generator.choice(list(field.options)))
            continue
        low, high = field.bounds
        share = generator.choice([0, 1, generator.random(), *10 ** generator.uniform(-5, 0, 3)])
        value = min(low + share * (high - low), high)
        values[name] = round(value) if isinstance(field, Whole) else value
    return kind(**values)


def kernel_versions():
    return sum(len(kernel.signatures) for kernel in jit.compiled)


@kinds
def test_any_parameters_give_finite_days_or_an_explosion_and_compile_nothing(kind):
    warm_up()
    compiled, generator, finished = kernel_versions(), np.random.default_rng(1), 0
    for _ in range(24):
        model = random_model(kind, generator)
        try:
            run = model.simulate(2000)
        except vo.ExplosionError:
            assert 0 < model.stability_limit().value < model.B, model
            continue
        finished += 1
        assert all(np.isfinite(values).all() for values in run.arrays().values()), model
        if kind is vo.HerdingModel:
            assert (abs(run.returns) <= run.trades).all(), model
            assert ((run.groups >= 1) & (run.groups <= model.n0) & (run.trades <= model.n0)).all()
            assert np.isfinite(model.conditional_variance([0, model.n0])).all(), model
    kind().ensemble(10, 5)
    assert finished >= 8
    assert kernel_versions() == compiled
