"""How often the 95% intervals hold the truth: `python -m tests.benchmarks.study_coverage`.

For a model, the truth is the same estimator on a run of 2·10⁷ days. Short runs can be biased, so
the table also says how often an interval holds the median estimate at its own length.
"""

import numpy as np

from marketscope import stats
from marketscope import volatility as vo
from marketscope.stats.intervals import NORMAL_QUANTILE

LONG = 2 * 10**7
TRIALS = 400
MODELS = {
    "herding": vo.HerdingModel(),
    "one-day": vo.OneDayModel(),
    "horizon": vo.HorizonModel(),
    "horizon, d = 1.56, B = 0.155": vo.HorizonModel(d=1.56, B=0.155),
}


def share(intervals, truth):
    return f"{np.mean([low <= truth <= high for low, high in intervals]):.0%} ({truth:.2f})"


def hill_row(name, samples, truth):
    fits = [stats.hill(sample) for sample in samples]
    independent = [
        fit.exponent * np.exp(np.array([-1, 1]) * NORMAL_QUANTILE / fit.count**0.5) for fit in fits
    ]
    ours = [fit.interval for fit in fits]
    typical = np.median([fit.exponent for fit in fits])
    shares = share(ours, truth), share(ours, typical), share(independent, truth)
    return "Hill at 1%", name, len(samples[0]), *shares


def decay_row(name, samples, long_run, power):
    truth = stats.memory_exponent(long_run, power).value
    estimates = []
    for sample in samples:
        try:
            estimates.append(stats.memory_exponent(sample, power))
        except stats.NoExponentError:
            continue
    ours, typical = [each[1:] for each in estimates], np.median([each.value for each in estimates])
    label = f"γ{'₁₂'[power - 1]}, in the {len(estimates)} runs that have one"
    return label, name, len(samples[0]), share(ours, truth), share(ours, typical), ""


def ensemble_rows(name, model, samples):
    days = samples.shape[1]
    exponents = np.array([stats.hill(sample).exponent for sample in samples])
    means = [stats.ensemble_mean(group)[1:] for group in exponents.reshape(-1, 8)]
    yield "Mean Hill of 8 runs", name, days, "", share(means, exponents.mean()), ""
    band = vo.ensemble_bands(model, days, seed=3, max_lag=100).absolute
    curves = np.array([stats.acf(abs(sample), 100) for sample in samples])
    inside = (band.low <= curves) & (curves <= band.high)
    yield (
        "Band of 100 runs, ACF of absolute returns",
        name,
        days,
        "",
        f"{inside[:, 1:].mean():.0%}",
        "",
    )
    signed = np.abs([stats.acf(sample, 100)[1:] for sample in samples])
    robust = np.array([stats.robust_null_band(sample, 100)[1:] for sample in samples])
    plain = np.mean(signed <= stats.null_band(days))
    yield (
        "Null band of signed returns",
        name,
        days,
        f"{np.mean(signed <= robust):.0%}",
        "",
        f"{plain:.0%}",
    )


def rows():
    for days in (5000, 50_000):
        pareto = 1 + np.random.default_rng(1).pareto(3, (TRIALS, days))
        yield hill_row("independent Pareto", pareto, 3)
    for name, model in MODELS.items():
        long_run = model.simulate(LONG, seed=1).returns
        for days in (5000, 50_000):
            samples = model.ensemble(days, TRIALS, seed=2)
            yield hill_row(name, samples, stats.hill(long_run).exponent)
            if isinstance(model, vo.HorizonModel):
                yield from (decay_row(name, samples, long_run, power) for power in (1, 2))
            if name == "horizon":
                yield from ensemble_rows(name, model, samples)


if __name__ == "__main__":
    print("| Interval | Series | Days | Holds long-run | Holds typical | If independent |")
    print("|---" * 6 + "|")
    for interval, series, days, *shares in rows():
        print(f"| {interval} | {series} | {days:,} | {' | '.join(shares)} |", flush=True)
