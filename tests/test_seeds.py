"""Wherever a seed is taken, a generator or None will do, and the result says what was drawn."""

import inspect

import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.experiments.scorecards import scorecard
from marketscope.experiments.sweeps import Sweep
from marketscope.steps import finish
from tests.test_reference import DOCUMENTED

TWO, DAILY, HERD = fr.Model(theta=(0.5, 0.5), T=0.3), vo.HorizonModel(M=5), vo.HerdingModel()
RETURNS, FEW = np.random.default_rng(1).standard_t(4, 600) / 100, {"days": 1000, "runs": 2}


def table(result):
    return result.to_frame().to_csv()


# How to make each with a seed, and what to compare of it.
CALLS = {
    "Run": (fr.Run, repr),
    "Simulation": (lambda **s: fr.Simulation(TWO, 50, **s).advance(5), table),
    "auction_round": (lambda **s: fr.auction_round(TWO, **s), lambda it: it.price),
    "GameRound": (
        lambda **s: fr.GameRound(TWO, 50, 5, **s),
        lambda it: table(it.start().advance()),
    ),
    "LoneTrader": (
        lambda **s: fr.LoneTrader([0], **s),
        lambda it: str(it.advance(TWO, (1, 1), 0, 30)),
    ),
    "scan_memory": (
        lambda **s: fr.scan_memory(TWO, 50, predicted_r=[], simulated_r=[0.5], **s),
        table,
    ),
    "arrhenius": (lambda **s: fr.arrhenius(TWO, (1, 1), r=[0.2], runs=3, **s), table),
    "simulate": (lambda **s: DAILY.simulate(9, **s), table),
    "start": (DAILY.start, lambda it: table(it.advance(9))),
    "ensemble": (lambda **s: DAILY.ensemble(9, 2, **s), str),
    "measure_steps": (lambda **s: finish(DAILY.measure_steps(table, 9, 2, **s)), str),
    "ensemble_bands": (lambda **s: vo.ensemble_bands(DAILY, **FEW, **s), table),
    "scan_omega": (lambda **s: vo.scan_omega(HERD, [1], **FEW, **s), table),
    "scan_traders": (lambda **s: vo.scan_traders(HERD, n0s=[512], **FEW, **s), table),
    "scan_tails": (lambda **s: vo.scan_tails(DAILY, **FEW, **s), table),
    "scan_d": (
        lambda **s: vo.scan_d(vo.HorizonModel(B=0.08), [1.2], (1, 5), days=5000, runs=2, **s),
        table,
    ),
    "forecast": (lambda **s: vo.forecast(DAILY, RETURNS, 2, **s), table),
    "shuffled": (lambda **s: stats.shuffled(RETURNS, **s), lambda it: str(it.parts)),
    "scorecard": (lambda **s: scorecard(prices.builtin("fb"), DAILY, **s), repr),
    "Sweep": (lambda **s: Sweep("one-day", **s), lambda it: it.changes(0)),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_recorded_seed_repeats_the_result(name):
    make, numbers = CALLS[name]
    drawn, given = make(seed=None), make(seed=np.random.default_rng(5))
    assert given.seed == np.random.default_rng(5).integers(10**15) != drawn.seed
    assert numbers(drawn) == numbers(make(seed=drawn.seed)) != numbers(given)


def test_every_function_with_a_seed_is_tried():
    """`calibrate_omega` takes a second, and hands its seed to `scan_omega`."""
    functions = [each for each in DOCUMENTED.values() if inspect.isfunction(each)]
    seeded = [f.__name__ for f in functions if "seed" in inspect.signature(f).parameters]
    assert {name.removesuffix("_steps") for name in seeded} - CALLS.keys() == {"calibrate_omega"}


def test_sums_over_an_ensemble_are_plain():
    returns = DAILY.ensemble(9, 2)
    assert (type(returns.std()), type(returns.mean(axis=0))) == (np.float64, np.ndarray)
