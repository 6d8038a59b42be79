"""One small result of each kind that the library gives."""

from functools import cache

import numpy as np

from marketscope import fragmentation as fr
from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.experiments.sweeps import Sweep

MODEL, TWO = fr.Model(), fr.Model(theta=(0.3, 0.7), T=0.22)
FEES = fr.Model(T=0.35, profit_fee=(0, 0.1, 0))
SCAN = {"days": 2000, "runs": 2}


@cache
def gallery():
    sim, index = fr.Simulation(MODEL, 2000).advance(1500), prices.builtin("sp500")
    returns, herding = index.to_frame()["returns"][-1200:], vo.HerdingModel().simulate(3000)
    fit, acfs = vo.LeverageModel.fit(returns, M=50), stats.return_acfs(returns, 100)
    bands = vo.ensemble_bands(vo.OneDayModel(), 1000, runs=5, max_lag=50, facts=False)
    sweep = Sweep("homogeneous-state", {"T": "0.3:0.5:3"})
    results = [
        *(sim, sim.history, sim.histogram(), sim.loyalty_times(), fr.auction_round(MODEL)),
        *(fr.Landscape(MODEL, (1, 1, 0.8)), fr.classify(MODEL), fr.long_memory_state(MODEL)),
        *(fr.homogeneous_state(MODEL), fr.homogeneous_dynamics(MODEL, np.arange(0, 999, 50))),
        *(fr.stationary_density(TWO), fr.thresholds(MODEL), fr.bifurcations(TWO, (0.2, 0.3))),
        fr.scan_memory(TWO, 200, predicted_r=[0.1, 0.05], simulated_r=[0.2]),
        fr.phase_diagram(TWO, "theta_pair", right=0.5, bottom=0.25, resolution=4),
        fr.arrhenius(TWO, (1, 1), r=[0.1, 0.05], runs=3),
        fr.payoff_curve(FEES, 1, "profit_fee", "revenue"),
        fr.market_equilibrium(TWO.replace(T=0.4)),
        *(herding, vo.HorizonModel(M=50).simulate(2000), fit, vo.forecast(fit.model, returns, 20)),
        vo.backtest(returns, vo.HorizonModel, M=50, refit=600),
        vo.fitting.compare_models(returns[:300], M=20, noise="normal"),
        vo.scan_traders(vo.HerdingModel(), n0s=(256, 1024), V_fs=(0.2, 0.4), **SCAN),
        *(bands, bands.absolute, vo.variance_link(herding.returns), index, acfs),
        vo.Calibration(stats.Estimate(1, 0.9, 1.1), stats.Estimate(1, 0.8, np.inf), (0.8, 1.7), 1),
        *(stats.hill(returns), stats.hill_plot(returns), stats.tail_distribution(returns, 50)),
        *(stats.decay(acfs.absolute, (1, 20)), stats.ensemble_mean([1, 2, 4])),
        stats.survival([1, 2, 4, 4, 9], [1, 1, 1, 0, 0]),
        sweep.run(workers=0, progress=False),
    ]
    return {type(result).__name__: result for result in results}
