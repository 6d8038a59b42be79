"""Eq. 4 against long simulations: `python -m tests.benchmarks.study_density cases|error|stays`."""

import sys

import numpy as np

from marketscope import fragmentation as fr
from marketscope.fragmentation.auction.loyalty import loyalty_margin

TRADERS = 8000
AGREEMENT = 0.02
LOOKS = 20


def random_models(count, seed):
    """Every fourth has two markets. Ranges cover all three regimes."""
    random = np.random.default_rng(seed)
    for case in range(count):
        yield fr.Model(
            theta=random.uniform(0.2, 0.8, 2 if case % 4 == 3 else 3).round(2),
            beta=1 / round(random.uniform(0.17, 0.32), 3),
            r=round(random.uniform(0.01, 0.03), 3),
            p_buy=(round(random.uniform(0.6, 0.95), 2), round(random.uniform(0.05, 0.4), 2)),
        )


def looks(simulation, duration):
    """Run for `duration` in t, and pause now and then in the second half."""
    rounds = round(duration / simulation.model.r / 2 / LOOKS)
    simulation.advance(LOOKS * rounds).restart_loyalty_times()
    return (simulation.advance(rounds) for _ in range(LOOKS))


def mean_loyalty(simulation, duration):
    return np.mean([now.loyalty() for now in looks(simulation, duration)], axis=0)


def turnover(density):
    """The time in which each class's loyalty groups, but for its most lasting, are renewed."""
    times = np.where(density.loyalty > 0.01, density.loyalty_times, 0)
    return np.sort(times)[:, -2].max()


def misplaced(density, attractions):
    """The share of the worse class that is not where the density puts it, on boxes of 3 cells."""
    spacing = density.axes[0][1] - density.axes[0][0]
    edges = [axis[0] - spacing / 2 + 3 * spacing * np.arange(len(axis)) for axis in density.axes]
    nodes = np.stack(np.meshgrid(*density.axes, indexing="ij"), axis=-1).reshape(-1, len(edges))
    distances = []
    for own, theory in zip(np.split(attractions, 2, axis=1), density.density, strict=True):
        points = (own[..., :1] - own[..., 1:]).reshape(-1, len(edges))
        seen = np.histogramdd(points, edges)[0] / len(points)
        expected = np.histogramdd(nodes, edges, weights=theory.ravel() / theory.sum())[0]
        distances.append(1 - np.minimum(seen, expected).sum())
    return max(distances)


def gap(first, second):
    return float(np.abs(first - second).max())


def stay_ratios(simulation, density):
    """Simulated over predicted loyalty times, where at least 400 departures were seen."""
    times = simulation.loyalty_times()
    return (times.mean / density.loyalty_times)[times.departures >= 400]


def evidence(simulation, density):
    """Each possible cause of a gap, put to the test."""
    model = simulation.model
    nearest = fr.stationary_density(model, start=simulation.history.trend(4).ratios[-1])
    yield f"the state nearest to the run is {gap(nearest.loyalty, density.loyalty):.3f} away"
    later = mean_loyalty(simulation, 4000)
    yield f"after 4,000 more in t the gap is {gap(later, density.loyalty):.3f}"
    for traders in TRADERS // 4, 16 * TRADERS:
        duration = np.clip(3 * turnover(density), 200, 2000)
        loyalty = mean_loyalty(fr.Simulation(model, traders), duration)
        corrected = fr.stationary_density(model, traders=traders).loyalty
        yield (
            f"with {traders:,} traders {gap(loyalty, density.loyalty):.3f} "
            f"(corrected for size {gap(loyalty, corrected):.3f})"
        )


def cases():
    print("| Case | θ | 1/β | p_B | r | Regime as r → 0 | Gap | Corrected for size |")
    print("|---" * 8 + "|")
    notes, longer = [], []
    for case, model in enumerate(random_models(20, seed=2021), 1):
        density, simulation = fr.stationary_density(model), fr.Simulation(model, TRADERS, case)
        corrected = fr.stationary_density(model, traders=TRADERS)
        loyalty = mean_loyalty(simulation, 1000)
        longer.extend(stay_ratios(simulation, corrected))
        print(
            f"| {case} | {model.theta} | {1 / model.beta:.3f} | {model.p_buy} | {model.r} | "
            f"{fr.long_memory_state(model).regime} | {gap(loyalty, density.loyalty):.3f} "
            f"{density.reason}| {gap(loyalty, corrected.loyalty):.3f} {corrected.reason}|",
            flush=True,
        )
        if gap(loyalty, density.loyalty) > AGREEMENT:
            notes.append(f"Case {case}: " + "; ".join(evidence(simulation, density)))
    print("", *notes, sep="\n")
    spread = np.percentile(longer, [0, 10, 50, 90, 100]).round(2)
    print(f"Simulated / predicted loyalty time, {len(longer)} values, min, 10%, median, 90%, max:")
    print(spread)


def error():
    """The error that r causes. Eq. 4 is corrected for size and starts from each run's own ratios,
    and a run counts only if its loyalty groups are renewed three times over."""
    print("| r | Runs | Loyalty: median, largest | Misplaced: median, largest | Stated | Stays |")
    print("|---" * 6 + "|")
    for r in (0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5, 1.0):
        gaps, shapes, longer = [], [], []
        for case, model in enumerate(random_models(20, seed=4)):
            model.r = r
            if turnover(fr.stationary_density(model, traders=TRADERS)) > 200:
                continue
            simulation = fr.Simulation(model, TRADERS, case)
            seen = [(now.loyalty(), now.attractions) for now in looks(simulation, 600)]
            loyalties, attractions = map(np.array, zip(*seen, strict=True))
            start = simulation.history.trend(4).ratios[-1]
            density = fr.stationary_density(model, start, traders=TRADERS)
            gaps.append(gap(loyalties.mean(axis=0), density.loyalty))
            shapes.append(misplaced(density, attractions))
            longer.extend(stay_ratios(simulation, density))
        print(
            f"| {r} | {len(gaps)} | {np.median(gaps):.3f}, {max(gaps):.3f} | "
            f"{np.median(shapes):.3f}, {max(shapes):.3f} | {density.expected_error:.3f} | "
            f"× {np.median(longer):.2f} |",
            flush=True,
        )


def stays():
    """Loyalty times with a look after every round, beside the simulation's own, sparser looks."""
    for r in 0.01, 0.02:
        model = fr.Model(theta=(0.35, 0.45, 0.7), beta=4.4, r=r)
        simulation = fr.Simulation(model, 4000).advance(round(200 / r))
        margin, loyal_to = loyalty_margin(model.arrays()), np.full(4000, -1)
        time, departures = np.zeros((2, 6))
        groups = np.repeat([0, 3], 2000)
        for count in range(round(500 / r)):
            if count == round(100 / r):
                time, departures = np.zeros((2, 6))
                simulation.restart_loyalty_times()
            attractions = simulation.advance().attractions
            _, second, best = np.sort(attractions).T
            now = np.where(best - second >= margin, attractions.argmax(axis=1), loyal_to)
            time += r * np.bincount((groups + loyal_to)[loyal_to >= 0], minlength=6)
            departures += np.bincount(
                (groups + loyal_to)[(loyal_to >= 0) & (now != loyal_to)], minlength=6
            )
            loyal_to = now
        predicted = fr.stationary_density(model, traders=4000).loyalty_times.ravel()
        print(f"r = {r}: predicted", predicted.round(1))
        print("  every round / predicted", (time / departures / predicted).round(2))
        print(
            "  simulation's / predicted",
            (simulation.loyalty_times().mean.ravel() / predicted).round(2),
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["cases", "error", "stays"]:
        {"cases": cases, "error": error, "stays": stays}[name]()
