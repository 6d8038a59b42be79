"""The least that a Panel page can be, as the yardstick for the dashboard: a slider and a line."""

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource
from bokeh.plotting import figure

if __name__.startswith("bokeh"):
    x = np.linspace(0, 10, 400)
    source = ColumnDataSource({"x": x, "y": np.sin(x)}, name="line")
    plot = figure(width=900, height=500)
    plot.line("x", "y", source=source)
    slider = pn.widgets.FloatSlider(start=1, end=5, step=0.01, value=1)
    slider.param.watch(lambda event: source.data.update(y=np.sin(event.new * x)), "value")
    pn.Column(slider, plot).servable()
