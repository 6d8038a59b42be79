import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketscope.fragmentation.population.chain import stationary_masses
from marketscope.fragmentation.population.elimination import eliminated_band, log_occupation
from marketscope.fragmentation.population.relaxation import implicit_step


def line(nodes):
    targets = np.arange(nodes)[:, None] + np.array([-1, 1])
    targets[-1, 1] = -1
    return targets


@given(st.integers(2, 90), st.integers(1, 40), st.integers(0, 1000))
def test_occupation_matches_a_dense_solve(nodes, widest, seed):
    random = np.random.default_rng(seed)
    far = 1 + random.integers(1, widest + 1, (nodes, 2))
    targets = np.arange(nodes)[:, None] + np.c_[-np.ones(nodes, int), np.ones(nodes, int), far]
    targets[:, 3] -= 2 * far[:, 1]
    targets[(targets < 0) | (targets >= nodes)] = -1
    rates, (leak, source) = random.random((nodes, 4)), random.random((2, nodes))
    matrix = np.diag(leak + (rates * (targets >= 0)).sum(axis=1))
    for node, jump in np.argwhere(targets >= 0):
        matrix[targets[node, jump], node] -= rates[node, jump]
    masses = np.exp(log_occupation(eliminated_band(targets, rates, leak), source))
    assert masses == pytest.approx(np.linalg.solve(matrix, source), rel=1e-10)


@pytest.mark.parametrize("barrier", [10, 100, 3000])
def test_two_wells_keep_their_weights_however_rare_the_crossings(barrier):
    x = np.linspace(-1.3, 1.3, 2001)
    energy = barrier * (x**2 - 1) ** 2 + 0.5 * x
    targets = line(len(x))
    rates = np.exp((energy[:, None] - energy[targets]) / 2)
    exact = np.exp(-energy) / np.exp(-energy).sum()
    assert stationary_masses(targets, rates) == pytest.approx(exact, rel=1e-8, abs=1e-200)


@given(st.integers(1, 9), st.integers(0, 1000))
def test_an_implicit_step_solves_its_system_and_knows_its_direction(size, seed):
    random = np.random.default_rng(seed)
    jacobian, residual = random.normal(size=(size, size)), random.normal(size=size)
    step, forward = implicit_step(jacobian, residual, 2.0)
    matrix = np.eye(size) / 2 - jacobian
    assert matrix @ step == pytest.approx(residual, abs=1e-8)
    assert forward == (np.linalg.det(matrix) > 0)
