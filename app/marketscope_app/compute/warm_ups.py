"""Every warm-up, and those that it builds on. As a script it compiles for another process."""

import sys
from collections.abc import Callable

from marketscope.fragmentation.auction import warm_up as auction
from marketscope.fragmentation.competition import warm_up as competition
from marketscope.fragmentation.flow import warm_up as flow
from marketscope.fragmentation.phases import warm_up as phases
from marketscope.fragmentation.population import warm_up as population
from marketscope.fragmentation.theory import warm_up as theory
from marketscope.volatility import warm_up as volatility
from marketscope_app.compute.interpreter import tune_interpreter

WarmUp = Callable[[], object]

# The first page's comes first, and then the longest.
NEEDS: dict[WarmUp, tuple[WarmUp, ...]] = {
    auction.warm_up: (),
    theory.warm_up_paths: (),
    theory.warm_up_dynamics: (),
    population.warm_up_balance: (),
    population.warm_up_density: (),
    volatility.warm_up: (),
    competition.warm_up: (theory.warm_up_dynamics,),
    theory.warm_up: (theory.warm_up_paths, theory.warm_up_dynamics),
    phases.warm_up: (theory.warm_up,),
    flow.warm_up: (theory.warm_up_paths,),
    population.warm_up: (theory.warm_up, population.warm_up_balance, population.warm_up_density),
    flow.warm_up_stays: (flow.warm_up, population.warm_up_density),
}
WARM_UPS = list(NEEDS)

if __name__ == "__main__":
    tune_interpreter()
    for number in sys.stdin:
        WARM_UPS[int(number)]()
        print(flush=True)
