"""A live plot as a GIF for slides."""

import io
import pickle
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from marketscope.errors import InputError
from marketscope_app.export.picture import FONT_SIZE, draw_into, drawn, quietly
from marketscope_app.plots.cards import Plot
from marketscope_app.plots.palette import MUTED

FRAMES, SECONDS_PER_FRAME = 50, 0.1
_DPI, _LAST_FRAME = 130, 1.5  # seconds before it starts again


class Shot(NamedTuple):
    plot: Plot
    clock: str
    seconds: float = SECONDS_PER_FRAME


def animation(shots: Sequence[Shot], about: Sequence[str] = ()) -> bytes:
    """The file's comment holds `about`."""
    last = shots[-1].plot
    shots = _without_repeats(shots)
    if len(shots) == 1:
        raise InputError(f"“{last.title}” did not change while the run went on, so it has no GIF.")
    plots = [shot.plot for shot in shots]
    if not last.yticks:  # the height holds still, unless ticks were chosen to suit it
        low, high = np.transpose([plot.limits("y") for plot in plots])
        plots = [replace(plot, ylim=(low.min(), high.max())) for plot in plots]
    frames = []
    with quietly():
        # The last frame has every series, and so sets the legend and the layout for all.
        sheet = drawn(plots[-1])
        sheet.set_dpi(_DPI)
        canvas, axes = FigureCanvasAgg(sheet), sheet.axes[0]
        canvas.draw()
        sheet.set_layout_engine("none")
        look: Any = {"ha": "right", "va": "top", "fontsize": FONT_SIZE, "color": MUTED}
        clock = sheet.text(0.985, 0.985, "", **look)
        for plot, shot in zip(plots, shots, strict=True):
            for artist in [
                *axes.lines,
                *axes.collections,
                *axes.images,
                *axes.texts,
                *axes.patches,
            ]:
                artist.remove()
            draw_into(axes, plot)
            clock.set_text(shot.clock)
            canvas.draw()
            frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    return _gif(frames, [*(shot.seconds for shot in shots[:-1]), _LAST_FRAME], about)


def _without_repeats(shots: Sequence[Shot]) -> list[Shot]:
    """A picture that stays the same is drawn once, and lasts longer."""
    runs = (list(run) for _, run in groupby(shots, lambda shot: pickle.dumps(shot.plot.data)))
    return [run[0]._replace(seconds=sum(shot.seconds for shot in run)) for run in runs]


def _gif(frames: list[Image.Image], seconds: Sequence[float], about: Sequence[str]) -> bytes:
    """One palette for all frames, or colours would flicker."""
    sample = np.vstack([np.asarray(frames[n]) for n in (0, len(frames) // 2, -1)])
    palette = Image.fromarray(sample).quantize(method=Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    file, timing = io.BytesIO(), {"duration": [1000 * each for each in seconds], "loop": 0}
    comment = "\n".join(about).encode()
    first.save(file, "GIF", save_all=True, append_images=rest, comment=comment, **timing)
    return file.getvalue()
