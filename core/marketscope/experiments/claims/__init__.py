"""Every claim of both papers beside our result, with a verdict that follows from a rule."""

from marketscope import prices
from marketscope.experiments.claims import fragmentation, volatility
from marketscope.experiments.claims.claim import Comparison, Row, check_steps
from marketscope.experiments.claims.notes import PAPERS
from marketscope.experiments.claims.return_studies import YEARS, index_of_the_paper
from marketscope.experiments.claims.rules import RULES
from marketscope.steps import Steps, finish

__all__ = [
    "PAPERS",
    "RULES",
    "YEARS",
    "Comparison",
    "Row",
    "compare",
    "compare_steps",
    "index_of_the_paper",
]


def compare(index: prices.Series | None = None) -> Comparison:
    """Check every claim. `index` is the S&P 500, with all of 1971–2010 in it."""
    return finish(compare_steps(index))


def compare_steps(index: prices.Series | None = None) -> Steps[Comparison]:
    """The table as it fills in, the cheapest claims first."""
    return check_steps(
        {"fragmentation": fragmentation.CLAIMS, "volatility": volatility.claims(index)}
    )
