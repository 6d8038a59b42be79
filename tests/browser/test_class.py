"""A lecturer, and students on phones."""

import io
import re

import pandas as pd
import pytest
import zxingcpp
from bokeh.util.token import get_session_id
from PIL import Image

from marketscope_app.classroom.directory import MISSES_BY_ADDRESS
from tests.app.classroom.test_voting import LESSON
from tests.browser.driver import SMALL, Visitor
from tests.browser.test_data import SPLIT
from tests.browser.test_network import Proxy

THETA = "Market bias θ, market 1"
SCRIPT = "=<img src=x onerror>"


class Attendee(Visitor):
    def dialog(self):
        self.page.locator("header").get_by_role("button", name="Class").click()
        return self.page.locator(".sheet")

    def start(self):
        """Returns the link that the QR code holds."""
        self.dialog().get_by_role("button", name="Start a class").click()
        picture = self.page.get_by_alt_text("QR code").screenshot()
        self.invitation = self.text(".sheet")
        self.keys(["Escape"])
        return zxingcpp.read_barcode(Image.open(io.BytesIO(picture))).text

    def says(self, words, where=".class-bar"):
        self.until(lambda: words in self.text(where))
        return self

    def rename(self, nickname):
        self.press("Nickname").box("Nickname").fill(nickname)
        self.page.locator(".sheet").get_by_role("button", name="Save").click()


def phone(browser, link):
    address, _, query = link.partition("?")
    return Attendee(browser, address, 390, 844, has_touch=True, user_agent="Mobile").open(
        f"?{query}"
    )


def test_a_class_follows_a_run_and_plays_a_whole_game_through_a_dropped_network(browser, server):
    proxy = Proxy(server)
    rules = "game.teams=3&game.rounds=2&game.seconds=4&game.speed=200&"
    lecturer = Attendee(browser, f"http://localhost:{proxy.port}/app").open(
        SMALL.replace("?", f"?{rules}")
    )
    query = lecturer.start().partition("?")[2]
    first, second = (phone(browser, f"{each}?{query}") for each in (lecturer.address, server))
    lecturer.type(THETA, 0.123)
    lecturer.press("Play or pause").until(lecturer.is_paused)
    for student in first, second:
        student.says("0.123, 0.35, 0.7", ".aside").until(
            lambda s=student: s.rounds == lecturer.rounds
        )
    shown = lecturer.values("shares", "Market 1").tolist()
    first.until(lambda: first.values("shares", "Market 1").tolist() == shown)

    lecturer.press("Market game")
    first.rename(SCRIPT)
    for student, team in (first, "Team 1"), (second, "Team 2"):
        student.box("Your team").select_option(team)
    first.slide("Market bias θ", 0.5)
    second.type("Profit fee φ", 0.8)
    lecturer.reads("scoreboard", SCRIPT).reads("scoreboard", "1 student")
    assert not lecturer.box("Profit fee φ").count()
    before = lecturer.values("crowds", "Class 1").tolist()
    lecturer.press("Start round 1").until(lambda: "round 1" in second.headline.lower())

    with proxy.listener:
        proxy.drop()
        second.box("Your team").select_option("Team 1")
        second.until(lambda: "can't change teams" in second.notice)
        second.until(lambda: "After round 1" in second.headline)  # the clock has run on
        with lecturer.page.expect_navigation(), first.page.expect_navigation():
            first.page.get_by_text("The connection to the server is lost").wait_for()
            proxy.restore()
        assert first.box("Market bias θ").input_value() == "0.5"
        assert lecturer.values("crowds", "Class 1").tolist() != before
        lecturer.press("Start round 2", "Trade now").card("team3").wait_for()

        assert lecturer.values("team1", "θ").tolist() == [0.5, 0.5]
        assert second.values("team2", "φ").tolist() == [0.8, 0.8]
        assert second.values("team2", "Best φ") == pytest.approx([0.35, 0.35], abs=0.2)
        rows = lecturer.words("scoreboard").splitlines()
        assert [row for row in rows if row.startswith("Team ")][-1].startswith("Team 2")
        assert lecturer.headline == first.headline != "Team 2 wins."
        lecturer.press("End class", "End the class")
        second.until(lambda: "The class has ended" in second.notice)
        second.close()
        for each in lecturer, first:  # whose consoles tell of the drop
            each.context.close()


def test_a_class_plays_a_whole_lesson(browser, server, own_lessons):
    """It comes last, as its wrong codes keep newcomers from any class for a minute."""
    (own_lessons / "quiz.toml").write_text(LESSON, "utf-8")
    lecturer = Attendee(browser, server).open(SMALL.replace("?", "?page=learn&"))
    lecturer.press("Start lesson 10").card("question").wait_for()
    link = lecturer.start()
    code = link.removeprefix(f"{server}?class=")
    assert all(words in lecturer.invitation for words in (link, "--address 0.0.0.0 --port"))
    lecturer.until(lambda: code in lecturer.page.url)
    (secret,) = (each["value"] for each in lecturer.context.cookies())
    assert secret not in lecturer.page.url + link

    planted = lecturer.page.request.get(f"{link}&bokeh-session-id=known").text()
    assert get_session_id(re.search(r'"token":"([^"]+)"', planted)[1]) != "known"

    # One comes by the link, and one by the address on the projector.
    first, second = phone(browser, link), phone(browser, lecturer.page.url)
    first.rename(SCRIPT)
    first.says(f"Following as {SCRIPT}").press("This").reads("question", "You answered A")
    first.press("That").reads("question", "You answered B").page.reload()
    first.reads("question", "You answered B")
    second.rename("rude")
    second.press("This")
    lecturer.reads("question", "2 of 2 answered").page.reload()
    lecturer.reads("question", "2 of 2 answered").says("2 following")
    assert "%" not in lecturer.words("question")
    assert not any(
        each.page.get_by_role("button", name="Reveal").count() for each in (first, second)
    )
    lecturer.press("Reveal").reads("question", "1 (50%)")
    second.reads("question", "1 (50%)")

    # Another class on the same server stays apart.
    third = phone(browser, f"{server}?page=learn&learn.lesson=quiz&v=1")
    assert third.start() != link
    third.reads("question", "0 of 0 answered").press("End class")
    third.says("The code stops working", ".sheet")
    assert not third.page.get_by_text("not been saved").is_visible()
    third.press("End the class").until(lambda: "class=" not in third.page.url)

    lecturer.press("Run the model")
    first.reads("lesson", "As you predicted")
    second.reads("lesson", "You chose A").keys("p")  # which must not pause the class
    second.says("On your own").until(second.button("Play or pause").is_visible)
    lecturer.says("1 following, 1 exploring").reads("round", "find a partner").press("Next step")
    second.says("A vote is open").press("Back to the class")

    # A latecomer types the code.
    third.dialog()
    third.box("The class's code").fill(code.lower())
    third.press("Join").says("Following as Student 3")
    for student, guess in (first, "3"), (second, "12,5"), (third, "21"):
        student.type("A number from 0 to 20", guess)
    third.until(lambda: "from 0 to 20" in third.notice)
    lecturer.reads("question", "2 of 3 answered").press("Reveal")
    lecturer.reads("guesses", "The median of 2 is 7.75")
    lecturer.page.wait_for_timeout(600)  # or it would be a double click
    lecturer.press("Run the model")
    second.reads("lesson", "You guessed 12.5")
    result = second.until(lambda: second.values("guesses", "Result", "x").tolist())[0]
    assert f"The result is {result:g}." in lecturer.reads("lesson", "result").words("lesson")

    lecturer.press("Finish", "Nicknames", "rude")
    second.says("Following as Student 2")
    assert lecturer.button(SCRIPT).is_visible()
    lecturer.keys(["Escape"])

    lecturer.turn_to("Data").upload("mine.csv", SPLIT)
    lecturer.until(lambda: lecturer.headline.startswith("mine.csv"))
    first.reads("private", "own files are private").until(lambda: "S&P" in first.headline)
    assert "mine.csv" not in first.text("main")
    lecturer.press("Show my files")
    first.until(lambda: first.headline.startswith("mine.csv"))

    sheet = lecturer.press("End class").page.locator(".sheet")
    sheet.get_by_text("not been saved").wait_for()
    _, content = lecturer.download(sheet.get_by_role("button", name="Save answers").click)
    table = pd.read_csv(io.BytesIO(content), keep_default_na=False)
    assert table["nickname"].tolist() == [f"'{SCRIPT}", ""] * 2
    assert table["answer"].tolist() == [2, 1, 3, 12.5]
    lecturer.press("End the class")
    first.until(lambda: "The class has ended" in first.notice)

    third.says("The class has ended", ".notice").dialog()
    third.box("The class's code").fill(code)
    third.button("Join").evaluate(
        f"it => {{ for (let n = 0; n <= {MISSES_BY_ADDRESS}; n++) it.click() }}"
    )
    third.says("Too many wrong codes", ".sheet")
    for each in lecturer, first, second, third:
        each.close()
