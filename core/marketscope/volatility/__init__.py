"""Herding, fat tails and long memory (Feng, Li, Podobnik, Preis and Stanley 2012).

Start from `HerdingModel`, `HorizonModel` or `LeverageModel`. `fitting` compares them with rivals.
"""

from marketscope.volatility import fitting
from marketscope.volatility.backtests import Backtest, backtest, backtest_steps
from marketscope.volatility.calibration import Calibration, calibrate_omega
from marketscope.volatility.ensembles import EnsembleBands, ensemble_bands, ensemble_bands_steps
from marketscope.volatility.fitting.result import Fit
from marketscope.volatility.forecasts import Forecast, forecast
from marketscope.volatility.herding import HerdingModel, HerdingRun
from marketscope.volatility.horizon import HorizonModel
from marketscope.volatility.leverage import LeverageModel
from marketscope.volatility.model import Process, ReturnModel, Run
from marketscope.volatility.noise import VolatilityRun
from marketscope.volatility.one_day import OneDayModel, VarianceLink, variance_link
from marketscope.volatility.path_model import ExplosionError, PathModel
from marketscope.volatility.scans import (
    Scan,
    scan_d,
    scan_d_steps,
    scan_omega,
    scan_omega_steps,
    scan_tails,
    scan_tails_steps,
    scan_traders,
    scan_traders_steps,
)
from marketscope.volatility.traders import Velocities

__all__ = [
    "Backtest",
    "Calibration",
    "EnsembleBands",
    "ExplosionError",
    "Fit",
    "Forecast",
    "HerdingModel",
    "HerdingRun",
    "HorizonModel",
    "LeverageModel",
    "OneDayModel",
    "PathModel",
    "Process",
    "ReturnModel",
    "Run",
    "Scan",
    "VarianceLink",
    "Velocities",
    "VolatilityRun",
    "backtest",
    "backtest_steps",
    "calibrate_omega",
    "ensemble_bands",
    "ensemble_bands_steps",
    "fitting",
    "forecast",
    "scan_d",
    "scan_d_steps",
    "scan_omega",
    "scan_omega_steps",
    "scan_tails",
    "scan_tails_steps",
    "scan_traders",
    "scan_traders_steps",
    "variance_link",
]
