"""How often the fits' 95% intervals, and those of a calibrated ω, hold the true parameters."""

from contextlib import suppress

import numpy as np

from marketscope import stats
from marketscope import volatility as vo
from marketscope.steps import finish
from marketscope.volatility.calibration import omega_at, omega_scan_steps

RUNS = 400
CASES = [  # the true model, the noise that is fitted, and the days
    (vo.HorizonModel(), "normal", 10_000),
    (vo.HorizonModel(noise="student"), "normal", 10_000),
    (vo.HorizonModel(noise="student"), "student", 10_000),
    (vo.LeverageModel(), "student", 20_000),
    (vo.LeverageModel(), "student", 5000),
    (vo.LeverageModel(), "student", 2500),
]


def percents(held):
    return ", ".join(f"{100 * share:.0f}" for share in np.mean(held, axis=0))


def fit_row(model, noise, days):
    fits = [model.fit(returns, noise=noise) for returns in model.ensemble(days, RUNS)]
    sound, truth = [fit for fit in fits if fit.converged], model.values()
    plain = [
        [
            abs(getattr(fit.model, name) - truth[name]) < 1.96 * e
            for name, e in fit.standard_errors.items()
        ]
        for fit in sound
    ]
    stated = [
        [low <= truth[name] <= high for name, (_, low, high) in fit.intervals.items()]
        for fit in sound
    ]
    names = f"{type(model).__name__} ({', '.join(fits[0].intervals)})"
    return names, model.noise, noise, f"{days:,}", len(sound), percents(plain), percents(stated)


def omega_row(omega, days, scan):
    held = {"returns": [], "trades": []}
    for seed in range(2, RUNS + 2):
        run = vo.HerdingModel(omega=omega).simulate(days, seed)
        for of, own in held.items():
            with suppress(stats.NoExponentError):
                _, low, high = omega_at(stats.hill(getattr(run, of)), scan, of).omega
                own.append(low <= omega <= high)
    return omega, f"{days:,}", *(f"{np.mean(own):.0%} of {len(own)}" for own in held.values())


def main():
    print("| Model | True noise | Fitted | Days | Converged | ±1.96 errors, % | `intervals`, % |")
    for case in CASES:
        print("|", " | ".join(map(str, fit_row(*case))), "|", flush=True)
    print("\n| ω | Days | Covered, from returns | From trades |")
    scan = finish(omega_scan_steps(vo.HerdingModel(), 0.01))
    for omega, days in (0.9, 5000), (1, 5000), (1.2, 5000), (1, 50_000):
        print("|", " | ".join(map(str, omega_row(omega, days, scan))), "|", flush=True)


if __name__ == "__main__":
    main()
