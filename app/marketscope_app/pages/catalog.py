"""The pages that show a model. Lessons borrow their cards."""

from marketscope_app.pages.base import Page
from marketscope_app.pages.competition.page import CompetitionPage
from marketscope_app.pages.data.page import DataPage
from marketscope_app.pages.flow.page import FlowPage
from marketscope_app.pages.herding.page import HerdingPage
from marketscope_app.pages.markets.page import MarketsPage
from marketscope_app.pages.memory.page import MemoryPage
from marketscope_app.pages.phases.page import PhasesPage

MODEL_PAGES: dict[str, type[Page]] = {
    page.key: page
    for page in (
        MarketsPage,
        FlowPage,
        PhasesPage,
        CompetitionPage,
        HerdingPage,
        MemoryPage,
        DataPage,
    )
}
