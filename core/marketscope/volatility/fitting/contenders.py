"""The models that are compared, each fitted to some days and then run through the later ones."""

import math
from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from marketscope.arrays import Floats
from marketscope.volatility.fitting import forms
from marketscope.volatility.fitting.forms import Form
from marketscope.volatility.fitting.maximum import Maximum, maximum_steps

PAPERS, OURS, BASELINE = "Horizon", "Leverage", "GARCH(1,1)"
Contender = Form | dict[str, Any]  # the second kind are arguments of `arch_model`
CONTENDERS: dict[str, Contender] = {
    PAPERS: forms.HORIZON,
    BASELINE: {"vol": "GARCH"},
    "FIGARCH": {"vol": "FIGARCH"},
    "GJR": {"vol": "GARCH", "o": 1},
    "TARCH": {"vol": "GARCH", "o": 1, "power": 1.0},
    "EGARCH": {"vol": "EGARCH", "o": 1},
    "Guyon–Lekeufack": forms.PATH_DEPENDENT,
    OURS: forms.LEVERAGE,
}
# Ours without each of its parts.
PARTS = {"C term": forms.NO_SIZES, "Horizons": forms.NO_HORIZONS, "Asymmetry": forms.NO_ASYMMETRY}
WILD = 1000  # a σ this far above or below the returns' usual size is no forecast


class Fitted(NamedTuple):
    parameters: int
    sigma: Floats  # one day ahead, for every day after the first M
    dof: float
    problem: str  # why it can't be judged
    top: Maximum | None = None


def fitted_steps(
    model: Contender, returns: Floats, M: int, noise: str, known: int, like: Fitted | None = None
) -> Generator[None, None, Fitted]:
    """Fit to the first `known` returns, with pauses. `like` is a fit to start from."""
    unit = math.sqrt(np.mean(returns[:known] ** 2))
    if isinstance(model, Form):
        for _, top in maximum_steps(model, returns[:known], M, noise, like and like.top):  # noqa: B007
            yield
        assert top is not None
        values, converged = top.values, top.reached
        sigma, dof = model.volatility(returns, M, values)[M:], values.get("dof", math.inf)
    else:
        from arch import arch_model

        # arch's optimiser wants a variance near 1.
        shared = {"mean": "Zero", "dist": "t" if noise == "student" else "normal", "hold_back": M}
        rival = arch_model(returns / unit, rescale=False, **shared, **model)
        with np.errstate(all="ignore"):
            fit = rival.fit(last_obs=known, disp="off", show_warning=False)
            sigma = rival.fix(fit.params).conditional_volatility[M:] * unit
        values, converged, top = fit.params, fit.convergence_flag == 0, None
        dof = values.get("nu", math.inf)
        yield
    tame = bool(((unit / WILD < sigma) & (sigma < unit * WILD)).all())
    problem = "not converged" if not converged else "" if tame else "blew up"
    return Fitted(len(values), sigma, dof, problem, top)
