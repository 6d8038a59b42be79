"""The double-auction simulation against NumPy, a plain numba loop and Mesa."""

import os
import pickle
import subprocess
import sys
from importlib.util import find_spec

import numpy as np

from marketscope import fragmentation as fr
from tests.benchmarks.auction_baselines import WithNumba, WithNumpy, with_mesa
from tests.benchmarks.harness import compare, peak_bytes

HASWELL = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+f16c,+lzcnt,+movbe,+popcnt",
}


def spread_out(markets):
    return fr.Model(theta=np.linspace(0.3, 0.7, markets))


def race(size, model, traders, name="NumPy", rival=WithNumpy, target=20, work=3 * 10**5):
    """`work` is the number of trader-rounds that the rival is timed on."""
    rounds, their_rounds = max(5, 10**7 // max(traders, 2000)), max(1, work // traders)
    their_rounds = min(their_rounds, 500)
    ours, theirs = fr.Simulation(model, traders), rival(model, traders)
    theirs.advance(1)
    result = compare(
        "Auction simulation",
        f"{traders:,} traders, {size}, {rounds:,} rounds",
        lambda: ours.advance(rounds),
        name,
        lambda: theirs.advance(their_rounds),
        scale=rounds / their_rounds,
        repeats=1 if work < 10**5 or traders > 10**6 else 15,
        target=target,
    )
    result.peak_bytes = peak_bytes(lambda: fr.Simulation(model, traders).advance(3))
    result.note = (
        f"{result.seconds / rounds / traders * 1e9:.2f} ns a trader-round, "
        f"{result.peak_bytes / traders:,.0f} bytes a trader"
    )
    return result


def lifetime(traders, rounds=2000):
    """A run that is asked after every memory whether it is over, and never is."""
    model = fr.Model(theta=(0.3, 0.7), beta=5, r=0.05)
    return compare(
        "Run until a condition holds",
        f"{traders:,} traders, {rounds:,} rounds",
        lambda: fr.Simulation(model, traders).advance_until(lambda s: s.imbalance > 1, rounds),
        "NumPy, without the condition",
        lambda: WithNumpy(model, traders).advance(rounds),
    )


def haswell():
    """The usual case in a process of its own, because numba chooses its processor at import."""
    command = [sys.executable, "-m", __name__]
    done = subprocess.run(command, env=os.environ | HASWELL, stdout=subprocess.PIPE, check=True)
    return pickle.loads(done.stdout)


def two_threads():
    one, two = (fr.Simulation(fr.Model(), 10**6, threads=threads) for threads in (1, 2))
    return compare(
        "Auction simulation, two threads",
        "1,000,000 traders, 3 markets, 100 rounds",
        lambda: two.advance(100),
        "one thread",
        lambda: one.advance(100),
        repeats=5,
        target=1.7,
    )


def surcharge(what, markets=3, traders=20_000, policies=None, **fees):
    """Against the same run without fees or policies. Within 10% is a ratio of 0.91."""
    model, rounds = spread_out(markets), 2 * 10**7 // traders
    plain = fr.Simulation(model, traders)
    ours = fr.Simulation(model.replace(**fees), traders, policies=policies)
    return compare(
        f"Auction with {what}",
        f"{traders:,} traders, {markets} markets, {rounds:,} rounds",
        lambda: ours.advance(rounds),
        "without",
        lambda: plain.advance(rounds),
        repeats=30,
        target=0.91,
    )


def frame():
    sim = fr.Simulation(fr.Model()).advance(2000)
    classes = np.split(sim.attractions, 2)

    def with_numpy():
        for own in classes:
            np.bincount(own.argmax(axis=1))
            np.histogram2d(own[:, 0] - own[:, 1], own[:, 0] - own[:, 2], 64, [(-1, 1)] * 2)

    return compare(
        "Histogram and loyalty",
        "20,000 traders",
        lambda: (sim.histogram(), sim.loyalty()),
        "NumPy",
        with_numpy,
        repeats=20,
        target=2,
    )


def measure():
    usual = fr.Model()
    yield race("3 markets", usual, 20_000, target=35)
    yield race("3 markets", usual, 20_000, "plain numba loop", WithNumba, target=2)
    if find_spec("mesa"):
        yield race("3 markets", usual, 20_000, "Mesa", with_mesa, target=2, work=20_000)
    for traders in 200, 1000, 200_000, 10**6, 10**7:
        yield race("3 markets", usual, traders)
    yield from map(lifetime, (100, 5000))
    for markets in 2, 5, 8:
        yield race(f"{markets} markets", spread_out(markets), 20_000)
    yield race("β = 50", usual.replace(beta=50), 20_000)
    yield race("r = 0.2", usual.replace(r=0.2), 20_000)
    yield race("3 unequal classes", fr.Model(p_buy=(0.9, 0.5, 0.1), sizes=(1, 7, 2)), 12_345)
    fees = {"profit_fee": 0.1, "trade_fee": 0.05}
    for markets, traders in (3, 20_000), (3, 1000), (3, 10**6), (2, 20_000), (8, 20_000):
        yield surcharge("fees", markets, traders, **fees)
    for traders in 20_000, 1000:
        yield surcharge("adaptation", 3, traders, fr.Adaptive())
    yield surcharge("both", policies=fr.Adaptive(goal="revenue", adapt="both"), **fees)
    yield haswell()
    yield two_threads()
    yield frame()


if __name__ == "__main__":
    row = race("3 markets, code for Haswell", fr.Model(), 20_000, target=15)
    sys.stdout.buffer.write(pickle.dumps(row))
