"""The report of `marketscope reproduce`: both papers recomputed, in one HTML file."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import jinja2

from marketscope import __version__, prices
from marketscope.errors import InputError
from marketscope.experiments import claims
from marketscope.prices.options import listed
from marketscope.steps import Steps
from marketscope_app.export import Provenance, card_file
from marketscope_app.pages import run_page
from marketscope_app.plots.cards import Plot
from marketscope_app.plots.claims import MARKS
from marketscope_app.report.paper_figures import PaperFigure, Source, paper_figures
from marketscope_app.resources import ASSETS
from marketscope_app.session.content import Event, View

_CLAIMS_SHARE = 0.4  # of the work
_FOR_THE_SCREEN = ("Trader", "Trail", "Present parameters")


@dataclass(frozen=True)
class Index:
    """A file with the S&P 500 of the paper's years."""

    name: str
    content: bytes
    options: prices.ReadOptions
    series: prices.Series

    @classmethod
    def read(cls, path: Path, options: prices.ReadOptions) -> "Index":
        found = prices.read(path, **options.values())
        if len(found) > 1:
            raise InputError(
                f"{path.name} holds several series ({listed(list(found))}); "
                "choose the index with --column, or give a file that has it alone"
            )
        (series,) = found.values()
        return cls(path.name, path.read_bytes(), options, claims.index_of_the_paper(series))


@dataclass(frozen=True)
class Picture:
    label: str
    description: str
    address: str  # the picture itself, as a data URL; empty if it failed
    problem: str = ""


@dataclass(frozen=True)
class Report:
    comparison: claims.Comparison
    figures: Sequence[tuple[PaperFigure, Sequence[Picture]]]
    index: Index | None

    @property
    def failures(self) -> list[str]:
        return [
            f"{paper_figure.name}: {picture.problem}"
            for paper_figure, pictures in self.figures
            for picture in pictures
            if picture.problem
        ]

    def html(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(ASSETS / "report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        return environment.get_template("report.html").render(
            **vars(self),
            papers=claims.PAPERS,
            rules=claims.RULES,
            marks=MARKS,
            version=__version__,
            today=date.today(),
            logo=_address((ASSETS / "logo.svg").read_bytes()),
        )


def report_steps(index: Index | None = None) -> Steps[Report]:
    for done, comparison in claims.compare_steps(index.series if index else None):
        yield _CLAIMS_SHARE * done, Report(comparison, [], index)
    wanted = paper_figures(index is not None)
    views: dict[tuple[str, int | None, bool], View] = {}
    figures: list[tuple[PaperFigure, list[Picture]]] = []
    for paper_figure in wanted:
        pictures: list[Picture] = []
        for source in paper_figure.sources:
            key = source.scenario().link(), source.steps, source.scans
            views[key] = views.get(key) or _view(source, index)
            pictures += _pictures(source, views[key], paper_figure.columns)
        figures = [*figures, (paper_figure, pictures)]
        done = _CLAIMS_SHARE + (1 - _CLAIMS_SHARE) * len(figures) / len(wanted)
        yield done, Report(comparison, figures, index)


def _view(source: Source, index: Index | None) -> View:
    scenario = source.scenario()
    page = run_page(scenario, source.steps, source.scans)
    if index and scenario.page == "data":
        page.act(scenario, Event("upload", (index.name, index.content)))
        for option, value in index.options.values().items():
            page.act(scenario, Event(f"retry {option}", value))
    return page.draw(scenario)


def _pictures(source: Source, view: View, columns: int) -> Iterator[Picture]:
    cards = {card.key: card for card in view.cards}
    origin = Provenance(source.scenario(), view.clock)
    for key in source.cards:
        card = cards.get(key)
        error = card.job.error if card and card.job else ""
        if isinstance(card, Plot) and not error:
            # The narrower a picture is printed, the larger its type must be.
            width, rows = (12, card.rows) if columns == 1 else (4, 1)
            card = replace(card.without(*_FOR_THE_SCREEN), width=width, rows=rows)
            address = _address(card_file(card, "svg", origin))
            yield Picture(source.label, f"{card.title}. {card.help}", address)
        else:
            yield Picture(source.label, "", "", error or view.headline)


def _address(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
