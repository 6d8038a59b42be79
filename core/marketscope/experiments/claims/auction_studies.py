"""The computations behind the first paper's claims."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from marketscope import fragmentation as fr
from marketscope import stats
from marketscope.arrays import Floats
from marketscope.experiments.claims.claim import Study
from marketscope.experiments.claims.rules import about
from marketscope.fragmentation.phases.thresholds import Thresholds, thresholds_steps
from marketscope.steps import Steps

Biases = tuple[float, ...]

FAIR, TWO, MIRRORED = (0.5, 0.5, 0.5), (0.3, 0.7), (0.3, 0.5, 0.7)
SPAN = (0.15, 0.3)  # of 1/β in the phase diagrams
HEIGHTS = (0.3, 0.27, 0.24, 0.21, 0.18, 0.15)
THRESHOLD_ERROR = 2e-5
TRADERS, SEEDS = 20_000, (1, 2, 3, 4)
RATES = (0.02, 0.01, 0.005)
LOOKS = 20  # at a simulation, evenly spaced


def model(theta: Biases, inverse_beta: float = 0.2, r: float = 0.01) -> fr.Model:
    return fr.Model(theta=theta, beta=1 / inverse_beta, r=r, p_buy=(0.8, 0.2))


def named(theta: Biases, inverse_beta: float | None = None) -> str:
    biases = f"θ = ({', '.join(f'{bias:g}' for bias in theta)})"
    return biases if inverse_beta is None else f"{biases}, 1/β = {inverse_beta:g}"


def _line(first: float, last: float, step: float, at: Callable[[float], Biases]) -> list[Biases]:
    values = np.arange(first, last + step / 2, step).tolist()
    return [tuple(round(bias, 6) for bias in at(value)) for value in values]


FIGURE_3 = tuple(_line(0.02, 0.47, 0.03, lambda x: (x, 0.5, 1 - x)))
STRIP = tuple(_line(0.48, 0.495, 0.005, lambda x: (x, 0.5, 1 - x)))
FIGURE_4 = tuple(_line(0.32, 0.68, 0.02, lambda x: (0.3, x, 0.7)))
FIGURE_6 = tuple(_line(0, 1, 0.02, lambda x: (0.3, 0.5, x)))


def thresholds(*biases: Biases, span: tuple[float, float] = SPAN) -> Study:
    """The thresholds of each set of markets, by the paper's method."""
    return Study(_thresholds, (biases, span), 0.05 * len(biases))


def _thresholds(biases: Sequence[Biases], span: tuple[float, float]) -> Steps[dict]:
    found: dict[Biases, Thresholds] = {}
    for count, theta in enumerate(biases):
        for done, line in thresholds_steps(model(theta), span):
            found[theta] = line
            yield (count + done) / len(biases), found


def classified(biases: Sequence[Biases], heights: Sequence[float] = HEIGHTS) -> Study:
    """The paper's method on a grid."""
    return Study(_classified, (tuple(biases), tuple(heights)), 0.002 * len(biases) * len(heights))


def _classified(biases: Sequence[Biases], heights: Sequence[float]) -> Steps[dict]:
    found: dict[str, fr.Classification] = {}
    for theta in biases:
        for height in heights:
            found[named(theta, height)] = fr.classify(model(theta, height))
        yield len(found) / len(biases) / len(heights), found


def limits(biases: Sequence[Biases], heights: Sequence[float] = HEIGHTS) -> Study:
    """The self-consistent state for r → 0 on a grid; `heights` fall."""
    return Study(_limits, (tuple(biases), tuple(heights)), 0.005 * len(biases) * len(heights))


def _limits(biases: Sequence[Biases], heights: Sequence[float]) -> Steps[dict]:
    found: dict[str, fr.LongMemoryState] = {}
    for theta in biases:
        column = fr.long_memory_column(model(theta), [1 / height for height in heights])
        for height, state in zip(heights, column, strict=True):
            found[named(theta, height)] = state
            yield len(found) / len(biases) / len(heights), found


def _random_limits(count: int) -> Steps[dict]:
    found: dict[str, fr.LongMemoryState] = {}
    random = np.random.default_rng(1)
    for case in range(count):
        markets, classes = random.integers(2, 5), random.integers(2, 4)
        here = fr.Model(
            theta=random.uniform(0.2, 0.8, markets),
            p_buy=random.uniform(0.1, 0.9, classes),
            beta=1 / random.uniform(0.15, 0.25),
        )
        for done, state in fr.long_memory_state_steps(here):
            found[f"random model {case + 1}"] = state
            yield (case + done) / count, found


RANDOM_LIMITS = Study(_random_limits, (40,), 0.8)


def _edge(holds: Callable[[float], bool], yes: float, no: float, error: float) -> Steps:
    """Where `holds` stops holding, by bisection; None if the two ends don't differ."""
    if not holds(yes) or holds(no):
        yield 1.0, None
        return
    while abs(yes - no) > 2 * error:
        middle = (yes + no) / 2
        yes, no = (middle, no) if holds(middle) else (yes, middle)
        yield error / abs(yes - no), None
    yield 1.0, about((yes + no) / 2, error)


def _centre_is_stable(inverse_beta: float) -> bool:
    points = fr.Landscape(model(FAIR, inverse_beta), np.ones(3)).fixed_points
    return not min(points, key=lambda point: abs(point.position).max()).unstable_directions


CENTRE = Study(_edge, (_centre_is_stable, 0.25, 0.2, THRESHOLD_ERROR))


def _strong_edge(lowest: float) -> Steps:
    def strong(theta_2: float) -> bool:
        return fr.classify(model((0.3, theta_2, 0.7), lowest)).regime == "strong"

    return _edge(strong, 0.43, 0.5, 2e-4)


def strong_edge(lowest: float) -> Study:
    """The θ₂ at which Fig. 4's strong zone ends, at the height 1/β = `lowest`."""
    return Study(_strong_edge, (lowest,))


def densities(theta: Biases, inverse_beta: float) -> Study:
    """Eq. 4 at each of `RATES`."""
    return Study(_densities, (theta, inverse_beta), 0.6)


def _densities(theta: Biases, inverse_beta: float) -> Steps[dict]:
    found: dict[float, fr.StationaryDensity] = {}
    for count, r in enumerate(RATES):
        for done, density in fr.stationary_density_steps(model(theta, inverse_beta, r)):
            found[r] = density
            yield (count + done) / len(RATES), found


class Simulated(NamedTuple):
    """One run."""

    loyalty: Floats  # (classes, markets), at the end
    ratios: Floats  # (LOOKS, markets), the mean f in each part of the run


def simulated(theta: Biases, inverse_beta: float, rounds: int) -> Study:
    """A run of the paper's size for each of `SEEDS`."""
    return Study(_simulated, (theta, inverse_beta, rounds), 3e-4 * rounds)


def _simulated(theta: Biases, inverse_beta: float, rounds: int) -> Steps[list[Simulated]]:
    runs: list[Simulated] = []
    for seed in SEEDS:
        simulation = fr.Simulation(model(theta, inverse_beta), TRADERS, seed)
        for done, _ in simulation.advance_steps(rounds):
            yield (len(runs) + done) / len(SEEDS), runs
        ratios = simulation.history.ratios[-rounds:].reshape(LOOKS, -1, len(theta)).mean(axis=1)
        runs.append(Simulated(simulation.loyalty(), ratios))
    yield 1.0, runs


class Increments(NamedTuple):
    """One round's change of x = (A₁ − A₂, A₁ − A₃), divided by r, for traders who stand at x."""

    land: fr.Landscape
    x: Floats
    means: list[stats.Estimate]
    squares: list[stats.Estimate]
    product: stats.Estimate


def _increments(traders: int, rounds: int) -> Steps[Increments | None]:
    # At this r a trader hardly moves in so few rounds, so all of them sample the same point.
    here, ratios, x = model(MIRRORED, 0.25, r=1e-4), (1.2, 1.0, 0.8), np.array([-0.8, -0.7])
    moments = []
    for seed in range(traders):
        path = fr.LoneTrader(x, seed).advance(here, ratios, 0, rounds)
        steps = np.diff(path, axis=0) / here.r
        moments.append([*steps.mean(0), *(steps**2).mean(0), steps.prod(axis=1).mean()])
        yield seed / traders, None
    found = [stats.ensemble_mean(column) for column in np.transpose(moments)]
    yield 1.0, Increments(fr.Landscape(here, ratios), x, found[:2], found[2:4], found[4])


INCREMENTS = Study(_increments, (500, 100), 0.2)
