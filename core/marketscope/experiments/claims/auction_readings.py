"""What the first paper's studies show, in the form that the rules judge."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from marketscope import fragmentation as fr
from marketscope import stats
from marketscope.experiments.claims import auction_studies as studies
from marketscope.experiments.claims.auction_studies import Biases, Increments, Simulated, named
from marketscope.experiments.claims.rules import Seen, about, everywhere, written
from marketscope.fragmentation.phases.structure import Kind
from marketscope.fragmentation.phases.thresholds import Thresholds

State = fr.Classification | fr.LongMemoryState
Lines = Mapping[Biases, Thresholds]
Pairs = dict[str, tuple[float, stats.Estimate]]

NOTICEABLE = 0.01  # of a class, or of all traders


def threshold(kind: Kind, *whose: int) -> Callable[[Lines], stats.Estimate | None]:
    """The first threshold of that kind; `whose` is a class and a market."""

    def read(lines: Lines) -> stats.Estimate | None:
        (line,) = lines.values()
        found = line.first(kind, *whose)
        return None if found is None else about(found, studies.THRESHOLD_ERROR)

    return read


def each(test: Callable[[Any], bool], regime: str = "") -> Callable[..., Seen]:
    """`test` on every state of some grids, or on those in one regime."""

    def read(*grids: Mapping[str, State]) -> Seen:
        return everywhere(
            {
                name: bool(test(state)) if state.converged else None
                for grid in grids
                for name, state in grid.items()
                if regime in ("", state.regime)
            }
        )

    return read


def each_line(test: Callable[[Thresholds], bool]) -> Callable[[Lines], Seen]:
    def read(lines: Lines) -> Seen:
        return everywhere({named(theta): test(line) for theta, line in lines.items()})

    return read


def never_strong(lines: Lines) -> Seen:
    cases: dict[str, bool | None] = {}
    for theta, line in lines.items():
        bands = "".join(f" for 1/β from {low:.4f} to {high:.4f}" for low, high in line.strong[:1])
        cases[named(theta) + bands] = False if line.strong else line.converged or None
    return everywhere(cases)


def homes(state: State, trader_class: int | None = None) -> set[int | None]:
    """The markets of a class's large peaks, or of all classes'."""
    classes = state.peaks if trader_class is None else [state.peaks[trader_class]]
    return {peak.market for peaks in classes for peak in peaks if peak.large}


def sooner(line: Thresholds, first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether one (class, market) gains its peak at a lower β than another."""
    return (line.first("appears", *first) or 0) > (line.first("appears", *second) or 0)


def clearing_bias() -> stats.Estimate:
    """The θ at which a bid is as likely to be valid as an ask, among many orders."""
    thetas = np.linspace(0.3, 0.7, 5)
    found = []
    for seed in range(1, 9):
        rounds = [fr.auction_round(fr.Model(theta=(x, x)), 0, 5000, seed) for x in thetas]
        excess = [each.asks.valid.mean() - each.bids.valid.mean() for each in rounds]
        found.append(np.interp(0, excess, thetas))
    return stats.ensemble_mean(found)


def figure_2(grid: Mapping[str, fr.Classification]) -> Seen:
    """For each panel: how many peaks of class 2 are large, and how many small."""
    found = [state.peaks[1] for state in grid.values()]
    counts = [(sum(p.large for p in peaks), sum(not p.large for p in peaks)) for peaks in found]
    words = "; ".join(f"{large} + {small}" for large, small in counts)
    return Seen(counts == [(1, 0), (1, 3), (3, 1), (3, 0)], words)


def loyalty(runs: Sequence[Simulated], trader_class: int, market: int) -> stats.Estimate:
    return stats.ensemble_mean([run.loyalty[trader_class, market] for run in runs])


def equal_groups(runs: Sequence[Simulated]) -> Pairs:
    return {
        f"class {c + 1}, market {m + 1}": (1 / 3, loyalty(runs, c, m)) for c, m in np.ndindex(2, 3)
    }


def groups_at(trader_class: int, *markets: int) -> Callable[[Sequence[Simulated]], Seen]:
    """Whether a noticeable part of a class is loyal to these markets and to no other."""

    def read(runs: Sequence[Simulated]) -> Seen:
        shares = [loyalty(runs, trader_class, market) for market in range(3)]
        found = tuple(market for market, share in enumerate(shares) if share.low > NOTICEABLE)
        return Seen(found == markets, f"Loyalty {', '.join(map(written, shares))}.")

    return read


def late_ratio(of: Callable[[Any], float]) -> Callable[[Sequence[Simulated]], stats.Estimate]:
    """A function of the ratios f over the second half of each run."""
    return lambda runs: stats.ensemble_mean(
        [of(run.ratios[studies.LOOKS // 2 :].mean(axis=0)) for run in runs]
    )


def long_stays(densities: Mapping[float, fr.StationaryDensity]) -> Seen:
    density = densities[0.01]
    stay = float(density.loyalty_times.min())
    holds = 10 < stay < math.inf if density.converged else None
    return Seen(holds, f"A stay lasts about {float(f'{stay:.1g}'):,.0f} lengths of memory.")


def _slopes(densities: Mapping[float, fr.StationaryDensity], of: Callable[[Any], float]) -> Any:
    return np.diff(np.log([of(each) for each in densities.values()])) / np.diff(
        [1 / r for r in densities]
    )


def fading_peak(densities: Mapping[float, fr.StationaryDensity]) -> Seen:
    first, second = _slopes(densities, lambda density: density.loyalty[1, 2])
    weights = ", ".join(
        f"{100 * each.loyalty[1, 2]:.2g}% at r = {r}" for r, each in densities.items()
    )
    holds = first < 0 and abs(second / first - 1) < 0.2
    return Seen(holds if all(each.converged for each in densities.values()) else None, weights)


def escape_rate(densities: Mapping[float, fr.StationaryDensity]) -> Pairs:
    paths = fr.Landscape(studies.model(studies.FAIR, 0.2), np.ones(3)).escape_paths
    slope = _slopes(densities, lambda density: density.loyalty_times[0, 0])[-1]
    return {"Slope of ln(stay) in 1/r": (min(path.action for path in paths), about(slope))}


def vanishing_share(*grids: Mapping[str, fr.LongMemoryState]) -> Seen:
    def least(state: fr.LongMemoryState) -> float:
        return float(state.shares.min())

    seen = each(lambda state: least(state) < NOTICEABLE / 10)(*grids)
    smallest = [least(state) for grid in grids for state in grid.values() if state.converged]
    span = f"The smallest market keeps {min(smallest):.1%} to {max(smallest):.1%} of the visits"
    return Seen(seen.holds, f"{span}: loyal traders go on trying the others.")


def level_lines(lines: Lines) -> Seen:
    def spread(market: int) -> float:
        heights = ([line.first("appears", c, market) for line in lines.values()] for c in (0, 1))
        return max(float(np.ptp([each for each in own if each])) for own in heights)

    words = f"Their 1/β varies by {spread(0):.3f}, that of market 3's lines by {spread(2):.3f}."
    return Seen(spread(0) < spread(2) / 3, words)


def highest_onset(lines: Lines) -> stats.Estimate:
    best = max(lines, key=lambda theta: lines[theta].weak_onset or 0)
    return about(best[2], float(np.diff([theta[2] for theta in lines]).max()) / 2)


def full_fragmentation() -> Seen:
    found = [(c, m) for c in range(1, 101) for m in range(2, 101) if m == c * (m - 1)]
    return Seen(found == [(2, 2)], f"Solutions up to 100: {', '.join(map(str, found))}.")


def drift(sample: Increments) -> Pairs:
    p, scores = sample.land.probabilities(sample.x), sample.land.mean_scores
    return {
        f"μ{'₂₃'[m - 1]}": (p[0] * scores[0] - p[m] * scores[m] - sample.x[m - 1], mean)
        for m, mean in enumerate(sample.means, 1)
    }


def printed_variances(sample: Increments) -> Pairs:
    """Eqs. 10 and 11 with the signs that the paper prints."""
    p, P, Q = sample.land.probabilities(sample.x), sample.land.mean_scores, sample.land.mean_squares
    return {
        f"Σ{2 * '₂₃'[m - 1]}": (sum((Q[k] - 2 * x * P[k]) * p[k] for k in (0, m)) + x**2, square)
        for m, (x, square) in enumerate(zip(sample.x, sample.squares, strict=True), 1)
    }


def covariance(sample: Increments) -> Pairs:
    return {"Σ₂₃": (sample.land.diffusion(sample.x)[0, 1], sample.product)}


def follows_homogeneous(theta: Biases, inverse_beta: float, rounds: int) -> Callable[..., Seen]:
    def read(runs: Sequence[Simulated]) -> Seen:
        dynamics = fr.homogeneous_dynamics(studies.model(theta, inverse_beta), np.arange(rounds))
        expected = dynamics.ratios[:, 0].reshape(studies.LOOKS, -1).mean(axis=1)
        gap = abs(np.mean([run.ratios[:, 0] for run in runs], axis=0) - expected).max()
        rise = expected.max() - 1
        return Seen(gap < rise / 4, f"f₁ rises by {rise:.3f}; the two differ by {gap:.3f} at most.")

    return read
