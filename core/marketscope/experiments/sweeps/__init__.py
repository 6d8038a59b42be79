"""Any model or theory result over a grid of parameters, on local cores or a Dask cluster.

`STUDIES` has every registered `Study` by name.
"""

from marketscope.experiments.sweeps.loading import load
from marketscope.experiments.sweeps.results import SweepResults
from marketscope.experiments.sweeps.studies import STUDIES, Study, study
from marketscope.experiments.sweeps.sweep import Sweep

__all__ = ["STUDIES", "Study", "Sweep", "SweepResults", "load", "study"]
