"""What a class uses: the game's best responses, GIFs and offline lessons."""

import tempfile
from functools import partial

import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.figure import Figure

from marketscope import fragmentation as fr
from marketscope.steps import finish
from marketscope_app.export.animation import FRAMES, Shot, animation
from marketscope_app.lessons.reader import read_catalog
from marketscope_app.pages import filmed
from marketscope_app.scenario import Scenario
from marketscope_app.takehome import lesson_html_steps
from tests.benchmarks.auction_baselines import WithNumpy
from tests.benchmarks.harness import Row, compare, seconds


def with_matplotlib(shots):
    """The plot of shares, with its lines alone, which are made once and then given new data."""
    figure, last = Figure(figsize=(7.2, 4), dpi=130), shots[-1].plot
    axes = figure.add_subplot(xlim=last.xlim, ylim=last.ylim, xlabel=last.x[1], ylabel=last.y[1])
    lines = {name: axes.plot([], [], label=name)[0] for name in last.data if "Market" in name}
    axes.legend(loc="upper right")
    writer = PillowWriter(fps=10)
    with tempfile.TemporaryDirectory() as folder, writer.saving(figure, f"{folder}/a.gif", 130):
        for shot in shots:
            for name, line in lines.items():
                line.set_data(*shot.plot.data[name])
            axes.set_title(shot.clock)
            writer.grab_frame()


def measure():
    for teams in 2, 4, 8:
        model = fr.Model(theta=np.full(teams, 0.3), profit_fee=0.3, beta=10, r=0.1)
        round_, search = fr.GameRound(model), (0, "revenue", "theta_profit_fee")
        tried = sum(1 for _ in round_.best_response_steps(*search)) - 1
        one_run = partial(WithNumpy(model, round_.traders).advance, round_.auctions)
        ours = partial(round_.best_response, *search)
        yield compare(
            "Best response in the game",
            f"{teams} teams, {tried} replays",
            ours,
            "NumPy, as many runs",
            one_run,
            scale=tried,
            target=2,
        )
    views = filmed(Scenario(), FRAMES, 2000)[1:]
    for key, baseline in ("shares", with_matplotlib), ("class1", None):
        shots = [Shot(view.card(key), view.clock) for view in views]
        theirs = ("matplotlib, lines only", partial(baseline, shots)) if baseline else ()
        size, target = f"{key}, {len(shots)} frames", baseline and 2
        yield compare("GIF", size, partial(animation, shots), *theirs, repeats=1, target=target)
    for lesson in read_catalog().lessons.values():
        yield Row(
            "Offline lesson",
            lesson.name,
            seconds(lambda own=lesson: finish(lesson_html_steps(own))),
        )
