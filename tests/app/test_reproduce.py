import re
from base64 import b64decode
from html import escape

import pytest

from marketscope.experiments import claims
from marketscope.experiments.claims import fragmentation, volatility
from marketscope.experiments.claims.claim import check_steps
from marketscope_app import report
from marketscope_app.cli import main
from marketscope_app.export import card_file
from marketscope_app.report.paper_figures import PaperFigure, Source, paper_figures
from tests.experiments.claims.index import INDEX_FILE

SMALL = {"run.traders": 200, "sample.days": 2500, "phases.resolution": 4}
SMALL |= {"phases.bottom": 0.4, "phases.top": 0.5}


@pytest.fixture(autouse=True)
def quick_claims(monkeypatch, tmp_path):
    def steps(index):
        papers = {"fragmentation": fragmentation.CLAIMS, "volatility": volatility.claims(index)}
        return check_steps(
            {
                name: [each for each in own if sum(study.cost for study in each.studies) <= 0.1]
                for name, own in papers.items()
            }
        )

    monkeypatch.setattr(claims, "compare_steps", steps)
    monkeypatch.chdir(tmp_path)


def reproduce(*arguments):
    with pytest.raises(SystemExit) as end:
        main(["reproduce", *map(str, arguments)])
    return end.value.code


def only(monkeypatch, *sources):
    monkeypatch.setattr(
        report, "paper_figures", lambda _: [PaperFigure("volatility", "Figure", "", sources)]
    )


def test_the_report_has_every_figure_and_needs_nothing_else(monkeypatch, tmp_path):
    drawn, scenario = [], Source.scenario

    def sketch(card, suffix, origin):
        drawn.append(card)
        return card_file(card, suffix, origin) if card.key == "decay" else b"<svg/>"

    monkeypatch.setattr(Source, "scenario", lambda source: scenario(source).edit(SMALL))
    monkeypatch.setattr(report, "card_file", sketch)
    name, column = "<img src=x onerror=alert(1)>.csv", "<script>alert(2)</script>"
    (tmp_path / name).write_text(INDEX_FILE.read_text().replace("adj_close", column))
    assert reproduce("--prices", name, "--column", column) == 0

    html = (tmp_path / "report.html").read_text("utf-8")
    wanted = [
        key
        for paper_figure in paper_figures(True)
        for source in paper_figure.sources
        for key in source.cards
    ]
    assert [card.key for card in drawn] == wanted
    assert all(card.data for card in drawn)
    assert all(f"Figure {number}." in html for number in range(1, 8))
    addresses = re.findall(r'(?:src|href)="([^"]*)"', html)
    assert all(address.startswith(("data:", "#")) for address in addresses)
    assert any(b"data.start=1971" in b64decode(each.partition(",")[2]) for each in addresses)
    assert escape(name) in html
    assert escape(column) in html
    assert not re.search(r"<script|<img src=x|url\(|@import", html)
    # The table and the picture both rest on the user's file.
    assert "0.40 ± " in html
    assert "γ₁ = 0.40, γ₂ = 0.70" in drawn[wanted.index("decay")].caption
    assert all(place in html for paper in claims.PAPERS.values() for place, _ in paper.misprints)


def test_nothing_is_overwritten_unasked(monkeypatch, tmp_path, capsys):
    only(monkeypatch)
    (out := tmp_path / "report.html").write_text("mine")
    assert reproduce() == 2
    assert "--overwrite" in capsys.readouterr().err
    assert out.read_text() == "mine"
    assert reproduce("--overwrite") == 0
    assert "No file with the S&amp;P 500" in out.read_text("utf-8")


def test_a_picture_that_fails_is_reported_and_the_rest_is_kept(monkeypatch, tmp_path, capsys):
    only(monkeypatch, Source("memory-1-paper", ("tails",), changes={"horizon.B": 5}))
    assert reproduce("--out", "new/folder/report.html") == 1
    assert "Error: Figure: " in capsys.readouterr().err
    assert "could not be drawn" in (tmp_path / "new/folder/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "does not exist"),
        ("", "empty"),
        ("Date,Close\n" + "".join(f"2001-01-{n},{n}.5\n" for n in range(10, 30)), "1971 to 2010"),
        ("Date,A,B\n" + "".join(f"2001-01-{n},{n}.5,9{n}\n" for n in range(10, 30)), "--column"),
    ],
)
def test_a_bad_price_file_is_refused_at_once(tmp_path, capsys, content, message):
    if content is not None:
        (tmp_path / "prices.csv").write_text(content)
    assert reproduce("--prices", "prices.csv") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "report.html").exists()
