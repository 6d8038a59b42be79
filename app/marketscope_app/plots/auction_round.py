"""One round at one market, order by order, and what a visit there pays on average."""

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Array, Floats
from marketscope_app.plots.cards import Axis, Figure
from marketscope_app.plots.layers import Layer, Line, Marker, Points, Rule, Text, joined

ORDERS, PRICE, VALID, TRADES = range(4)  # the stages in which a round is shown
BUYERS, SELLERS = "series1", "series2"


def round_figure(round_: fr.AuctionRound, model: fr.Model, stage: int = TRADES) -> Figure:
    """Bids fall and asks rise from left to right, like curves of demand and supply."""
    bids, asks = round_.bids, round_.asks
    longest = max(len(bids.prices), len(asks.prices))
    size = float(np.clip(70 / longest**0.5, 4, 13))
    edge = 1.12 * (longest + 1)  # leaves room for the price's label
    layers: list[Layer] = []
    if round_.price is not None and stage >= PRICE:
        price = round_.price
        layers += [
            Rule("Price", [price], vertical=False, color="ink", dash="solid", legend=False),
            Text("Price", [edge], [price], align="right", baseline="bottom", bold=True),
        ]
    sides: list[tuple[str, Marker, str, int]] = [
        ("Bid", "circle", BUYERS, -1),
        ("Ask", "square", SELLERS, 1),
    ]
    for orders, (name, marker, color, sign) in zip((bids, asks), sides, strict=True):
        ranks = np.argsort(np.argsort(sign * orders.prices)) + 1 + 0.14 * sign
        valid = orders.valid | (stage < VALID)
        waiting = valid & ~orders.traded & (stage >= TRADES)
        kinds: list[tuple[str, Array, Marker]] = [
            (name + " that trades" * (stage >= TRADES), valid & ~waiting, marker),
            (f"{name} without a partner", waiting, marker),
            (f"Invalid {name.lower()}", ~valid, "x" if sign < 0 else "cross"),
        ]
        layers += [
            Points(
                label,
                ranks[chosen],
                orders.prices[chosen],
                color=color,
                marker=shape,
                size=size,
                filled=chosen is not waiting,
                tips=[f"{label}: {order:.2f}" for order in orders.prices[chosen]],
            )
            for label, chosen, shape in kinds
            if chosen.any()
        ]
        if stage >= TRADES and round_.price is not None:
            ends = zip(ranks[orders.traded], orders.prices[orders.traded], strict=True)
            stems = joined(np.array([[x, round_.price], [x, y]]) for x, y in ends)
            layers.append(Line(f"{name} scores", *stems, color=color, legend=False, pin=False))
    reach = 2.8 * max(model.sigma_bid, model.sigma_ask)
    return Figure(
        key="round",
        title="One round at one market",
        help="Each marker is an order. A bid below the price is invalid, and so is an ask above "
        "it. The valid ones are paired at random, and a line's length is its trader's score.",
        caption=round_in_words(round_, stage),
        x=Axis("Orders, the keenest first", (0, edge)),
        y=Axis("Price", (-reach, model.delta + reach)),
        layers=layers,
    )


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


def payoff_figure(thetas: Floats, scores: Floats, theta: float, ratio: float) -> Figure:
    """`scores` has the mean of a buyer and of a seller at each of `thetas`: (2, thetas)."""
    best = scores.argmax(axis=1)
    return Figure(
        key="payoff",
        title="What a visit pays on average",
        help="The mean score in a large market. It counts the visits that end without a trade, "
        "which score nothing.",
        caption=f"Buyers per seller: {ratio:.3g}" if np.isfinite(ratio) else "No sellers.",
        x=Axis("Market bias θ: low prices to high prices", (-0.02, 1.02)),
        y=Axis("Mean score", (0, 1.15 * max(1.0, scores.max()))),
        layers=[
            Line("Buyer", thetas, scores[0], color=BUYERS, width=3),
            Line("Seller", thetas, scores[1], color=SELLERS, width=3, dash="dashed"),
            Points("Best θ", thetas[best], scores[[0, 1], best], marker="star", size=16),
            Rule("This market", [theta], drags="markets.theta_1"),
        ],
    )
