"""What users have kept must go on opening. The first release wrote these files: never edit them."""

import tomllib
from pathlib import Path

from marketscope import fragmentation as fr
from marketscope_app.lessons.reader import read_lesson
from marketscope_app.pages.learning.rehearsal import rehearse
from marketscope_app.scenario import Scenario, flatten

KEPT = Path(__file__).parent / "format_1"


def test_a_link_and_a_file_open_with_the_values_that_they_were_saved_with():
    saved = flatten(tomllib.loads((KEPT / "scenario.toml").read_text("utf-8")))
    assert (saved.pop("version"), saved.pop("page"), len(saved)) == (1, "flow", 60)
    saved = {path: tuple(x) if isinstance(x, list) else x for path, x in saved.items()}
    for source in (KEPT / "scenario.toml", (KEPT / "link.txt").read_text("utf-8")):
        scenario = Scenario.load(source)
        assert scenario.page == "flow"
        assert {path: scenario.values()[path] for path in saved} == saved


def test_a_lesson_sets_the_same_values_and_still_comes_true():
    lesson = read_lesson(KEPT / "lesson.toml")
    (step,) = lesson.steps
    start, tried = (lesson.set_up(Scenario(), step, each) for each in (None, *step.tries))
    assert (start[fr.Model].theta, start[fr.Run].traders) == ((0.3, 0.7), 5000)
    assert (start[fr.Model].beta, tried[fr.Model].beta) == (1 / 0.24, 1 / 0.35)
    assert rehearse(KEPT / "lesson.toml") == []
