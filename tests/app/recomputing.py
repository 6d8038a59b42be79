"""Each card's headline number three times: as shown, from its CSV, and from its Python.

A reading takes the card, the CSV as a data frame, and the names that the Python left.
"""

import re

import numpy as np

from marketscope import stats


def printed(text, which=0):
    """A number in some words, with half the step of its last digit."""
    digits = re.findall(r"-?\d[\d,]*(?:\.\d+)?", text.replace("−", "-"))[which].replace(",", "")
    return float(digits), 0.5001 * 10.0 ** -len(digits.partition(".")[2])


def column(table, series, place=2):
    return table[table["series"] == series].iloc[:, place].to_numpy(float)


def drawn(series, python, pick=-1, axis="y"):
    """For a plot whose number is one point of a series."""

    def read(card, table, names):
        saved = column(table, series, 1 + "xy".index(axis))
        return card[series][axis][pick], saved[pick], python(names)

    return read


def cell(row, heading, python, part=""):
    def read(card, table, names):
        shown = card.cells[row][list(card.columns).index(heading)]
        saved = table[", ".join(filter(None, [heading, part]))].iloc[row]
        return printed(shown) if isinstance(shown, str) else shown, saved, python(names)

    return read


def population(c):
    def read(card, table, names):
        counts = names["sim"].histogram(card.xlim, 80).counts[c]
        most = 100 * counts.max() / names["sim"].class_sizes[c]
        return card["% of class"]["value"].max(), column(table, "% of class", 3).max(), most

    return read


def triangle(state):
    def read(card, table, names):
        shown = [*card["Peaks"]["name"], *card["Central peaks"]["name"]]
        large = sum(peak.large for own in names[state].peaks for peak in own)
        return (
            sum("large" in name for name in shown),
            table.series.str.contains("large").sum(),
            large,
        )

    return read


def against_r(kind):
    def read(card, table, names):
        python = 100 * getattr(names["scan"], kind).predicted[0, 0]
        return card["Eq. 4"][0]["y"][0], column(table, "Eq. 4, market 1")[0], python

    return read


def image(name, python):
    def read(card, table, names):
        values = card[name]["value"]
        return (
            np.nanmax(values),
            np.nanmax(column(table, name, 3)),
            np.nanmax(python(names, *values.shape)),
        )

    return read


def branches(c, values):
    def read(card, table, names):
        own = [b for b in names["found"].branches if b.kind[:2] == (c, 0)]
        peaks = [name for name in card.data if name.startswith(("Market", "Undecided"))]
        shown = np.nanmax(np.concatenate([card[name]["y"] for name in peaks]))
        return (
            shown,
            table[table.series.isin(peaks)].iloc[:, 2].max(),
            max(values(b).max() for b in own),
        )

    return read


def tail(series, sample):
    """The slope of the fitted line is the exponent in the caption."""

    def read(card, table, names):
        x, y = (np.diff(np.log(column(table, "Hill fit", place))).item() for place in (1, 2))
        assert len(column(table, series)) > 10
        return printed(card.caption), -y / x, stats.hill(sample(names)).exponent

    return read


def acf(sample):
    def read(card, table, names):
        return (
            printed(card.caption, 1),
            column(table, "|r|")[0],
            stats.return_acfs(sample(names), 9).absolute[1],
        )

    return read


def decay(sample):
    def read(card, table, names):
        saved = stats.decay(np.r_[1, np.nan_to_num(column(table, "|r|"))]).exponent
        return (
            printed(card.caption),
            saved,
            stats.decay(stats.return_acfs(sample(names)).absolute).exponent,
        )

    return read


def hill_curve(series, sample):
    return drawn(series, lambda names: stats.hill_plot(sample(names)).exponent[-1])


def every_day(tails, sample, prepare=lambda saved: saved):
    """The exponent that another card shows, from the days of this one."""

    def read(card, table, names):
        saved = stats.hill(prepare(column(table, "Return"))).exponent
        return printed(tails().caption), saved, stats.hill(sample(names)).exponent

    return read


def herding_today(card, table, names):
    return printed(card.caption, 1), table["Trades N"].iloc[-1], names["recent"][-1].trades[-1]


def buyers(card, table, names):
    model, today = names["model"], names["recent"][-1]
    return (
        len(card["Buys"]["x"]),
        len(column(table, "Buys")),
        (model.traders(today, -1)[1] == 1).sum(),
    )


def price_change(card, table, names):
    shown, saved = card["Log price"]["y"], column(table, "Log price")
    return shown[-1] - shown[-2], saved[-1] - saved[-2], names["recent"][-1].returns[-1]


def boundary(card, table, names):
    first = names["diagram"].boundaries[0]
    shown = card["Class 1"]["y"][np.array(card["Class 1"]["name"]) == first.name]
    return np.nanmax(shown), np.nanmax(column(table, first.name)), first.pieces[0][:, 1].max()


def origin(card, table, names):
    """It has no number, so its words stand in."""
    understood = names["series"][0].understood
    return (
        float(row == ["Column", understood["Column"]])
        for row in (card.cells[1], [*table.iloc[1]], ["Column", "Adj Close"])
    )


def best_bic(card, table, names):
    return cell(0, "BIC", lambda n: n["comparison"].best("loss").bic)(card, table, names)


def residual_days(card, table, names):
    sigma = table["Volatility σ in %"].dropna().max()
    found = names["forecast"]
    return (
        np.nanmax(card["± 2σ"]["y"]) / 2,
        sigma,
        100 * found.volatility[-len(found.residuals) :].max(),
    )


def breaches(card, table, names):
    saved = (-table.iloc[:, 2] > table["Value at risk in %"]).sum()
    return printed(card.caption), saved, names["test"].breaches.sum()


def gain(card, table, names):
    lead = names["comparison"].difference("Leverage", "GARCH(1,1)").lead.value
    return card["Ours"]["x"][0], column(table, "Leverage", 1)[0], 1000 * lead


def detrended_volumes(card, table, names):
    (series,) = names["series"]
    sizes = np.abs(series.returns - series.returns.mean())
    saved, python = table["Volume over trend"], stats.detrended(series.volumes)
    return printed(card.caption), np.corrcoef(saved, sizes)[0, 1], np.corrcoef(python, sizes)[0, 1]


def first_in_wedge(card, table, names):
    stock = next(each for each in names["rows"] if each.in_wedge)
    return card["Inside"]["y"][0], column(table, stock.name)[0], stock.gammas[1]


def pooled_tail(name):
    def read(card, table, names):
        x, y = (np.diff(np.log(column(table, "Hill fit", place))).item() for place in (1, 2))
        return printed(card.caption), -y / x, names["pooled"].exponents[name].value

    return read


def run(names):
    return names["run"].returns


def pooled(names):
    return names["sample"]


def readings(page, view):
    """By card key. `view` gives the cards of the page as they are saved."""

    def tails():
        return view.card("tails")

    def shares(m):
        return image("Share", lambda n, *shape: n["diagram"].shares(*shape)[..., m])

    return {
        "markets": {
            "class1": population(0),
            "class2": population(1),
            "triangle": triangle("limit"),
            "shares": drawn("Market 2", lambda n: 100 * n["sim"].history.shares[-1, 1]),
            "ratios": drawn("Market 2", lambda n: n["sim"].history.ratios[-1, 1]),
            "loyalty": cell(1, "Share now", lambda n: n["sim"].loyalty()[0, 1]),
            "states": cell(0, "Buyers per seller", lambda n: n["states"][0].ratios[0], "market 1"),
            "memory-length": against_r("orders"),
            "memory-loyalty": against_r("loyalty"),
        },
        "flow": {
            "flow": drawn("Trader", lambda n: n["path"][-1, 1]),
            "triangle": triangle("state"),
            "fixed-points": cell(
                0, "Position", lambda n: n["land"].fixed_points[0].position[0], "A₁ − A₂"
            ),
            "trader": drawn("A₁ − A₂", lambda n: n["path"][-1, 0]),
            "escapes": cell(0, "Exact action", lambda n: n["land"].escape_paths[0].action),
            "stays": drawn("Simulated", lambda n: n["stays"].simulated[-1, 0]),
            "stay-values": cell(1, "Eq. 4", lambda n: n["stays"].equation_4[1]),
        },
        "phases": {
            "diagram": boundary,
            "triangle": triangle("limit"),
            "thresholds": cell(0, "1/β", lambda n: n["found"].thresholds[0].inverse_beta),
            **{f"share-{m + 1}": shares(m) for m in range(3)},
            "concentration": image(
                "Σ share²", lambda n, *shape: n["diagram"].concentration(*shape)
            ),
            **{f"bifurcation-{c + 1}": branches(c, lambda b: b.positions[:, 0]) for c in (0, 1)},
            **{f"depths-{c + 1}": branches(c, lambda b: b.depths) for c in (0, 1)},
        },
        "competition": {
            "biases": drawn("Market 1", lambda n: n["sim"].history.theta[-1, 0]),
            "fees": drawn("Market 2", lambda n: n["sim"].history.profit_fee[-1, 1]),
            "shares": drawn("Market 2", lambda n: 100 * n["sim"].history.shares[-1, 1]),
            "revenue": drawn("Market 2", lambda n: 100 * n["sim"].history.revenue[-1, 1]),
            "payoff-theta": drawn("Best", lambda n: 100 * n["by_theta"].best[1]),
            "payoff-fee": drawn("Now", lambda n: 100 * n["by_fee"].present[1]),
            "responses": drawn("Market 1", lambda n: n["found"].model.theta[0]),
            "standings": cell(4, "Revenue", lambda n: 100 * n["found"].state.revenue[1]),
        },
        "herding": {
            "traders": buyers,
            "returns": herding_today,
            "groups": drawn("Groups", lambda n: n["recent"][-1].groups[-1]),
            "tails": tail("Returns", run),
            "trades": tail("Trades", lambda n: n["run"].trades),
            "hill": drawn(
                "Returns, mean", lambda n: n["runs"].points[0].exponents["returns"].value
            ),
            "variance": drawn("Simulated", lambda n: n["link"].variance[-1]),
            "acf": acf(run),
            "sample": every_day(tails, run),
            "omega": drawn("Returns", lambda n: n["by_omega"].curve("omega", "returns")[1, -1]),
            "table2": drawn("V_f = 0.8", lambda n: n["by_traders"].curve("n0", "returns")[1, -1]),
            "paper": cell(0, "Top 1%", lambda n: n["runs"].points[3].exponents["returns"].value),
        },
        "memory": {
            "price": price_change,
            "returns": drawn("Return r", lambda n: 100 * n["recent"][-1].returns[-1]),
            "stability": drawn("B* at this d", lambda n: n["model"].stability_limit().value),
            "tails": tail("Returns", run),
            "acf": acf(run),
            "decay": decay(run),
            "gammas": drawn("γ₁", lambda n: n["by_d"].curve("d", "gamma1")[1, -1]),
            "hill": hill_curve("Returns", run),
            "leverage": drawn("r with later |r|", lambda n: stats.leverage(run(n))[-1]),
            "paper": cell(
                2, "Median of 39 runs (95% range)", lambda n: n["runs"].exponents["hill"].value
            ),
            "sample": every_day(tails, run),
        },
        "data": {
            "returns": every_day(tails, pooled, stats.normalise),
            "tails": tail("Data", pooled),
            "decay": decay(pooled),
            "exponents": cell(0, "Model's range", lambda n: n["runs"].exponents["hill"].low, "low"),
            "scorecard": cell(4, "Model's range", lambda n: n["facts"].lines[4].model.low, "low"),
            "leverage": drawn("r with later |r|", lambda n: stats.leverage(pooled(n))[-1]),
            "fit": cell(0, "Estimate", lambda n: n["fit"].model.d),
            "comparison": best_bic,
            "acf": acf(pooled),
            "hill": hill_curve("Data", pooled),
            "understood": origin,
        },
        "data forecasts": {
            "volatility": residual_days,
            "fan": drawn("Median", lambda n: 100 * n["forecast"].price_fan[2, -1]),
            "volatility-fan": drawn("Median", lambda n: 100 * n["forecast"].volatility_fan[2, -1]),
            "backtest": breaches,
            "risk": cell(4, "Value", lambda n: n["test"].independence),
            "gains": gain,
            "comparison": best_bic,
            "parts": cell(0, "Gain", lambda n: 1000 * n["comparison"].parts["C term"].lead.value),
            "residuals": drawn("Residuals", lambda n: n["forecast"].residuals.min(), 0),
            "fit": cell(0, "Estimate", lambda n: n["fit"].model.B_fall),
        },
        "data volumes": {
            "volumes": detrended_volumes,
            "volume-tails": tail("Volumes", lambda n: n["volumes"]),
            "omega": drawn("Real returns", lambda n: n["by_returns"].omega.value, axis="x"),
            "calibration": cell(1, "Volumes", lambda n: stats.hill(n["run"].trades).exponent),
        },
        "data stocks": {
            "wedge": first_in_wedge,
            "tails": pooled_tail("hill"),
            "volume-tails": pooled_tail("volume_hill"),
            "stocks": cell(3, "d", lambda n: n["rows"][3].fit.model.d),
        },
    }[page]
