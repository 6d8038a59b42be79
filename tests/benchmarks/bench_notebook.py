"""What a researcher calls in a notebook, against doing it by hand with pandas and HoloViews."""

import io
import pickle
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import holoviews as hv
import numpy as np
import pandas as pd

from marketscope import fragmentation as fr
from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.experiments import sweeps
from marketscope_app import notebook
from tests.benchmarks.bench_prices import frame
from tests.benchmarks.harness import compare


def saving(folder, traders):
    sim, path = fr.Simulation(fr.Model(), traders).advance(20), folder / "saved"

    def ours():
        sim.save(path)
        fr.Simulation.load(path)

    def pickled():
        path.write_bytes(pickle.dumps(sim))
        pickle.loads(path.read_bytes())

    return compare("Save and load", f"{traders:,} traders", ours, "pickle, not synced", pickled)


def reading(rows):
    closes = frame(rows, "D").set_index("Date")
    packed, size = closes.to_parquet(), f"{rows:,} rows"

    def returns(table):
        return np.log(table["Close"].dropna().sort_index()).diff().to_numpy()[1:]

    def unpacked():
        return returns(pd.read_parquet(io.BytesIO(packed)))

    assert np.allclose(prices.read(packed)["Close"].returns, returns(closes))
    ours, theirs = partial(prices.read, closes), partial(returns, closes)
    yield compare("Read a data frame", size, ours, "pandas, no checks", theirs)
    ours = partial(prices.read, packed)
    yield compare("Read Parquet", size, ours, "pandas, no checks", unpacked)


def estimating(series):
    runs = vo.HorizonModel().ensemble(2500, series)
    table = pd.DataFrame(np.asarray(runs).T, pd.bdate_range("2010", periods=2500))
    size, ours = f"{series} × 2,500 days", partial(stats.hill, table)
    return compare(
        "Hill for each column", size, ours, "ours, on arrays", lambda: [*map(stats.hill, runs)]
    )


def drawing(rounds):
    history = fr.Simulation(fr.Model(), 500).advance(rounds).history
    size = f"{len(history.rounds):,} rounds"

    def ours():
        return hv.render(notebook.plot(history, "shares"))

    def by_hand():
        curves = [hv.Curve((history.rounds, each)) for each in history.shares.T]
        return hv.render(hv.Overlay(curves))

    yield compare("History as a table", size, history.to_frame)
    yield compare("Plot of shares, rendered", size, ours, "three bare HoloViews curves", by_hand)


def loading(folder, points):
    sweep = sweeps.Sweep("homogeneous-state", {"T": f"0.3:0.5:{points}"})
    folder = sweep.run(folder / str(points), workers=0, progress=False).folder
    theirs = partial(pd.read_parquet, folder / "results.parquet")
    return compare(
        "Load a sweep", f"{points:,} runs", lambda: sweeps.load(folder).table, "pandas", theirs
    )


def measure():
    with TemporaryDirectory() as name:
        yield from (saving(Path(name), traders) for traders in (2000, 1_000_000))
        yield from (loading(Path(name), points) for points in (100, 10_000))
    for rows in 2500, 100_000:
        yield from reading(rows)
    yield estimating(300)
    for rounds in 1000, 30_000:
        yield from drawing(rounds)
