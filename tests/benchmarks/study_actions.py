"""How often the theory converges, and how well its actions are resolved.

Run with `python -m tests.benchmarks.study_actions`.
"""

from itertools import product

import numpy as np

from marketscope import fragmentation as fr
from tests.fragmentation.theory import literal


def doubling(count, markets=3, inverse_beta=(0.05, 0.5), action="gaussian", seed=2021):
    """The share of random points that converge, the number of paths, and the largest change of an
    action on doubling its segments, relative to the action or to 2e-4 (0.5% of which is 1e-6)."""
    rng = np.random.default_rng(seed)
    converged, changes = 0, [0.0]
    for point in range(count):
        p_buy = rng.random(2) if point % 2 else (0.8, 0.2)
        model = fr.Model(
            theta=rng.random(markets), beta=1 / rng.uniform(*inverse_beta), p_buy=p_buy
        )
        result = fr.classify(model, action=action)
        converged += result.converged
        for c in range(model.classes * result.converged):
            paths = fr.Landscape(model, result.ratios, c, action=action).escape_paths
            for segments in {len(path.nodes) - 1 for path in paths}:
                finer = fr.Landscape(
                    model, result.ratios, c, segments=2 * segments, action=action
                ).escape_paths
                changes += [
                    abs(a.action - b.action) / max(b.action, 2e-4)
                    for a, b in zip(paths, finer, strict=True)
                    if len(a.nodes) - 1 == segments
                ]
    return converged / count, len(changes) - 1, max(changes)


def main():
    print("| Action | Markets | 1/β | Points | Converged | Paths | Largest change on doubling |")
    print("|---" * 7 + "|")
    cases = [
        (1000, 3, (0.05, 0.5)),
        (200, 3, (0.005, 0.05)),
        (50, 3, (0.0001, 0.005)),
        (1000, 2, (0.05, 0.5)),
        (100, 5, (0.05, 0.25)),
        (20, 8, (0.05, 0.2)),
        (10, 8, (0.02, 0.02)),
    ]
    for action, (count, markets, span) in product(("gaussian", "exact"), cases):
        converged, paths, change = doubling(count, markets, span, action)
        cells = [
            action,
            markets,
            "{} to {}".format(*span),
            count,
            f"{converged:.1%}",
            paths,
            f"{change:.2%}",
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    # Any path bounds the least action from above, so the lower figure is the better one.
    model = fr.Model(theta=(0.5, 0.65, 0.4), beta=1 / 0.14)
    land = fr.Landscape(model, fr.homogeneous_state(model).ratios, segments=256)
    trader = literal.Trader(land.mean_scores, land.mean_squares, land.beta)
    print(f"\nActions of class 1 at θ = {model.theta}, 1/β = 0.14\n")
    print("| Ours | Our path, summed by NumPy | SciPy's L-BFGS, 32 segments |\n|---|---|---|")
    for path in land.escape_paths:
        summed, theirs = (
            trader.segment_actions(path.nodes).sum(),
            trader.action(*path.nodes[[0, -1]]),
        )
        print(f"| {path.action:.6f} | {summed:.6f} | {theirs:.6f} |")


if __name__ == "__main__":
    main()
