"""The theory at one point, thresholds and phase diagrams, against plain NumPy and SciPy."""

from functools import partial

import numpy as np

from marketscope import fragmentation as fr
from marketscope.fragmentation.flow.exits import exits_from
from marketscope.fragmentation.phases.probes import PaperProbe
from tests.benchmarks.harness import Row, compare, seconds
from tests.fragmentation.theory import literal
from tests.fragmentation.theory.literal_jumps import JumpTrader, plain_stays

SCIPY = "NumPy and SciPy"
FIGURE_4 = fr.Plane(along="theta_2")


def cells(count, markets=3, inverse_beta=(0.15, 0.3)):
    rng = np.random.default_rng(markets)
    return [
        fr.Model(
            theta=rng.random(markets),
            beta=1 / rng.uniform(*inverse_beta),
            p_buy=rng.random(2),
            sizes=rng.uniform(0.5, 2, 2),
        )
        for _ in range(count)
    ]


def per_cell(size, models, target=None, baseline=True, column_by_column=None):
    row = compare(
        "Phase-diagram cell" if column_by_column else "classify",
        size,
        column_by_column or (lambda: [fr.classify(model) for model in models]),
        SCIPY,
        (lambda: [literal.classify(model) for model in models]) if baseline else None,
        repeats=2,
        target=target,
        note=f"mean of {len(models)}",
    )
    row.seconds /= len(models)
    row.baseline_seconds = row.baseline_seconds and row.baseline_seconds / len(models)
    return row


def exact_cell(size, models, by_action=None):
    """Against our own Gaussian cell, of which it may cost five."""
    by_action = by_action or (lambda action: [fr.classify(each, action=action) for each in models])
    both = (partial(by_action, "exact"), "The Gaussian action", partial(by_action, "gaussian"))
    row = compare("Exact cell", size, *both, target=0.2, note=f"mean of {len(models)}")
    row.seconds, row.baseline_seconds = (
        t / len(models) for t in (row.seconds, row.baseline_seconds)
    )
    return row


def escapes():
    model, ratios = fr.Model(theta=(0.3, 0.5, 0.6), beta=1 / 0.12), (1.1, 1, 0.9)
    land, trader = fr.Landscape(model, ratios, action="exact"), JumpTrader(model, ratios)
    yield compare(
        "Exact escape paths",
        "3 markets",
        lambda: fr.Landscape(model, ratios, action="exact").escape_paths,
        SCIPY,
        lambda: [trader.action(*path.nodes[[0, -1]]) for path in land.escape_paths],
        repeats=1,
    )
    # 250 whole stays give ±12%, as splitting does. With four markets Eq. 4 is not solved as well.
    four, even = model.replace(theta=(0.3, 0.5, 0.6, 0.7)), np.ones(4)
    plain = JumpTrader(four, even), exits_from(fr.Landscape(four, even, action="exact"), 0)
    for r in (0.2, 0.04):
        yield compare(
            "A trader's mean stay",
            f"4 markets, r = {r}",
            lambda r=r: fr.arrhenius(four, even, peak=0, r=[r]),
            "NumPy, 250 whole stays",
            lambda r=r: plain_stays(*plain, r, 250),
            repeats=1,
        )
    yield compare("Arrhenius plot", "3 markets", lambda: fr.arrhenius(model, ratios), repeats=1)
    usual = fr.Model(), fr.long_memory_state(fr.Model()).ratios
    yield compare("Arrhenius plot", "default model", lambda: fr.arrhenius(*usual), repeats=1)


def first_picture(plane):
    return next(diagram for _, diagram in fr.phase_diagram_steps(fr.Model(), plane) if diagram.xs)


def measure():
    xs = np.linspace(FIGURE_4.left, FIGURE_4.right, 17)[1::2]
    ys = np.linspace(FIGURE_4.top, FIGURE_4.bottom, 17)[1::2].tolist()
    columns = [FIGURE_4.model_at(fr.Model(), x, 1.0).arrays() for x in xs]
    grid = [FIGURE_4.model_at(fr.Model(), x, y) for x in xs for y in ys]
    usual = per_cell(
        "Fig. 4's plane",
        grid,
        target=100,
        column_by_column=lambda: [list(PaperProbe(model)(ys)) for model in columns],
    )
    yield usual
    yield per_cell("2 markets, random", cells(20, 2))
    yield per_cell("3 markets, random", cells(20, inverse_beta=(0.1, 0.3)), target=100)
    yield per_cell("5 markets, random", cells(4, 5, (0.13, 0.2)))
    yield per_cell("8 markets, random", cells(4, 8, (0.08, 0.2)), baseline=False)
    yield per_cell("3 markets, β = 50", cells(10, 3, (0.02, 0.02)), baseline=False)
    yield exact_cell(
        "Fig. 4's plane", grid, lambda action: [list(PaperProbe(m, action)(ys)) for m in columns]
    )
    yield exact_cell("2 markets, random", cells(20, 2))
    yield exact_cell("3 markets, random", cells(40, inverse_beta=(0.05, 0.3)))
    yield exact_cell("5 markets, random", cells(8, 5, (0.08, 0.2)))
    yield exact_cell("8 markets, random", cells(4, 8, (0.08, 0.2)))
    yield exact_cell("3 markets, β = 20", cells(10, 3, (0.05, 0.05)))
    yield exact_cell("3 markets, β = 50", cells(10, 3, (0.02, 0.02)))
    yield from escapes()
    model = fr.Model(theta=(0.3, 0.47, 0.7))
    yield compare("Thresholds", "3 markets", lambda: fr.thresholds(model))
    yield compare("Bifurcation diagram", "3 markets", lambda: fr.bifurcations(model))
    plane = FIGURE_4.replace(resolution=64)
    yield compare("Phase diagram, first picture", "64 × 64", lambda: first_picture(plane))
    for size in (20, 64, 200):
        yield Row(
            "Phase diagram, boundaries refined",
            f"{size} × {size}",
            seconds(lambda size=size: fr.phase_diagram(model, "theta_2", resolution=size)),
            baseline=f"{SCIPY}, grid only, from the time of a cell",
            baseline_seconds=usual.baseline_seconds * size**2,
            note="all cores",
        )
    yield Row(
        "Phase diagram, self-consistent",
        "16 × 16",
        seconds(
            lambda: fr.phase_diagram(model, "theta_2", method="self-consistent", resolution=16)
        ),
        note="all cores",
    )
