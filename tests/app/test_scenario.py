from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketscope import InputError
from marketscope import fragmentation as fr
from marketscope_app.scenario import MAX_BYTES, Scenario

PATHS = list(Scenario().values())
unit = st.floats(0, 1)


@given(
    st.lists(unit, min_size=2, max_size=8),
    st.lists(unit, min_size=1, max_size=6),
    st.floats(0, 1e4),
    st.integers(0, 2**53 - 1),
)
def test_links_and_files_keep_every_digit(theta, p_buy, beta, seed):
    changes = {"markets.theta": theta, "markets.p_buy": p_buy, "markets.beta": [beta] * len(p_buy)}
    scenario = Scenario().edit({"page": "flow", "run.seed": seed, **changes})
    for back in (
        Scenario.from_link("http://x/app" + scenario.link()),
        Scenario.from_toml(scenario.toml().encode()),
    ):
        assert (back.page, back.values()) == ("flow", scenario.values())


def test_a_link_outlives_a_change_of_defaults(monkeypatch):
    link = Scenario().link()
    assert all(f"&{path}=" in link for path in PATHS)
    monkeypatch.setattr(fr.Model.param.delta, "default", 2.0)
    assert Scenario()[fr.Model].delta == 2
    assert Scenario.from_link(link)[fr.Model].delta == 1


def test_every_parameter_has_a_label_and_a_sentence():
    for path in PATHS:
        field = Scenario().locate(path)[1]
        assert field.label, path
        assert field.doc.endswith("."), path


@pytest.mark.parametrize(
    ("link", "named"),
    [
        ("?markets.beta=nan&v=1", "markets: beta"),
        ("?markets.beta=&v=1", "markets: beta"),
        ("?markets.bta=1&v=1", "did you mean 'beta'"),
        ("?market.beta=1&v=1", "did you mean 'markets.beta'"),
        ("?page=marks", "did you mean 'markets'"),
        ("?run.seed=1.5&v=1", "whole number"),
        ("?run.seed=1&run.seed=2&v=1", "twice"),
        ("?markets.beta=4.7", "cut short"),
        ("?markets.beta=4&v=2", "reads format 1"),
        ("?" + "a" * MAX_BYTES, "limit"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_links_name_the_field(link, named):
    with pytest.raises(InputError, match=named):
        Scenario.from_link(link)


@pytest.mark.parametrize("ending", ["&utm_source=mail&utm_medium=x", "&fbclid=Ab1", ".", ")."])
def test_a_link_opens_with_what_mailers_and_sentences_add(ending):
    link = "http://x/app?page=flow&markets.beta=3&v=1"
    assert Scenario.from_link(link + ending) == Scenario("flow").edit({"markets.beta": 3})
    with pytest.raises(InputError, match="'bta'; did you mean 'beta'"):
        Scenario.from_link(link.replace("beta", "bta") + ending)


@pytest.mark.parametrize(
    "text",
    [
        b"[markets]\ntheta = [0.2, 0.5]\nT = 0.25\n",
        b"\xef\xbb\xbf[markets]\r\n\r\ntheta = [0.2, 0.5]\r\nbeta = 4 # mine\r\n",
        b'markets.theta = "0.2, 0.5"\nmarkets.beta = "1/0.25"',
        b'page = "Markets"\n[Markets]\nTheta = [0.2, 0.5]\nBeta = 4',
    ],
)
def test_files_as_people_type_them(text):
    assert Scenario.from_toml(text) == Scenario().edit(
        {"markets.theta": (0.2, 0.5), "markets.beta": 4}
    )


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (b"[markets]\nbeta = 4,5", "line 2"),
        (b"[markets]\nbeta = inf", "beta"),
        (b"[markets.theta]\na = 1", "theta"),
        (b"markets = 3", "field 'markets'"),
        (b"version = 2", "reads format 1"),
        (b"a = " + b"[" * 5000, "deeply"),
        (b"", "empty"),
        ("page = 'flow'".encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda text: str(text)[:30],
)
def test_bad_files_name_the_cause(text, named):
    with pytest.raises(InputError, match=named):
        Scenario.from_toml(text)


odd = st.sampled_from(
    [
        "nan",
        "-inf",
        "1e999",
        "1/0",
        "9" * 400,
        "",
        ",",
        "[]",
        "[[1]]",
        "{a=1}",
        "true",
        "2020-01-01",
        "1e-320",
        '"x"',
    ]
)


@settings(max_examples=400)
@given(
    st.sampled_from([*PATHS, "page", "v", "markets.T", "markets.T_1"]) | st.text(),
    odd | st.text() | st.floats().map(repr),
)
def test_readers_give_a_scenario_that_survives_or_an_input_error(path, value):
    for read in (
        lambda: Scenario.from_link(f"?{path}={value}&v=1"),
        lambda: Scenario.from_link(f"http://{path}?{value}"),
        lambda: Scenario.from_toml(f"{path} = {value}".encode(errors="replace")),
    ):
        scenario = None
        with suppress(InputError):
            scenario = read()
        if scenario:
            assert Scenario.from_link(scenario.link()).values() == scenario.values()
