"""How often the fit's 95% intervals hold the true parameters."""

import numpy as np

from marketscope import volatility as vo


def covered(model, fit, errors):
    misses = [abs(getattr(fit.model, name) - getattr(model, name)) / errors[name] for name in "ABd"]
    return fit.converged & (np.array(misses) < 1.96)


def main():
    print("| Noise | Standard errors (A, B, d) | Robust errors |\n|---|---|---|")
    for noise in "normal", "student":
        model = vo.HorizonModel(noise=noise)
        fits = [model.fit(returns) for returns in model.ensemble(10_000, runs=200, seed=1)]
        cells = []
        for kind in "standard_errors", "robust_errors":
            shares = np.mean([covered(model, fit, getattr(fit, kind)) for fit in fits], axis=0)
            cells.append(", ".join(f"{share:.0%}" for share in shares))
        print(f"| {noise} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
