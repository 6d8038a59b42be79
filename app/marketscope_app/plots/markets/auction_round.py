"""One round at one market, order by order, and what a visit there pays on average."""

import holoviews as hv
import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Floats
from marketscope_app.plots.cards import Datasets, Elements, Plot
from marketscope_app.plots.columns import Series, from_rows, label, labels, strokes
from marketscope_app.plots.figure import QUIET
from marketscope_app.plots.palette import INK, PAPER, SERIES

ORDERS, PRICE, VALID, TRADES = range(4)  # the stages in which a round is shown
BUYERS, SELLERS = SERIES[:2]
_SIDES = (("Bid", BUYERS, -1, "circle", "x"), ("Ask", SELLERS, 1, "square", "cross"))


def round_plot(round_: fr.AuctionRound, stage: int = TRADES) -> Plot:
    """Bids fall and asks rise from left to right, like curves of demand and supply."""
    bids, asks, model = round_.bids, round_.asks, round_.model
    longest = max(len(bids.prices), len(asks.prices))
    size = float(np.clip(70 / longest**0.5, 4, 13))
    edge = 1.12 * (longest + 1)  # leaves room for the price's label
    price = [] if round_.price is None or stage < PRICE else [round_.price]
    words = labels(*(label("Price", edge, at, anchor="right bottom") for at in price))
    data: dict[str, Series] = {"Price": {"y": price}, "Price's name": words}
    for orders, (name, _, sign, *_) in zip((bids, asks), _SIDES, strict=True):
        ranks = np.argsort(np.argsort(sign * orders.prices)) + 1 + 0.14 * sign
        valid = orders.valid | (stage < VALID)
        traded = orders.traded & (stage >= TRADES)
        waiting = valid & ~traded & (stage >= TRADES)
        for kind, chosen in zip(_kinds(name), (valid & ~waiting, waiting, ~valid), strict=True):
            places = zip(ranks[chosen], orders.prices[chosen], strict=True)
            rows = [(x, y, size, f"{kind}: {y:.2f}") for x, y in places]
            data[kind] = from_rows("x y size tip", rows)
        data[f"{name} scores"] = strokes(ranks[traded], round_.price or 0, orders.prices[traded])
    reach = 2.8 * max(model.sigma_bid, model.sigma_ask)
    return Plot(
        key="round",
        title="One round at one market",
        help="Each marker is an order. A bid below the price is invalid, and so is an ask above "
        "it. The valid ones are paired at random, and a line's length is its trader's surplus.",
        caption=round_in_words(round_, stage),
        data=data,
        chart=_round_chart,
        x=("order_rank", "Orders, the keenest first"),
        y=("order_price", "Price"),
        xlim=(0, edge),
        ylim=(-reach, model.delta + reach),
        aliases={name: f"{name} that trades" for name in ("Bid", "Ask") if stage >= TRADES},
        pins=("Bid", "Ask", "Invalid"),
    )


def _kinds(side: str) -> tuple[str, str, str]:
    return side, f"{side} without a partner", f"Invalid {side.lower()}"


def _round_chart(data: Datasets) -> Elements:
    drawn = [hv.HLines(data["Price"]).opts(color=INK, line_dash="solid")]
    for name, color, _, marker, void in _SIDES:
        valid, waiting, invalid = (hv.Scatter(data[kind]) for kind in _kinds(name))
        look = {"color": color, "size": "size", "line_width": 1.6}
        drawn += [
            hv.Curve(data[f"{name} scores"]).opts(color=color, **QUIET),
            valid.opts(marker=marker, **look),
            waiting.opts(marker=marker, fill_color=PAPER, **look),
            invalid.opts(marker=void, **look),
        ]
    return [*drawn, hv.Labels(data["Price's name"])]


def round_in_words(round_: fr.AuctionRound, stage: int) -> str:
    bids, asks = round_.bids, round_.asks
    if round_.price is None and stage > ORDERS:
        return "Without both a buyer and a seller there is no price, and no trade."
    return [
        f"The orders arrive: {len(bids.prices)} to buy and {len(asks.prices)} to sell.",
        "The market sets one price, between the mean ask and the mean bid.",
        f"Still valid at that price: {bids.valid.sum()} to buy and {asks.valid.sum()} to sell.",
        f"{2 * round_.trades} of {len(bids.prices) + len(asks.prices)} traders find a partner.",
    ][stage]


def payoff_plot(thetas: Floats, scores: Floats, theta: float, ratio: float) -> Plot:
    """`scores` has the mean of a buyer and of a seller at each of `thetas`: (2, thetas)."""
    best = scores.argmax(axis=1)
    return Plot(
        key="payoff",
        title="What a visit pays on average",
        help="The mean score in a large market. It counts the visits that end without a trade, "
        "which score nothing.",
        caption=f"Buyers per seller: {ratio:.3g}" if np.isfinite(ratio) else "No sellers.",
        data={"Buyer": (thetas, scores[0]), "Seller": (thetas, scores[1])}
        | {"Best θ": (thetas[best], scores[[0, 1], best]), "This market": {"x": [theta]}},
        chart=_payoff_chart,
        x=("market_bias", "Market bias θ: low prices to high prices"),
        y=("mean_score", "Mean score"),
        xlim=(-0.02, 1.02),
        ylim=(1.15 * min(0.0, scores.min()), 1.15 * max(1.0, scores.max())),
        pins=("Buyer", "Seller", "Best θ"),
        drags={"This market": "markets.theta_1"},
    )


def _payoff_chart(data: Datasets) -> Elements:
    return [
        hv.Curve(data["Buyer"]).opts(color=BUYERS, line_width=3),
        hv.Curve(data["Seller"]).opts(color=SELLERS, line_width=3, line_dash="dashed"),
        hv.Scatter(data["Best θ"]).opts(marker="star", size=16),
        hv.VLines(data["This market"]).opts(show_legend=True),
    ]
