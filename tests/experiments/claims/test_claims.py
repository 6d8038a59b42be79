import re
from dataclasses import replace

import numpy as np
import pytest

from marketscope import InputError, prices
from marketscope.experiments import claims
from marketscope.experiments.claims import auction_readings, auction_studies, volatility
from marketscope.experiments.claims.claim import check_steps
from marketscope.steps import finish
from tests.experiments.claims.index import INDEX_FILE


@pytest.fixture(scope="session")
def index():
    (series,) = prices.read(INDEX_FILE).values()
    return series


def test_the_table_of_claims(index, monkeypatch):
    """One test, as each worker that got a part of it would work the whole table out."""
    monkeypatch.setattr(auction_studies, "TRADERS", 4000)
    rows = claims.compare(index).rows
    assert_the_claims_that_differ_are_the_known_ones(rows)
    assert_our_values_match_independent_ones(rows)
    assert_the_closing_questions_have_the_reference_answers(rows)


def find(rows, words):
    (row,) = (row for row in rows if words in row.statement)
    return row


def assert_the_claims_that_differ_are_the_known_ones(rows):
    known = [
        "The central peak vanishes",
        "no strong fragmentation for θ₁ < 0.48",
        "Class 2 is unfragmented",
        "only ever weak",
        "attracts the most traders",
        "One market's share of traders then vanishes",
        "variances of their noise",
        "tail exponent of simulated returns",
        "tail exponent of simulated trades",
        "both of those exponents at once",
        "Yesterday's move sets today's variance",
        "decays with the exponent γ₁",
        "The exponent γ₂ of r² lies within",
        "similar ACFs",
    ]
    assert [row for row in rows if row.verdict == "differs"] == [find(rows, each) for each in known]
    assert {row.verdict for row in rows} == {"agrees", "differs", "can't be checked", "answered"}
    assert not [row for row in rows if re.search(r"\b(nan|inf|None)\b", row.ours) or not row.ours]


def assert_our_values_match_independent_ones(rows):
    for words, value, tolerance in [
        ("fragment weakly at", 0.25415, 5e-5),
        ("fragment strongly at", 0.25152, 5e-5),
        ("The central peak vanishes", 0.69780 / 3, 5e-5),
        ("Two markets, θ", 0.2817, 1e-4),
        ("class 2 gains a peak at market 3", 0.2289, 1e-4),
        ("With V_f = 0.2", (1.64 - 0.83 * 0.2) / 0.17 / 500, 1e-5),
        ("simulated returns", 3.83, 0.08),
        ("simulated trades", 4.52, 0.08),
        ("index has γ₁", 0.40, 0.01),
        ("index has γ₂", 0.70, 0.01),
    ]:
        assert float(find(rows, words).ours.split()[0]) == pytest.approx(value, abs=tolerance), (
            words
        )


def assert_the_closing_questions_have_the_reference_answers(rows):
    assert find(rows, "all become fair").verdict == "agrees"
    assert re.findall(r"θ = ([\d.]+\d)", find(rows, "outnumber sellers").ours) == ["0.736", "0.971"]
    assert "no equilibrium" in find(rows, "for revenue").ours


def test_only_the_sign_is_wrong_in_equations_10_and_11():
    study = auction_studies.INCREMENTS
    sample = finish(study.steps(*study.arguments))
    p, P = sample.land.probabilities(sample.x)[1:], sample.land.mean_scores[1:]
    printed, sampled = zip(*auction_readings.printed_variances(sample).values(), strict=True)
    corrected = np.array(printed) + 4 * sample.x * P * p
    assert corrected == pytest.approx([each.value for each in sampled], abs=0.02)


def test_verdicts_follow_the_data(index):
    def verdicts(series):
        own = [each for each in volatility.claims(series) if "The S&P 500 index" in each.statement]
        return [row.verdict for row in finish(check_steps({"": own})).rows]

    noise = np.random.default_rng(1).standard_normal(len(index))
    assert verdicts(index) == ["agrees", "agrees"]
    assert verdicts(None) == ["can't be checked"] * 2
    assert "agrees" not in verdicts(replace(index, returns=noise))


def test_an_index_must_cover_the_papers_years_day_by_day(index):
    assert len(claims.index_of_the_paper(index)) == 10_095
    weekly = prices.Series("weekly", index.returns[::5], index.dates[::5], index.rows[::5])
    for series in (index.between("1972"), index.between("2012"), weekly):
        with pytest.raises(InputError, match="1971 to 2010"):
            claims.index_of_the_paper(series)
    with pytest.raises(InputError, match="no dates"):
        claims.index_of_the_paper(replace(index, dates=None))
