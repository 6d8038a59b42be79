"""Every claim of both papers beside our result, with a verdict that follows from a rule.

`RULES` has those rules, `PAPERS` each paper's assumptions and misprints, and `YEARS` the first and
last of the second paper's index.
"""

from marketscope import prices
from marketscope.experiments.claims import fragmentation, volatility
from marketscope.experiments.claims.claim import Comparison, Row, check_steps
from marketscope.experiments.claims.notes import PAPERS
from marketscope.experiments.claims.return_studies import YEARS, index_of_the_paper
from marketscope.experiments.claims.rules import RULES
from marketscope.steps import Steps, finish, steps_of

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
    """Check every claim of both papers. It takes about a quarter of a minute.

    Parameters
    ----------
    index : prices.Series, optional
        The S&P 500, with all of 1971–2010 in it. Without it four claims can't be checked.

    Returns
    -------
    Comparison
        Each verdict follows from one of `RULES`.

    Raises
    ------
    InputError
        If `index` lacks some of those years.

    References
    ----------
    The manual, docs/papers.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope.experiments import claims
    >>> try:
    ...     claims.compare(prices.builtin("sp500"))
    ... except ValueError as error:
    ...     print(str(error)[:63])
    the paper uses the 10,000 or so trading days from 1971 to 2010,
    """
    return finish(compare_steps(index))


@steps_of(compare)
def compare_steps(index: prices.Series | None = None) -> Steps[Comparison]:
    """`compare` in short steps, the cheapest claims first.

    Examples
    --------
    >>> from marketscope.experiments import claims
    >>> done, table = next(claims.compare_steps())
    >>> done < 1, None in table.counts
    (True, True)
    """
    return check_steps(
        {"fragmentation": fragmentation.CLAIMS, "volatility": volatility.claims(index)}
    )
