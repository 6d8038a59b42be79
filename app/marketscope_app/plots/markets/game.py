"""The market game: traders among the teams' markets, the scores, and each team's moves."""

from collections.abc import Sequence
from functools import cache

import holoviews as hv
import numpy as np
from scipy.special import softmax

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope.fragmentation.model import TERM_BOUNDS, TERMS
from marketscope_app.plots.cards import Datasets, Elements, Plot, Table, diagram_axes
from marketscope_app.plots.cells import number
from marketscope_app.plots.columns import Series, label, labels
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.markets.competition import GOAL_AXES, from_zero
from marketscope_app.plots.markets.population import class_title
from marketscope_app.plots.markets.trends import market_numbers
from marketscope_app.plots.markets.triangle import corners
from marketscope_app.plots.palette import CLASSES, MARKETS, PAPER, SERIES

DOTS = 400
SYMBOLS = dict(zip(TERMS, "θφc", strict=True))
_ROUND = ("game_round", "Round of the game")
_BLUR = 0.12  # a trader this close to choosing another market is drawn on the way there


@cache
def _temperaments(markets: int) -> tuple[Floats, Floats]:
    """For each dot, its own noise of choice, and its own place within a market."""
    random = np.random.default_rng(0)
    places = np.sqrt(random.random(DOTS)) * np.exp(2j * np.pi * random.random(DOTS))
    return random.gumbel(size=(DOTS, markets)), np.column_stack([places.real, places.imag])


def crowds_plot(simulation: fr.Simulation) -> Plot:
    model, sizes = simulation.model, simulation.class_sizes
    markets, picked = model.markets, np.linspace(0, simulation.traders - 1, DOTS).astype(int)
    classes, (noise, places) = (
        np.searchsorted(sizes.cumsum(), picked, "right"),
        _temperaments(markets),
    )
    pull = model.arrays().beta.repeat(sizes)[:, None] * simulation.attractions
    radius = {2: 0.42, 3: 0.36, 4: 0.35, 5: 0.27, 6: 0.24}.get(markets, 0.19)
    centres = corners(markets)
    centres *= (0.97 - radius - 0.1 * (markets > 2)) / np.abs(centres).max()
    # The best market after Gumbel noise is a draw from the trader's own chances of choice.
    dots = softmax((pull[picked] + noise) / _BLUR, axis=1) @ centres + 0.92 * radius * places
    around = radius * np.exp(2j * np.pi * np.linspace(0, 1, 24))
    shares, names = softmax(pull, axis=1).mean(axis=0), []
    for m, (x, y) in enumerate(centres):
        words = f"{'Team ' if markets < 5 else ''}{m + 1}: {shares[m]:.0%}"
        names.append(label(words, x, y + (radius + 0.07) * (1 if y > -0.01 else -1), MARKETS[m]))
    data: dict[str, Series] = {
        "Markets": [
            {"x": x + around.real, "y": y + around.imag, "color": color}
            for (x, y), color in zip(centres, MARKETS, strict=False)
        ],
        "Teams": labels(*names),
        **{f"Class {c + 1}": (*dots[classes == c].T,) for c in range(model.classes)},
    }
    return Plot(
        key="crowds",
        title="Where the traders go",
        help=f"{DOTS} of the {simulation.traders:,} traders, each at a market drawn by their own "
        "chances of choosing it. The percentages are those chances for all traders.",
        data=data,
        chart=_crowds_chart,
        aliases={f"Class {c + 1}": class_title(model, c) for c in range(model.classes)},
        width=5,
        rows=2,
        **diagram_axes("crowds"),
    )


def _crowds_chart(data: Datasets) -> Elements:
    look = {"size": 5, "line_width": 0}
    return [
        hv.Polygons(data["Markets"]).opts(color="color", fill_alpha=0.22, **QUIET),
        *(hv.Scatter(data[f"Class {c}"]).opts(color=x, **look) for c, x in enumerate(CLASSES, 1)),
        hv.Labels(data["Teams"]).opts(text_font_size="15px"),
    ]


def scoreboard(
    model: fr.Model,
    moved: Sequence[str],
    players: Sequence[str],
    scores: Sequence[Floats],
    goal: str,
) -> Table:
    """The leader first. `model` has the terms in force, and `scores` a row for each round."""
    last, totals = scores[-1] if scores else np.nan, np.sum([np.zeros(len(players)), *scores], 0)
    terms = model.terms()[[TERMS.index(term) for term in moved]]
    columns = np.vstack(np.broadcast_arrays(totals, last, *terms))
    forms = ["{:.2f}"] * 2 + ["{:.3f}"] * len(moved)
    return Table(
        key="scoreboard",
        title="Scoreboard",
        help="Each team's total, its score in the last round as a mean over the auctions, and its "
        "terms in force. New terms stay secret until the time to decide is up.",
        caption=f"{GOAL_AXES[goal][1]}, added up over the rounds.",
        columns=["Team", "Total", "Last", *(SYMBOLS[term] for term in moved), "Players"],
        cells=[
            [f"Team {m + 1}", *map(number, columns[:, m].tolist(), forms), players[m]]
            for m in np.argsort(-totals, kind="stable").tolist()
        ],
        highlight=[0] if scores else [],
        width=7,
        rows=0,
    )


def scores_plot(scores: Sequence[Floats], teams: int, rounds: int, goal: str) -> Plot:
    totals = np.cumsum([np.zeros(teams), *scores], axis=0)
    ylim, done = from_zero(totals.max()), np.arange(len(totals))
    data: dict[str, Series] = {f"Team {m}": (done, y) for m, y in enumerate(totals.T, 1)}
    ends = np.where(totals[-1] == totals[-1].max(), totals[-1], np.nan) if teams > 4 else totals[-1]
    tips = market_numbers(done[-1] + 0.025 * rounds, ends, ylim, log=False, gap=0.13)
    return Plot(
        key="scores",
        title="The race",
        help="Each team's total after each round. Of many teams, only the leader has a number.",
        data=data | {"Numbers": tips if scores else labels()},
        chart=_scores_chart,
        x=_ROUND,
        y=(f"total_{goal}", "Total"),
        xlim=(0, 1.05 * rounds),
        ylim=ylim,
        xticks={n: str(n) for n in range(rounds + 1)},
        width=7,
    )


def _scores_chart(data: Datasets) -> Elements:
    lines = (hv.Curve(data[f"Team {m}"]).opts(color=color) for m, color in enumerate(MARKETS, 1))
    return [*(line.opts(line_width=3) for line in lines), hv.Labels(data["Numbers"])]


def review_plot(
    market: int, made: Floats, best: Sequence[fr.Response], moved: Sequence[str], total: float
) -> Plot:
    """`made` has a team's terms, with a row for each round."""
    rounds, found, data = np.arange(1, len(made) + 1), np.array(best), dict[str, Series]()
    for term in moved:
        row, symbol = TERMS.index(term), SYMBOLS[term]
        data |= {symbol: (rounds, made[:, row]), f"Best {symbol}": (rounds, found[:, row])}
    top = max(TERM_BOUNDS[TERMS.index(term)][1] for term in moved)
    return Plot(
        key=f"team{market + 1}",
        title=f"Team {market + 1}",
        help="Dots are the team's moves. Stars are its best responses: the terms that score most "
        "when that round is played again, with the same traders and rivals. They take no "
        "thought for later rounds.",
        caption=f"Scored {total:.2f}; best responses {100 * found[:, -1].sum():.2f}.",
        data=data,
        chart=_review_chart,
        x=_ROUND,
        y=("terms", "Terms"),
        xlim=(0.5, len(made) + 0.5),
        ylim=(-0.06 * top, 1.06 * top),
        xticks={n: str(n) for n in rounds.tolist()},
    )


def _review_chart(data: Datasets) -> Elements:
    drawn = []
    # Each is thinner than the last, so that equal terms don't hide one another.
    for symbol, color, width in zip(SYMBOLS.values(), SERIES, (4.5, 2.5, 1.2), strict=False):
        star = {"marker": "star", "size": 19, "fill_color": PAPER}
        drawn += [
            hv.Scatter(data[f"Best {symbol}"]).opts(color=color, **star),
            hv.Curve(data[symbol]).opts(color=color, line_width=width, **QUIET),
            hv.Scatter(data[symbol]).opts(color=color, size=2 * width + 2),
        ]
    return drawn
