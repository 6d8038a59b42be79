import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketscope.experiments.claims.claim import Claim, Study, check_steps, lacking
from marketscope.experiments.claims.rules import (
    Formula,
    Printed,
    Statement,
    Within,
    about,
    everywhere,
    written,
)
from marketscope.stats import Estimate


@pytest.mark.parametrize(
    ("rule", "ours", "verdict"),
    [
        (Printed("0.228"), about(0.2289), "agrees"),
        (Printed("0.228"), about(0.2291), "differs"),
        (Printed("0.228"), about(0.2291, 0.0002), "agrees"),
        (Printed("0.7"), about(0.62), "agrees"),
        (Printed("0.70"), about(0.62), "differs"),
        (Printed("4.08", 0.08), about(3.97, 0.04), "agrees"),
        (Printed("4.08", 0.08), about(4.21, 0.04), "differs"),
        (Printed("6", 0), about(5), "differs"),
        (Printed("8e5"), about(772_500), "agrees"),
        (Printed("1"), None, "unresolved"),
        (Within(3, 4), {"a": about(3.5), "b": about(4.1, 0.2)}, "agrees"),
        (Within(3, 4), {"a": about(3.5), "b": about(2.7, 0.2)}, "differs"),
        (Formula("x"), {"a": (-1, about(-1.09)), "b": (2, about(2.3, 0.11))}, "agrees"),
        (Formula("x"), {"a": (-1, about(-1.11)), "b": (2, about(2))}, "differs"),
        (Statement(), everywhere({"a": True, "b": True, "c": None}), "agrees"),
        (Statement(), everywhere({"a": True, "b": None, "c": None}), "unresolved"),
        (Statement(), everywhere({"a": False, "b": None, "c": None}), "differs"),
        (Statement(), everywhere({}), "unresolved"),
    ],
)
def test_verdicts(rule, ours, verdict):
    assert rule.judge(ours).verdict == verdict


def test_the_evidence_names_the_case_that_fails():
    assert everywhere({"a": True, "b": False, "c": None}).words == (
        "Holds in 1 of 2 cases; not at b; 1 more unresolved."
    )
    pairs = {"vague": (1, about(2, 1)), "sharp": (1, about(1.2, 0.02))}
    assert "Worst at sharp: 1.20 ± 0.02" in Formula("x").judge(pairs).ours


def test_a_lopsided_interval_is_written_out():
    assert written(Estimate(0.3, 0.13, 0.67)) == "0.30 (0.13 to 0.67)"


@given(st.floats(0, 1000), st.floats(1e-5, 100))
def test_rounding_never_hides_the_uncertainty(value, margin):
    shown_value, shown_margin = map(float, written(about(value, margin)).split(" ± "))
    assert abs(shown_value - value) <= margin / 2
    assert shown_margin == pytest.approx(margin, rel=0.4)


def test_each_study_runs_once_and_the_cheapest_first():
    started = []

    def steps(value):
        started.append(value)
        yield 0.5, None
        yield 1.0, about(value)

    def claim(printed, value, cost):
        return Claim("§1", "x", Printed(printed, 0), lambda x: x, [Study(steps, (value,), cost)])

    papers = {
        "one": [claim("1", 1, cost=5), claim("3", 2, cost=1)],
        "two": [claim("1", 1, cost=5), lacking("§2", "y", "7", "data")],
    }
    fractions, tables = zip(*check_steps(papers), strict=True)
    assert started == [2, 1]
    assert list(fractions) == sorted(fractions)
    assert fractions[-1] == 1
    assert list(dict.fromkeys(tuple(row.verdict for row in each.rows) for each in tables)) == [
        (None, None, None, "can't be checked"),
        (None, "differs", None, "can't be checked"),
        ("agrees", "differs", "agrees", "can't be checked"),
    ]
    assert len(tables[-1].of("two").rows) == 2
