"""The plane of a phase diagram: one parameter against 1/β."""

import numpy as np

from marketscope.arrays import Array, Floats
from marketscope.fields import Choice, Real, Whole
from marketscope.fragmentation.model import CLASSES, FEES, MARKETS, Model
from marketscope.fragmentation.theory.trader import action_field
from marketscope.parameters import Parameters
from marketscope.plurals import counted

INVERSE_BETA = (0.001, 100.0)
_LEAST_SPAN = 1e-6
_LEAST_SHARE = 1e-6
_SUBSCRIPTS = "₁₂₃₄₅₆₇₈"

AXES = {
    **{f"theta_{m + 1}": f"Bias θ{_SUBSCRIPTS[m]} of market {m + 1}" for m in range(MARKETS[1])},
    "theta_pair": "Mirrored biases θ₁, 1 − θ₁",
    **{f"p_buy_{c + 1}": f"p_B of class {c + 1}" for c in range(CLASSES[1])},
    "p_buy_pair": "Mirrored p_B, 1 − p_B",
    **{f"share_{c + 1}": f"Share of class {c + 1}" for c in range(CLASSES[1])},
    "share_fast": "Share of fast traders",
    **{
        f"{fee}_{entry}": f"{Model.fields()[fee].label}{words}"
        for fee in FEES
        for entry, words in [
            *((m + 1, f"{_SUBSCRIPTS[m]} of market {m + 1}") for m in range(MARKETS[1])),
            ("all", " of all markets"),
        ]
    },
}


def axes_of(model: Model) -> dict[str, str]:
    """The parameters that this model can be varied along, with their labels."""
    several = model.classes > 1
    names = {f"theta_{m + 1}" for m in range(model.markets)} | {"theta_pair"}
    names |= {f"{fee}_{entry}" for fee in FEES for entry in (*range(1, model.markets + 1), "all")}
    names |= {f"p_buy_{c + 1}" for c in range(model.classes)}
    names |= {"p_buy_pair", *(f"share_{c + 1}" for c in range(model.classes))} if several else set()
    names |= {"share_fast"} if model.fast.any() and not model.fast.all() else set()
    return {name: label for name, label in AXES.items() if name in names}


def inverse_beta_of(model: Model) -> float:
    """1/β; where classes differ, that of the class with the largest β."""
    beta = float(np.max(model.beta))
    return 1 / beta if beta else np.inf


def with_inverse_beta(model: Model, inverse_beta: float) -> Model:
    """The model at another 1/β. Classes with a β of their own keep their proportions."""
    largest = np.max(model.beta)
    relative = np.round(np.divide(model.beta, largest), 12) if largest else 1.0
    return model.replace(beta=relative / inverse_beta)


class Plane(Parameters):
    """What a phase diagram covers, and how it is worked out.

    Raises
    ------
    ValueError
        If an edge is out of bounds, or doesn't lie beyond the opposite one.

    References
    ----------
    The manual, docs/phases.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> fr.Plane(along="theta_pair").model_at(fr.Model(), 0.4, inverse_beta=0.25).theta
    (0.4, 0.35, 0.6)
    """

    along = Choice(
        "theta_2",
        options=AXES,
        label="Parameter",
        doc="What varies from left to right; the rest keep their present values. In a mirrored "
        "pair the first market or class takes the value, and the last takes 1 minus it. "
        "The share of fast traders is on offer once some classes, but not all, have r = 1.",
    )
    method = Choice(
        "paper",
        options={"paper": "The paper's", "self-consistent": "Self-consistent"},
        label="Method",
        doc="The paper takes the markets' ratios from a homogeneous population, and so stops where "
        "fragmentation turns strong. The self-consistent state goes on from there, more slowly.",
    )
    action = action_field()
    left = Real(0.0, bounds=(0, 1), step=0.01, label="Left edge", doc="The lowest value shown.")
    right = Real(1.0, bounds=(0, 1), step=0.01, label="Right edge", doc="The highest value shown.")
    bottom = Real(
        0.15,
        bounds=INVERSE_BETA,
        softbounds=(0.02, 0.5),
        step=0.005,
        label="Bottom edge",
        doc="The lowest 1/β shown.",
    )
    top = Real(
        0.3,
        bounds=INVERSE_BETA,
        softbounds=(0.02, 0.5),
        step=0.005,
        label="Top edge",
        doc="The highest 1/β shown.",
    )
    resolution = Whole(
        32,
        bounds=(4, 256),
        softbounds=(8, 64),
        label="Grid size",
        doc="The cells along each side of the first grid. Boundaries are refined far beyond it, "
        "but an island smaller than a cell may be missed.",
    )

    def check(self) -> None:
        for low, high in (("left", "right"), ("bottom", "top")):
            if getattr(self, high) - getattr(self, low) < _LEAST_SPAN:
                raise ValueError(
                    f"{high} ({getattr(self, high):g}) must exceed {low} ({getattr(self, low):g}) "
                    f"by at least {_LEAST_SPAN:g}"
                )

    def value_of(self, model: Model) -> float | None:
        """Where the model lies along the parameter; None if it lacks the parameter's symmetry."""
        name, entry = self._target(model)
        if name == "share":
            return float(model.arrays().shares[_members(model, entry)].sum())
        values = getattr(model.arrays(), name)
        x = float(values[entry if isinstance(entry, int) else 0])
        return x if np.allclose(_with_value(values, entry, x), values, rtol=0, atol=1e-9) else None

    def model_at(self, model: Model, x: float, inverse_beta: float) -> Model:
        """The model at a point of the plane. Other classes share out what a class leaves."""
        return with_inverse_beta(model.replace(**self.changes_at(model, x)), inverse_beta)

    def changes_at(self, model: Model, x: float) -> dict[str, Floats]:
        """What must change in the model for its parameter to be x."""
        name, entry = self._target(model)
        if name == "share":
            share = min(max(x, _LEAST_SHARE), 1 - _LEAST_SHARE)
            name, values = "sizes", np.full(model.classes, model.sizes)
            members = _members(model, entry)
            values[members] *= share / values[members].sum()
            values[~members] *= (1 - share) / values[~members].sum()
            values = np.maximum(np.round(values, 12), _LEAST_SHARE)
        else:
            values = _with_value(getattr(model.arrays(), name), entry, x)
        return {name: values}

    def _target(self, model: Model) -> tuple[str, int | str]:
        if self.along not in axes_of(model):
            if self.along == "share_fast":
                raise ValueError("share_fast needs a class with r = 1, and one with a smaller r")
            raise ValueError(
                f"with {model.markets} markets and {counted(model.classes, 'class')} "
                f"there is no {self.along} to vary; "
                f"choose from {', '.join(axes_of(model))}"
            )
        name, _, entry = self.along.rpartition("_")
        return name, int(entry) - 1 if entry.isdigit() else entry


def _members(model: Model, entry: int | str) -> Array:
    """The classes whose share varies: one of them, or the "fast" ones."""
    return model.fast if entry == "fast" else np.arange(model.classes) == entry


def _with_value(values: Floats, entry: int | str, x: float) -> Floats:
    """`values` with x in one entry, in "all", or in the first of a mirrored "pair"."""
    values = values.copy()
    if entry == "pair":
        values[[0, -1]] = x, round(1 - x, 12)
    else:
        values[entry if isinstance(entry, int) else slice(None)] = x
    return values
