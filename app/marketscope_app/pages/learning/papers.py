"""The table of the papers' claims, filling in as they are checked."""

from marketscope.experiments import claims
from marketscope.fragmentation.auction.warm_up import warm_up as auction_kernels
from marketscope.fragmentation.flow.warm_up import warm_up as flow_kernels
from marketscope.fragmentation.phases.warm_up import warm_up as phase_kernels
from marketscope.volatility.warm_up import warm_up as volatility_kernels
from marketscope_app.pages.auction import equations
from marketscope_app.pages.auction.steady_state import THEORY_KERNELS
from marketscope_app.pages.base import Page, banner
from marketscope_app.plots.claims import claim_notes, claim_tables
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import View


class ClaimsPage(Page):
    kernels = (auction_kernels, *THEORY_KERNELS, flow_kernels, phase_kernels, volatility_kernels)
    equations = (*equations.RULES, *equations.DRIFT, *equations.ESCAPE)

    def draw(self, scenario: Scenario) -> View:
        job = self.cache.job(claims.compare_steps, quick=True)
        text = "Each result is worked out now, the quick ones first."
        status = banner("checking", "Checking the claims", text, job=job)
        if not job.value:
            return View("The papers' claims beside our results.", [status])
        tables = self.cache.memo(claim_tables, job.value)
        cards = [*([] if job.done else [status]), *tables, *self.cache.memo(claim_notes)]
        counts = {str(verdict): count for verdict, count in job.value.counts.items()}
        return View(str(job.value), cards, counts)

    def script(self, scenario: Scenario) -> str:
        return "from marketscope.experiments import claims\n\nprint(repr(claims.compare()))"
