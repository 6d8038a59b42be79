import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketscope import InputError
from marketscope_app.classroom.members import MAX_NICKNAME, Member
from marketscope_app.export import card_file
from marketscope_app.lessons.lesson import Quantity
from marketscope_app.lessons.reader import FOLDER_VARIABLE
from marketscope_app.session.content import Event
from marketscope_app.session.session import Session

LESSON = """
version = 1
title = "=Trades"
set = { markets = {}, run = {}, round = {} }

[[step]]
title = "Choose"
question = "Which?"
choices = ["This", "That"]
answer = 2
text = ""
page = "round"
show = ["round"]

[[step]]
title = "Guess"
question = "How many?"
number = { fact = "trades", label = "Trades", range = [0, 20] }
text = ""
page = "round"
show = ["round"]
sliders = ["round.orders"]
"""


@pytest.fixture
def students(lecturer, tmp_path, monkeypatch):
    (tmp_path / "quiz.toml").write_text(LESSON, "utf-8")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    lecturer.seat.open("?page=learn&learn.lesson=quiz&v=1")
    return [lecturer.student() for _ in range(3)]


def amounts(person):
    return [bar.amount for bar in person.card("question").bars]


def saved(lecturer):
    return pd.read_csv(io.BytesIO(lecturer.seat.answers()), keep_default_na=False)


def test_one_vote_each_hidden_until_the_reveal(lecturer, students):
    first, second, third = students
    first.press("A", "B", "B")
    first = first.reloaded()
    lecturer.student(browser=first.seat.browser).press("B")  # a second tab
    second.press("A")
    assert first.button("B").primary
    assert lecturer.card("question").caption == "2 of 3 answered."
    assert (amounts(lecturer), amounts(third)) == (["", ""], [])

    late = third.button("A")
    lecturer.press("Reveal")
    assert amounts(lecturer) == amounts(third) == ["1 (50%)", "1 (50%)"]
    lecturer.press("Ask again")
    with pytest.raises(InputError, match="has closed"):
        third.seat.act(Event(late.action, late.value))
    for student in first, second:
        student.press("B")
    lecturer.press("Run the model")
    assert "As you predicted: **That.** 2 of 2" in second.card("lesson").text
    assert third.card("lesson").text.startswith("**That.**")
    assert not third.card("lesson").buttons
    assert saved(lecturer)[["vote", "student", "choice"]].values.tolist() == [
        *([1, 1, "That"], [1, 2, "This"], [2, 1, "That"], [2, 2, "That"])
    ]


@pytest.mark.parametrize("answer", [0, 3, "1", None, 1.5])
def test_a_vote_for_no_choice_is_refused(lecturer, students, answer):
    poll, _ = students[0].button("A").value
    with pytest.raises(InputError, match="none of the choices"):
        students[0].seat.act(Event("class vote", (poll, answer)))
    with pytest.raises(InputError, match="for the students"):
        lecturer.seat.act(Event("class vote", (poll, 1)))


def test_guesses_make_a_histogram_against_the_result(lecturer, students):
    lecturer.press("Run the model", "Next step")
    for student, text in zip(students, ["3", " 12,5 ", "12.9"], strict=True):
        student.guess(text)
    assert lecturer.card("guesses")["Guesses"] == students[0].card("guesses")["Guesses"] == []
    lecturer.press("Reveal")
    assert not len(lecturer.card("guesses")["Result"]["x"])

    lecturer.press("Run the model")
    trades = lecturer.look().view.facts["trades"]
    card, origin = students[1].seat.to_save("guesses")
    assert (card["Result"]["x"][0], card["Your guess"]["x"]) == (trades, [12.5])
    table = pd.read_csv(io.BytesIO(card_file(card, "csv", origin)), comment="#")
    bins = table.query("series == 'Guesses' and Guesses > 0")
    assert bins[["Trades", "Guesses"]].values.tolist() == [[3.5, 1], [12.5, 2]]

    lecturer.seat.do(Session.set, "round.orders", 400)
    assert lecturer.card("guesses").limits("x")[1] > lecturer.look().view.facts["trades"] > 20
    assert saved(lecturer)["right_answer"].tolist() == [trades] * 3


def test_nicknames_stay_text_and_answers_count_as_saved_until_the_next(lecturer, students):
    live = lecturer.seat.live_class
    with pytest.raises(InputError, match="Nobody has answered"):
        lecturer.seat.answers()
    assert not live.unsaved
    for student, name in zip(students, ['=cmd|"x",1', " rude ", "Zoë 李"], strict=True):
        student.press("A").seat.rename(name)
    lecturer.seat.remove_nickname(2)
    with pytest.raises(InputError, match="removed your nickname"):
        students[1].reloaded().seat.rename("ruder")
    assert live.unsaved
    table = saved(lecturer)
    assert table["nickname"].tolist() == ['\'=cmd|"x",1', "", "Zoë 李"]
    assert (table["lesson"][0], live.unsaved) == ("'=Trades", False)
    students[0].press("B")
    assert live.unsaved


@given(st.text(max_size=30))
def test_a_nickname_is_a_short_visible_line_or_refused(typed):
    member = Member(7)
    try:
        member.rename(typed)
    except InputError:
        assert member.name == "Student 7"
    assert member.name.isprintable()
    assert 0 < len(member.name) <= MAX_NICKNAME


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        *[("3,5", 3.5), ("0,125", 0.125), ("1 200", 1200), ("40 %", 40), ("−2", -2), ("1e3", 1000)],
        *[
            ("1,200", "1200 or 1.200"),
            ("nan", "from -5 to 5000"),
            ("", "is wanted"),
            ("6000", "not"),
        ],
    ],
)
def test_a_guess_is_read_as_people_type_it(typed, wanted):
    quantity = Quantity("", "", -5, 5000)
    if isinstance(wanted, str):
        with pytest.raises(InputError, match=wanted):
            quantity.read(typed)
    else:
        assert quantity.read(typed) == wanted
