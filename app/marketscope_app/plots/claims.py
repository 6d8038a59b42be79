"""The comparison with the papers, as cards."""

from marketscope.experiments.claims import PAPERS, RULES, Comparison
from marketscope_app.plots.cards import Card, Note, Table

MARKS = {"agrees": "✓", "differs": "✗", "can't be checked": "–", "unresolved": "?", "answered": "→"}


def claim_tables(comparison: Comparison) -> list[Card]:
    return [
        Table(
            key=f"claims-{name}",
            title=paper.title,
            caption=f"{paper.source}. {own}",
            help="Every result is computed here and now, and each verdict follows from the rules "
            "below the tables. Claims that differ are in bold.",
            columns=["Verdict", "Where", "Claim", "Paper", "Ours", "How"],
            cells=[
                [
                    f"{MARKS[row.verdict]} {row.verdict}" if row.verdict else "…",
                    *(row.place, row.statement, row.printed, row.ours, row.method),
                ]
                for row in own.rows
            ],
            highlight=[n for n, row in enumerate(own.rows) if row.verdict == "differs"],
            width=12,
            rows=0,
        )
        for name, paper in PAPERS.items()
        for own in [comparison.of(name)]
    ]


def claim_notes() -> list[Card]:
    rules = [f"- **{kind}** {rule}" for kind, rule in RULES.items()]
    notes = [("rules", "How a verdict is reached", rules, 12)]
    for name, paper in PAPERS.items():
        assumptions = [f"- {assumption}" for assumption in paper.assumptions]
        misprints = [f"- **{place}.** {words}" for place, words in paper.misprints]
        notes += [
            (f"assumptions-{name}", f"Our assumptions: {name}", assumptions, 6),
            (f"misprints-{name}", f"Misprints and loose statements: {name}", misprints, 6),
        ]
    return [
        Note(key=key, title=title, text="\n".join(lines), markdown=True, width=width, rows=0)
        for key, title, lines, width in notes
    ]
