import re
from contextlib import suppress
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from marketscope import InputError, prices
from marketscope import fragmentation as fr
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.lessons.reader import FOLDER_VARIABLE, read_catalog, read_lesson
from marketscope_app.pages import show
from marketscope_app.pages.herding import page as herding_page
from marketscope_app.pages.learning.rehearsal import rehearse
from marketscope_app.pages.learning.steps import embedded_type
from marketscope_app.resources import ASSETS
from marketscope_app.scenario import Scenario, read_toml
from tests.experiments.claims.index import INDEX_FILE

FILES = sorted((ASSETS / "lessons").glob("*.toml"))
TEACHING = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")
EXAMPLE = re.search(r"^```toml\n(.*?)^```", TEACHING, re.S | re.M)[1]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_what_a_lesson_says_does_happen(path, monkeypatch):
    monkeypatch.setattr(herding_page, "_runs", lambda sample: 2)  # no fact depends on them
    assert rehearse(path) == []


def test_every_step_is_checked_and_sets_all_that_its_page_depends_on():
    class Uncompiled(ResultCache):
        def ready(self, *warm_ups):
            return False

    catalog = read_catalog()
    assert (len(catalog.lessons), catalog.problems) == (9, ())
    for lesson in catalog.lessons.values():
        for step in lesson.steps:
            assert all(each.expect for each in (step.start, *step.tries))
            assert 1 <= len(step.sliders) <= 2
            groups = embedded_type(step)(Uncompiled()).controls(lesson.set_up(Scenario(), step))
            paths = [getattr(each, "path", each) for group in groups for each in group.controls]
            used = {path.partition(".")[0] for path in paths if isinstance(path, str)}
            assert used <= {*lesson.settings, *step.start.changes}, (lesson.name, step.title)


def test_the_numbers_that_no_page_reports():
    escape = read_catalog().lessons["5-escape"]
    for step, rounds in ((escape.steps[0], 1000), (escape.steps[2], 4_000_000)):
        model = escape.set_up(Scenario(), step)[fr.Model]
        stay = fr.stationary_density(model).loyalty_times[0, 0] / model.r
        assert stay == pytest.approx(rounds, rel=0.4)
    (index,) = prices.read(INDEX_FILE).values()
    crash = index.between("1987-10", "1987-10").returns.min()
    assert -crash / index.returns.std() == pytest.approx(20, rel=0.2)


def test_a_rehearsal_finds_what_is_untrue(folder):
    (path := folder / "mine.toml").write_text(EXAMPLE, "utf-8")
    assert rehearse(path) == []
    lesson = read_toml(EXAMPLE.encode())
    wrong = {"regime": "weak", "loyalty_1_1": [0.9, 1], "regim": "strong", "peaks_1": "two"}
    lesson["step"][0] |= {"expect": wrong, "show": ["clas1"], "hide": ["Nothing"], "try": []}
    path.write_text(tomli_w.dumps(lesson), "utf-8")
    beginnings = [
        "unknown card 'clas1'; did you mean 'class1'",
        "unknown layer 'Nothing'",
        "regime is 'strong', not 'weak'",
        "loyalty_1_1 is 0.",
        "unknown fact 'regim'; did you mean 'regime'",
        "peaks_1 is 2, not 'two'",
    ]
    for failure, beginning in zip(rehearse(path), beginnings, strict=True):
        assert failure.startswith(f"step 1: {beginning}")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "version is 2, but this release reads format 1"),
        ("version = 1", "", "version is missing"),
        ("version = 1", "version = ", "the file is not valid TOML"),
        ("teaser", "teeser", "unknown field 'teeser'; did you mean 'teaser'"),
        ("answer = 2", "answer = 4", "step 1: answer must be the number of a choice"),
        ("answer = 2", "answer = true", "step 1: answer must be a whole number"),
        ('page = "markets"', 'page = "learn"', "step 1: unknown page 'learn'"),
        ('["class1", "class2", "shares"]', "[]", "step 1: show must have 1 to 4 entries"),
        ('"markets.beta"', '"markets.betta"', "step 1, sliders: unknown parameter 'betta'"),
        ('"markets.beta"', '"beta"', "step 1, sliders: unknown field 'beta'"),
        ('"markets.beta"', '"markets.theta_5"', "step 1, sliders: theta has entries 1 to 2"),
        ("set.markets.T = 0.24", "set.markets.T = -1", "step 1, set: markets: T must be"),
        ("set.markets.T = 0.24", "set.learn.step = 2", "step 1: set: unknown section 'learn'"),
        ("set.markets.T = 0.35", "set.markets.r = 7", "step 1, try 1, set: markets: r must be"),
        ("theta = [0.3, 0.7]", "theta = [0.3, 7]", "set: markets: theta must be"),
        ("[0.4, 0.8]", "[0.8, 0.4]", "step 1: expect.loyalty_1_1 must be"),
        ("label =", "# ", "step 1, try 1: label is missing"),
    ],
)
def test_a_broken_file_is_named_with_its_field_and_the_rest_still_shows(folder, old, new, message):
    assert old in EXAMPLE
    (folder / "broken.toml").write_text(EXAMPLE.replace(old, new), "utf-8")
    (folder / "mine.toml").write_text(EXAMPLE, "utf-8-sig")
    view = show(Scenario("learn"), steps=0)
    assert view.card("problems").text.startswith(f"broken.toml: {message}")
    assert view.card("pick-10").buttons[0].value == "mine"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"shares"]', '"sharse"]', "step 1, show: unknown card 'sharse'; did you mean 'shares'"),
        (
            "traders = 5000",
            "traders = 2000000",
            "step 1, set: run.traders can be at most",
        ),
        ("set.markets.T = 0.35", "set.run.traders = 2000000", "step 1, set: run.traders can be"),
    ],
)
def test_a_slip_is_named_when_the_lesson_is_listed(folder, old, new, message):
    assert old in EXAMPLE
    (folder / "mine.toml").write_text(EXAMPLE.replace(old, new), "utf-8")
    view = show(Scenario("learn"), steps=0)
    assert view.card("problems").text.startswith(f"mine.toml: {message}")
    assert view.card("pick-10").buttons[0].value == "mine"


def test_a_missing_folder_is_reported(monkeypatch, tmp_path):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "absent"))
    catalog = read_catalog()
    assert len(catalog.lessons) == 9
    assert FOLDER_VARIABLE in catalog.problems[0]


def test_a_lecturers_file_replaces_its_namesake_and_edits_show(folder):
    for title in ("First", "Second"):
        (folder / FILES[0].name).write_text(EXAMPLE.replace("Two markets", title, 1), "utf-8")
        lessons = list(read_catalog().lessons.values())
        assert (len(lessons), lessons[0].title) == (9, title)


VALUES = st.recursive(
    st.booleans() | st.integers(-2, 9) | st.floats() | st.dates() | st.text("T_a.1/", max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["markets", "T", "theta", "label", "set", ""]), inner)
    ),
    max_leaves=5,
)


@pytest.mark.parametrize("field", ["set", "expect", "try", "sliders", "choices", "after"])
@given(value=VALUES)
def test_no_value_crashes_the_reader(tmp_path_factory, field, value):
    lesson = read_toml(EXAMPLE.encode())
    lesson["step"][0][field] = value
    (path := tmp_path_factory.getbasetemp() / "fuzzed.toml").write_text(
        tomli_w.dumps(lesson), "utf-8"
    )
    with suppress(InputError):
        assert read_lesson(path).title == "Two markets"


@pytest.mark.parametrize(
    ("number", "message"),
    [
        ('{ fact = "share_1", label = "Share", range = [1, 0] }', "step 1, number: range must be"),
        ('{ fact = "share_1", range = [0, 1] }', "step 1, number: label is missing"),
        ("3", "step 1, number: this must be a table"),
        ("{}\nanswer = 1", "give either number, or choices and answer"),
        ('{ fact = "shar_1", label = "Share", range = [0, 1] }', "did you mean 'share_1'"),
    ],
)
def test_a_slip_in_a_question_for_a_number_is_named(tmp_path, number, message):
    text = re.sub(r"choices = .*\nanswer = .*", f"number = {number}", EXAMPLE)
    (path := tmp_path / "mine.toml").write_text(text.replace("after = 2000", "after = 1"), "utf-8")
    try:
        found = rehearse(path)
    except InputError as error:
        found = error
    assert message in str(found)
