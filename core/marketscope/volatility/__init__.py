"""Herding, fat tails and long memory (Feng, Li, Podobnik, Preis and Stanley 2012)."""

from marketscope.volatility.ensembles import EnsembleBands, ensemble_bands, ensemble_bands_steps
from marketscope.volatility.herding import HerdingModel, HerdingRun
from marketscope.volatility.horizon import ExplosionError, HorizonModel
from marketscope.volatility.model import Process, ReturnModel, Run
from marketscope.volatility.noise import VolatilityRun
from marketscope.volatility.one_day import OneDayModel, VarianceLink, variance_link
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
    "EnsembleBands",
    "ExplosionError",
    "HerdingModel",
    "HerdingRun",
    "HorizonModel",
    "OneDayModel",
    "Process",
    "ReturnModel",
    "Run",
    "Scan",
    "VarianceLink",
    "Velocities",
    "VolatilityRun",
    "ensemble_bands",
    "ensemble_bands_steps",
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
