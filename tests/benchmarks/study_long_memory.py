"""The r → 0 state over the paper's planes:
`python -m tests.benchmarks.study_long_memory plane|strip|states`."""

import sys
from collections import Counter

import numpy as np

from marketscope import fragmentation as fr
from tests.fragmentation.population.frozen import depths_by_equation_4


def plane():
    """Fig. 4's plane, by columns; every 13th cell is also solved on its own."""
    betas, states = 1 / np.linspace(0.3, 0.1, 64), []
    for theta in np.linspace(0, 1, 101):
        states += fr.long_memory_column(fr.Model(theta=(0.3, theta, 0.7)), betas)
    solved = [state for state in states if state.converged]
    print(f"Converged: {len(solved)} of {len(states)}")
    print("Regimes:", dict(Counter(state.regime for state in solved)))
    counts = [state.groups for state in solved]
    print("Loyalty groups:", dict(Counter(count.groups for count in counts)))
    print("Above M + C:", sum(count.groups > count.bound for count in counts))
    beaten = {round(s.model.theta[1], 2) for s in solved if s.shares.max() > s.shares[1] + 1e-9}
    print("Market 2 is not the largest at θ₂ =", sorted(beaten))
    sample = states[::13]
    alone = [fr.long_memory_state(state.model) for state in sample]
    gaps = [np.abs(a.loyalty - b.loyalty).max() for a, b in zip(alone, sample, strict=True)]
    print(
        f"On their own: {sum(state.converged for state in alone)} of {len(alone)} converged, "
        f"{sum(state.stable for state in alone)} stable, largest gap to the column {max(gaps):.1e}"
    )
    print("Unstable at θ₂ =", {round(s.model.theta[1], 2) for s in alone if not s.stable})
    for inverse_beta in (0.2, 0.15, 0.1):
        row = [s for s in solved if abs(1 / s.model.beta - inverse_beta) < 0.0016]
        weak = [float(s.model.theta[1]) for s in row if s.regime != "strong"]
        print(f"Not strong at 1/β ≈ {inverse_beta}: θ₂ =", np.round(weak, 2).tolist())
    for theta in (0.1, 0.2, 0.35, 0.4):
        model = fr.Model(theta=(0.3, theta, 0.7))
        for state in fr.long_memory_column(model, [5, 1 / 0.15, 10]):
            print(
                f"θ₂ = {theta}, 1/β = {1 / state.model.beta:.2f}:", state.loyalty.round(4).tolist()
            )


def strip():
    """Fig. 3 close to three fair markets; Eq. 4 and a simulation are independent routes."""
    inverse_betas = np.r_[np.linspace(0.265, 0.25, 751), np.linspace(0.248, 0.05, 100)]
    print("| θ₁ | Converged | Strong for 1/β in | Large peaks there | Markets of large peaks |")
    print("|---" * 5 + "|")
    for theta in (0.44, 0.45, 0.46, 0.47, 0.48, 0.49, 0.495, 0.499):
        model = fr.Model(theta=(theta, 0.5, 1 - theta))
        column = list(fr.long_memory_column(model, 1 / inverse_betas))
        strong = [state for state in column if state.regime == "strong"]
        span = choices = "none"
        if strong:
            span = f"{1 / strong[-1].model.beta:.5f}–{1 / strong[0].model.beta:.5f}"
            middle = strong[len(strong) // 2].peaks[0]
            choices = [peak.probabilities.round(2).tolist() for peak in middle if peak.large]
        homes = {p.market + 1 for state in column for own in state.peaks for p in own if p.large}
        converged = sum(state.converged for state in column)
        print(f"| {theta} | {converged} of {len(column)} | {span} | {choices} | {homes} |")
    for theta, inverse_beta in (0.48, 0.15), (0.49, 0.15), (0.49, 0.23):
        model = fr.Model(theta=(theta, 0.5, 1 - theta), beta=1 / inverse_beta)
        state = fr.long_memory_state(model)
        print(f"\nθ₁ = {theta}, 1/β = {inverse_beta}: {state}, stable={state.stable}")
        print("  class 1's depths", [round(peak.depth, 5) for peak in state.peaks[0]])
        print("  by Eq. 4 at these ratios", depths_by_equation_4(model, state.ratios).round(5))
        for r in (0.01, 0.003, 0.001):
            density = fr.stationary_density(model.replace(r=r))
            print(f"  Eq. 4 at r = {r}:", density.loyalty[0].round(4), density.reason)
        others = [other for other in fr.long_memory_states(model, 600)[1:] if other.stable]
        print("  other stable states", [other.loyalty[0].round(3).tolist() for other in others])
    simulation = fr.Simulation(model.replace(r=0.01), 20_000).advance(60_000)
    print("  20,000 traders at r = 0.01:", simulation.loyalty()[0])
    print("  Eq. 4 for that size:", fr.stationary_density(simulation.model, traders=20_000))


def states():
    """The states at θ = (.3, .35, .7), 1/β = 0.2, beside the homogeneous dynamics' and Eq. 4's."""
    model = fr.Model(beta=5)
    for state in fr.long_memory_states(model, starts=1000):
        print(state, "stable" if state.stable else "unstable")
    for market, start in enumerate(np.eye(3)):
        ratios = fr.homogeneous_state(model, [start, start]).ratios
        depths = [fr.Landscape(model, ratios, c).peaks for c in range(2)]
        print(f"\nHomogeneous, from market {market + 1}:", ratios.round(4), *depths, sep="\n  ")
        print("  Eq. 4 from there:", fr.stationary_density(model.replace(r=0.002), ratios))


if __name__ == "__main__":
    for name in sys.argv[1:] or ["plane", "strip", "states"]:
        {"plane": plane, "strip": strip, "states": states}[name]()
