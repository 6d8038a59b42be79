"""A claim, the studies that it rests on, and the run that checks a list of claims."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from marketscope.experiments.claims.rules import (
    Finding,
    Formula,
    Printed,
    Question,
    Statement,
    Verdict,
    Within,
)
from marketscope.steps import Steps


@dataclass(frozen=True)
class Study:
    """`steps(*arguments)`. It is run once, however many claims rest on it."""

    steps: Callable[..., Steps[Any]]
    arguments: tuple[Hashable, ...] = ()
    cost: float = field(default=0.01, compare=False)  # orders the studies, and paces the progress


@dataclass(frozen=True)
class Claim:
    """`read` takes the results of `studies`, and gives what `rule` judges."""

    place: str
    statement: str
    rule: Printed | Within | Formula | Statement | Question
    read: Callable[..., Any]
    studies: Sequence[Study] = ()
    method: str = ""

    def find(self, *results: Any) -> Finding:
        return self.rule.judge(self.read(*results))


def lacking(place: str, statement: str, printed: object, data: str) -> Claim:
    """A claim about data that we don't have."""
    return Claim(place, statement, _Lacking(str(printed)), lambda: data)


class _Lacking(Statement):
    def judge(self, seen: Any) -> Finding:
        return Finding(f"Needs {seen}.", "can't be checked")


class Row(NamedTuple):
    """One claim of a paper beside our result. It is an item of `Comparison.rows`.

    Attributes
    ----------
    paper, place, statement : str
        Which paper makes it, where, and in what words of ours.
    printed, ours : str
        What the paper gives, and what we find.
    verdict : str or None
        None while it is still to come.
    method : str
        How we checked it.

    References
    ----------
    The manual, docs/papers.md.

    Examples
    --------
    >>> from marketscope.experiments import claims
    >>> _, table = next(claims.compare_steps())
    >>> table.rows[0].paper
    'fragmentation'
    """

    paper: str
    place: str
    statement: str
    printed: str
    ours: str
    verdict: Verdict | None
    method: str


@dataclass(frozen=True, repr=False)
class Comparison:
    """Every claim of both papers, in their order, from `compare`. `str` counts the verdicts.

    Attributes
    ----------
    rows : tuple of Row
        One for each claim.

    References
    ----------
    The manual, docs/papers.md.

    Examples
    --------
    >>> from marketscope.experiments import claims
    >>> _, table = next(claims.compare_steps())
    >>> {row.paper for row in table.of("volatility").rows}
    {'volatility'}
    """

    rows: tuple[Row, ...]

    def of(self, paper: str) -> "Comparison":
        """The claims of one paper: "fragmentation" or "volatility"."""
        return Comparison(tuple(row for row in self.rows if row.paper == paper))

    @property
    def counts(self) -> Counter[Verdict | None]:
        """How many claims have each verdict."""
        return Counter(row.verdict for row in self.rows)

    def __str__(self) -> str:
        counts = self.counts
        words: dict[Verdict | None, str] = {
            "agrees": "agree with our results",
            "differs": "differ",
            "can't be checked": "can't be checked for want of data",
            "unresolved": "are unresolved",
            "answered": "are open questions that we answer",
            None: "are still to come",
        }
        parts = [f"{counts[verdict]} {said}" for verdict, said in words.items() if counts[verdict]]
        return f"Of {len(self.rows)} claims, {', '.join(parts)}."

    def __repr__(self) -> str:
        lines = (
            f"  [{row.verdict or '…'}] {row.place}: {row.statement} {row.printed} | {row.ours}"
            for row in self.rows
        )
        return "\n".join([str(self), *lines])


def check_steps(papers: dict[str, Sequence[Claim]]) -> Steps[Comparison]:
    """Run the studies from the cheapest up, and judge each claim as soon as it can be."""
    claims = [(paper, claim) for paper, own in papers.items() for claim in own]
    studies = dict.fromkeys(study for _, claim in claims for study in claim.studies)
    results: dict[Study, Any] = {}
    findings: dict[int, Finding] = {}

    def judged() -> Comparison:
        rows = []
        for number, (paper, claim) in enumerate(claims):
            if number not in findings and all(study in results for study in claim.studies):
                findings[number] = claim.find(*(results[study] for study in claim.studies))
            ours, verdict = findings.get(number, ("", None))
            statement = claim.statement + (
                "" if claim.statement.endswith((".", "?")) else "\u00a0…"
            )
            about = paper, claim.place, statement, str(claim.rule)
            rows.append(Row(*about, ours, verdict, claim.method))
        return Comparison(tuple(rows))

    table, spent, total = judged(), 0.0, sum(study.cost for study in studies)
    for study in sorted(studies, key=lambda study: study.cost):
        for done, result in study.steps(*study.arguments):
            results[study] = result
            yield (spent + 0.99 * done * study.cost) / total, table
        table, spent = judged(), spent + study.cost
    yield 1.0, table
