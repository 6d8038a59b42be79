import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope_app.resources import ASSETS
from tests.browser.driver import Visitor

THETA = "Market bias θ, market 1"


def trades(visitor):
    visitor.press("Fast-forward").reads("round", "find a partner")
    bids = visitor.values("round", "Bid")
    assert np.all(bids > visitor.values("round", "Price")[0])
    return len(bids)


def test_a_lesson_from_the_first_question_to_the_full_page(visitor):
    visitor.open("?page=learn&v=1").press("Start lesson 1")
    visitor.reads("question", "How many of the forty trade?")
    assert not visitor.card("round").count()
    visitor.press("About two in three").reads("lesson", "As you predicted")
    assert trades(visitor) == 14
    visitor.press("Next step", "It stays the same").reads("lesson", "In fact: It falls")
    assert trades(visitor) == 10

    visitor.slide(THETA, 0.5)
    visitor.until(lambda: visitor.scenario[fr.Model].theta == (0.5, 0.5))
    visitor.page.reload()
    visitor.card("lesson").wait_for()
    assert "step 2 of 3" in visitor.headline
    assert trades(visitor) == 14

    visitor.press("Open Markets").card("shares").wait_for()
    assert visitor.box(THETA).input_value() == "0.5"


def test_a_lesson_keeps_each_step_and_gives_back_the_viewers_set_up(visitor):
    visitor.open("?markets.theta=0.11,0.5,0.9&run.traders=500&watch.density=false&v=1").press("Pin")
    visitor.card("pinned").wait_for()
    visitor.turn_to("Learn").press("Pin", "Start lesson 1", "About two in three")
    visitor.press("Next step", "It stays the same").reads("lesson", "You chose")
    assert not visitor.card("pinned").count()
    visitor.type(THETA, 0.45)
    visitor.press("Next step").card("question").wait_for()

    for go_back in (lambda: visitor.press("Back"), visitor.page.go_back):
        go_back()
        visitor.reads("lesson", "You chose")
        assert visitor.box(THETA).input_value() == "0.45"
        visitor.page.wait_for_timeout(600)  # or it would be a double click
        visitor.press("Next step").card("question").wait_for()

    visitor.press("All lessons").turn_to("Markets")
    assert visitor.box(THETA).input_value() == "0.11"


def test_a_double_tap_on_an_answer_stays_on_its_step(browser, server):
    """The second tap waits until the answer has given way to Next step, at the same spot."""
    visitor = Visitor(browser, server, 390, 844, has_touch=True)
    visitor.open("?page=learn&learn.lesson=1-one-round&v=1")
    visitor.button("About two in three").evaluate("""async (answer) => {
        const tap = (button) => button.dispatchEvent(
            new MouseEvent("click", {detail: 1, bubbles: true, composed: true, x: 9, y: 9}))
        const second = new MouseEvent("click", {detail: 1, bubbles: true, composed: true})
        tap(answer)
        window.secondTap = (button) => button.dispatchEvent(second)
    }""")
    visitor.button("Next step").evaluate("(button) => secondTap(button)")
    visitor.page.wait_for_timeout(700)
    assert "step 1 of 3" in visitor.headline
    visitor.button("Next step").tap()
    visitor.until(lambda: "step 2 of 3" in visitor.headline)
    visitor.close()


def test_a_lesson_that_is_being_written_shows_its_edits_and_its_slips(visitor, own_lessons):
    manual = (ASSETS.parent / "docs" / "teaching.md").read_text("utf-8")
    lesson = manual.partition("```toml\n")[2].partition("```")[0]
    (own_lessons / "mine.toml").write_text(lesson, "utf-8")
    (own_lessons / "key.toml").write_text(lesson.replace('"shares"', '"shraes"'), "utf-8")
    (own_lessons / "big.toml").write_text(lesson.replace("5000", "5000000"), "utf-8")
    visitor.open("?page=learn&learn.lesson=mine&learn.answer=0&v=1")
    box = visitor.box("One over Intensity of choice β")
    assert box.input_value() == "0.24"
    (own_lessons / "mine.toml").write_text(lesson.replace("T = 0.24", "T = 0.22"), "utf-8")
    visitor.page.reload()
    assert box.input_value() == "0.22"

    visitor.press("All lessons")
    for words in "key.toml", "shraes", "big.toml", "at most 1,000,000":
        visitor.until(lambda words=words: words in visitor.text(".card.warn"))


@pytest.mark.parametrize("lesson", ["3-weak-and-strong", "6-herding", "8-long-memory"])
def test_a_lesson_fits_a_small_projector_in_large_type(browser, server, lesson):
    visitor = Visitor(browser, server, 1280, 720)
    visitor.open(f"?page=learn&learn.lesson={lesson}&v=1").keys("l")
    while True:
        onward = visitor.press("Just show me").card("lesson").locator(".primary button")
        visitor.until(lambda: visitor.page.locator(".card :is(canvas, td)").count())
        visitor.until(lambda: not visitor.page.locator("progress").count())
        visitor.until(lambda: visitor.out_of_sight(".card .primary button, .card td") == [], 10)
        visitor.until(lambda: visitor.crowded_ticks() == [], 10)
        if onward.inner_text() == "Finish":
            break
        onward.click()
    visitor.close()
