"""The tables of docs/competition.md: `python -m tests.benchmarks.study_competition`."""

import numpy as np

from marketscope import fragmentation as fr
from marketscope.experiments.claims import competition

SEEDS, TRADERS, ROUNDS = range(1, 21), 10_000, 40_000


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def in_words(found, term):
    values = found.ends[:, term]
    elsewhere = [f"{end.outcome} {end.terms[-1, term].round(3)}" for end in found.elsewhere]
    return f"{found.outcome} {values.min():.3g} to {values.max():.3g}", elsewhere


def run_ends(model, policy, term, seeds):
    runs = (fr.Simulation(model, TRADERS, seed, policies=policy) for seed in seeds)
    return np.array([run.advance(ROUNDS).current_model.terms()[term] for run in runs])


def biases():
    print("\nθ: best responses, other ends, and the runs' lowest and highest")
    cases = [(0.5, 0.4), (0.5, 0.3), (0.5, 0.21), (0.6, 0.32), (0.7, 0.4), (0.7, 0.3), (0.6, 0.21)]
    for size, height in cases:
        model = fr.Model(sizes=(size, 1 - size), beta=1 / height, r=0.05)
        for goal in "share", "trades":
            ends = run_ends(model, fr.Adaptive(goal=goal), 0, SEEDS)
            found = fr.market_equilibrium(model, goal)
            row(size, height, goal, *in_words(found, 0), ends.min().round(3), ends.max().round(3))


def fees():
    print("\nProfit fees for revenue: best responses, other ends, and the runs' quartiles")
    for height in 0.3, 0.2, 0.15, 0.12, 0.1, 0.07:
        model = fr.Model(theta=(0.5,) * 3, profit_fee=0.3, beta=1 / height, r=0.1)
        found = fr.market_equilibrium(model, "revenue", "profit_fee")
        ends = run_ends(model, fr.Adaptive(goal="revenue", adapt="profit_fee"), 1, SEEDS)
        row(height, *in_words(found, 1), np.percentile(ends, [25, 50, 75]).round(2))


def loyalty():
    print("\nThe highest fee: as a steady state, and in runs at r = 0.01, 0.02 and 0.05")
    print("then the rounds that an entrant needs at those r, for three seeds")
    for height in 0.35, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05:
        rates = 0.01, 0.02, 0.05
        kept = [competition.fee_kept_in_a_run(height, r, TRADERS) for r in rates]
        waits = [
            [competition.rounds_to_win(height, r, TRADERS, s) for s in (1, 2, 3)] for r in rates
        ]
        row(height, *(f"{fee:.0%}" for fee in [competition.lasting_fee(height), *kept]), *waits)


if __name__ == "__main__":
    biases()
    fees()
    loyalty()
