"""Any model or theory result over a grid of parameters, on local cores or a Dask cluster."""

from marketscope.experiments.sweeps.results import SweepResults
from marketscope.experiments.sweeps.studies import STUDIES, Study, study
from marketscope.experiments.sweeps.sweep import Sweep

__all__ = ["STUDIES", "Study", "Sweep", "SweepResults", "study"]
