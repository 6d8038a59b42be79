"""Someone else's Panel app, with a model's widgets and a page in it."""

import panel as pn

from marketscope import fragmentation as fr
from marketscope import volatility as vo
from marketscope_app.pages.herding.page import HerdingPage

pn.extension()
markets, horizon = fr.Model(), vo.HorizonModel()
said = pn.bind("θ is {}, d is {}".format, markets.param.theta, horizon.param.d)
pn.Column(
    pn.pane.Str(said),
    pn.Param(markets),
    pn.widgets.FloatSlider.from_param(horizon.param.d),
    HerdingPage(),
    sizing_mode="stretch_width",
).servable()
