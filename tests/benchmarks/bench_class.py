"""What a class uses: the game's best responses, GIFs and offline lessons."""

import tempfile
from functools import partial
from pathlib import Path

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.steps import finish
from marketscope_app import notebook
from marketscope_app.export.animation import FRAMES, Shot, animation
from marketscope_app.lessons.reader import read_catalog
from marketscope_app.pages import filmed
from marketscope_app.scenario import Scenario
from marketscope_app.takehome import lesson_html_steps
from tests.benchmarks.auction_baselines import WithNumpy
from tests.benchmarks.harness import Row, compare, seconds


def with_holoviews(shots):
    frames = hv.HoloMap({n: notebook.plot(shot.plot) for n, shot in enumerate(shots)})
    with tempfile.TemporaryDirectory() as folder:
        hv.save(frames, Path(folder) / "run.gif", backend="matplotlib", fps=10, dpi=130)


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
    for key in "class1", "shares":
        shots = [Shot(view.card(key), view.clock) for view in views]
        ours, theirs = partial(animation, shots), partial(with_holoviews, shots)
        yield compare(
            "GIF", f"{key}, {len(shots)} frames", ours, "hv.save", theirs, repeats=1, target=2
        )
    for lesson in read_catalog().lessons.values():
        yield Row(
            "Offline lesson",
            lesson.name,
            seconds(lambda own=lesson: finish(lesson_html_steps(own))),
        )
