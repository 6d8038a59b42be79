"""What the exact action changes, whether simulated stays follow it, and fast traders.

Run with `python -m tests.benchmarks.study_exact`, or name some of: diagrams slopes fast lifetimes.
"""

import sys

import numpy as np

from marketscope import fragmentation as fr
from marketscope.experiments.sweeps import Sweep
from marketscope.threads import map_in_threads

ACTIONS = ("gaussian", "exact")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def spans(ranges):
    return ", ".join(f"{low:.5f} to {high:.5f}" for low, high in ranges) or "none"


def diagrams():
    row("θ", *(f"Strong for 1/β in, {action}" for action in ACTIONS))
    figure_3 = [(x, 0.5, round(1 - x, 3)) for x in (0.45, 0.46, 0.48, 0.49, 0.499)]
    figure_4 = [(0.3, x, 0.7) for x in (0.4, 0.45, 0.46, 0.47, 0.48)]
    for theta in [(0.5,) * 3, (0.3, 0.7), *figure_4, *figure_3]:
        model = fr.Model(theta=theta)
        row(theta, *(spans(fr.thresholds(model, (0.02, 0.3), action=a).strong) for a in ACTIONS))

    print("\nFig. 3, self-consistent")
    for theta in figure_3:
        model, betas = fr.Model(theta=theta), 1 / np.linspace(0.262, 0.25, 2401)
        columns = (fr.long_memory_column(model, betas, action=action) for action in ACTIONS)
        strong = (1 / betas[[state.regime == "strong" for state in each]] for each in columns)
        row(theta, *(spans([(at.min(), at.max())] if len(at) else []) for at in strong))

    print("\nFig. 6: the strong strip, and its self-consistent regime at θ₃ = 0.49 and 0.51")
    for action in ACTIONS:
        model = fr.Model(theta=(0.3, 0.5, 0.7))
        strip = fr.phase_diagram(model, "theta_3", left=0.4, right=0.6, action=action)
        across = np.concatenate([r.x for r in strip.regions if r.structure.regime == "strong"])
        regimes = [strip.structure_at(x, 0.24).regime for x in (0.49, 0.51)]
        row(action, f"{across.min():.4f} to {across.max():.4f}", regimes)

    print("\nThe strong share of a plane, and the 99% quantile of the change in a market's share")
    for along in ("theta_pair", "theta_2", "theta_3"):
        for method, bottom, top in [
            (m, *w) for m in ("paper", "self-consistent") for w in ((0.15, 0.3), (0.05, 0.15))
        ]:
            window = {"bottom": bottom, "top": top, "method": method}
            both = [fr.phase_diagram(model, along, action=a, **window) for a in ACTIONS]
            areas = [f"{each.area('strong'):.2%}" for each in both]
            gaps = np.abs(both[0].shares() - both[1].shares())
            row(
                along,
                method,
                f"{bottom} to {top}",
                *areas,
                f"{np.nanquantile(gaps, 0.99):.4f}",
                [d.converged for d in both],
            )


def slopes(seeds=20):
    row("θ", "1/β", "Gaussian", "Exact", "Seed 1", "Intervals with the exact, the Gaussian action")
    for theta, inverse_beta, ratios in [
        ((0.5, 0.5), 0.1, (1, 1)),
        ((0.3, 0.7), 0.12, (1.1, 0.9)),
        ((0.5, 0.5, 0.5), 0.1, (1, 1, 1)),
        ((0.3, 0.4, 0.5, 0.6, 0.7), 0.12, (1,) * 5),
        ((0.3, 0.5, 0.7), 0.08, (1, 1, 1)),
        ((0.3, 0.5, 0.7), 0.05, (1, 1, 1)),
        ((0.3, 0.5, 0.7), 0.02, (1, 1, 1)),
        ((0.3, 0.35, 0.7), 0.12, (1.0, 1.02, 0.8)),
        ((0.3, 0.35, 0.7), 0.21, (1.005, 1.024, 0.797)),
    ]:
        model = fr.Model(theta=theta, beta=1 / inverse_beta)
        runs = map_in_threads(
            lambda seed, m=model, f=ratios: fr.arrhenius(m, f, seed=seed), range(1, seeds + 1)
        )
        actions = runs[0].gaussian_action, runs[0].exact_action
        held = [
            sum(bool(run.slope.low < each < run.slope.high) for run in runs)
            for each in actions[::-1]
        ]
        plain, split = (
            np.concatenate([getattr(run, k) for run in runs]) for k in ("plain", "simulated")
        )
        gaps = np.ma.masked_invalid((split - plain)[:, 0])
        gap = f"splitting − plain {gaps.mean().round(3) if gaps.count() else 'unknown'}"
        row(theta, inverse_beta, *np.round(actions, 4), runs[0].slope, f"{held} of {seeds}", gap)


def fast():
    classes = {"p_buy": (0.8, 0.2) * 2, "r": (0.01, 0.01, 1, 1), "sizes": (1, 1, 4, 4)}
    for inverse_beta in (0.27, 0.2):
        model = fr.Model(theta=(0.3, 0.7), beta=1 / inverse_beta, **classes)
        for r in (0.02, 0.01, 0.005, 0.002, 0.001):
            sim = fr.Simulation(model.with_slow_r(r), 50_000, threads=2).advance(round(100 / r))
            loyalty = np.mean([sim.advance(round(1 / r)).loyalty() for _ in range(20)], axis=0)
            row(inverse_beta, r, loyalty[:, 0].round(3))
        row(inverse_beta, "→ 0", fr.long_memory_state(model).loyalty[:, 0].round(3))
    plane = fr.Plane(along="share_fast")
    for share in (0, 0.25, 0.5, 0.8, 0.95):
        found = fr.thresholds(plane.model_at(model, share, 1))
        row(share, found.weak_onset, found.strong_onset)


def lifetimes():
    vary = {"traders": [50, 100, 200, 400, 800], "r": [0.02, 0.035, 0.05]}
    sweep = Sweep("lifetime", vary, {"theta": (0.3, 0.7), "T": 0.2}, replicates=100)
    results = sweep.run(progress=False)
    medians = [curve.median for curve in results.survival("lifetime")]
    print(results.summary("lifetime").assign(median=medians).round(3).to_string())


if __name__ == "__main__":
    for name in sys.argv[1:] or ["diagrams", "slopes", "fast", "lifetimes"]:
        globals()[name]()
