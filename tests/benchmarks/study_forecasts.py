"""Both models against six rivals, out of sample. Needs the group `bench`, for skfolio's data."""

from collections import Counter

import numpy as np
from arch.data import wti
from skfolio import datasets

from marketscope import prices
from marketscope import volatility as vo
from marketscope.volatility.fitting import compare_models
from marketscope.volatility.fitting.contenders import (
    BASELINE,
    CONTENDERS,
    OURS,
    PARTS,
    fitted_steps,
)
from marketscope.volatility.noise import log_densities
from tests.experiments.claims.index import INDEX_FILE
from tests.volatility.fitting.test_student_fits import returned

ARCHS = [name for name, model in CONTENDERS.items() if isinstance(model, dict)]


def returns_of(table):
    return {name: np.diff(np.log(column.dropna())) for name, column in table.items()}


def chosen_on():
    """The series on which the form of the leverage model was picked."""
    return returns_of(datasets.load_sp500_dataset().join(datasets.load_sp500_index()))


def others():
    """None of these is among those, though the shares and funds have the same market and years."""
    (index,) = prices.read(INDEX_FILE).values()
    series = {"S&P 500, 1950–1989": index.between(end="1989").returns}
    series |= {each.name: each.returns for each in map(prices.builtin, ("nasdaq", "goog", "ibm"))}
    series |= returns_of(wti.load().set_axis(["WTI oil"], axis=1))
    return series | returns_of(datasets.load_factors_dataset())


def gain(found, name):
    return 1000 * lead.lead.value if (lead := found.difference(name, BASELINE)) else np.nan


def part(found, name):
    return 1000 * lead.lead.value if (lead := found.parts[name]) else np.nan


def row(*cells):
    print("|", " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells), "|")


def report(series, each_one):
    found = {name: compare_models(100 * returns) for name, returns in series.items()}
    rivals = [name for name in CONTENDERS if name != OURS]
    row("", *CONTENDERS, "C term alone")
    gains = np.array([[gain(each, name) for name in CONTENDERS] for each in found.values()])
    alone = gains[:, -1] - [part(each, "Horizons") for each in found.values()]
    for name, own, sizes in zip(found, gains, alone, strict=True) if each_one else ():
        row(name, *own, sizes)
    row("Median gain", *np.nanmedian(gains, axis=0), np.nanmedian(alone))
    leads = {rival: [each.difference(OURS, rival) for each in found.values()] for rival in rivals}
    row("Ours ahead", *(sum(bool(x and x.lead.value > 0) for x in own) for own in leads.values()))
    for verdict in "better", "worse":
        row(
            f"Clearly {verdict}",
            *(sum(bool(x and x.verdict == verdict) for x in own) for own in leads.values()),
        )
    ahead = sum(
        all(x and x.lead.value > 0 for x in own) for own in zip(*map(leads.get, ARCHS), strict=True)
    )
    print(f"Ahead of all five from arch on {ahead} of {len(found)}.")
    print(
        "Marked:",
        [(n, s.name, s.problem) for n, each in found.items() for s in each.scores if s.problem],
    )
    for name in PARTS:
        verdicts = Counter(each.parts[name] and each.parts[name].verdict for each in found.values())
        print(
            f"{name}: median {np.nanmedian([part(f, name) for f in found.values()]):.1f}", verdicts
        )
    for empirical in False, True:
        tests = [vo.backtest(returns, empirical=empirical) for returns in series.values()]
        passed = np.sum(
            [[test.coverage >= 0.05, test.independence >= 0.05] for test in tests], axis=0
        )
        breached = np.median([test.breaches.mean() for test in tests])
        print(f"Backtest, {empirical=}: median {breached:.2%}; passes of both tests {passed}\n")
    return found


def on_all_days(series, found):
    """The medians if the rivals from arch are also fitted to the first M days."""
    scores = []
    for name, returns in series.items():
        unseen = found[name].held_out
        own = {score.name: -score.loss for score in found[name].scores}
        for rival in ARCHS:
            fit = returned(
                fitted_steps(CONTENDERS[rival], 100 * returns, 0, "student", len(returns) - unseen)
            )
            own[rival] = log_densities(100 * returns, fit.sigma, "student", fit.dof)[
                -unseen:
            ].mean()
        scores.append(own)
    row(
        "Rivals fitted to all days",
        *(1000 * np.median([s[name] - s[BASELINE] for s in scores]) for name in CONTENDERS),
    )
    print("Ahead of all five on", sum(s[OURS] > max(map(s.get, ARCHS)) for s in scores), "\n")


if __name__ == "__main__":
    known = chosen_on()
    on_all_days(known, report(known, each_one=False))
    report(others(), each_one=True)
