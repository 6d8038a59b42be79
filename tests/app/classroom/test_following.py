"""Following, breaking away, and who may do what."""

import pickle
import time

import numpy as np
import pytest

from marketscope import InputError
from marketscope import fragmentation as fr
from marketscope_app.classroom import directory, live_class
from marketscope_app.pages import ALL_PAGES
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import Event
from marketscope_app.session.session import Session
from tests.app.classroom.people import Person
from tests.browser.test_data import SPLIT


def crowd(frame):
    return frame.view.card("class1")["% of class"]["value"]


def rounds(frame):
    return int(frame.view.clock.split()[1].replace(",", ""))


def test_all_followers_see_one_run_which_goes_on_without_the_lecturer(lecturer, monkeypatch):
    lecturer.look(lambda frame: rounds(frame) > 5)
    monkeypatch.setattr(fr, "Simulation", None)  # nobody starts another
    students = [lecturer.student() for _ in range(3)]
    lecturer.seat.do(Session.set, "markets.theta_1", 0.123)
    lecturer.seat.do(Session.transport, "step")
    own = lecturer.look()
    for frame in (each.look() for each in students):
        assert np.array_equal(crowd(frame), crowd(own))
        assert (frame.view.clock, frame.mode, frame.steers) == (own.view.clock, None, False)
        assert ("Market bias θ", "0.123, 0.35, 0.7") in frame.groups[0].controls[0].rows

    lecturer.seat.do(Session.transport, "play")
    lecturer.close()
    later = rounds(students[0].look(lambda frame: rounds(frame) > rounds(own) + 20))
    back = Person(f"?class={students[0].code}&page=flow&v=1", lecturer.seat.browser)
    assert (back.seat.role, back.look().scenario.page) == ("leading", "markets")
    assert rounds(back.look()) >= later


def test_a_student_who_changes_anything_breaks_away_and_comes_back(lecturer):
    student = lecturer.student()
    student.seat.do(Session.set, "markets.r", 0.5)
    assert student.look().scenario == lecturer.look().scenario.edit({"markets.r": 0.5})
    assert lecturer.seat.standing.attendance.exploring == 1

    student = student.reloaded()
    assert (student.seat.role, student.look().scenario[fr.Model].r) == ("alone", 0.5)
    student.seat.follow()
    assert student.look().scenario is lecturer.look().scenario
    copied = Person(lecturer.seat.query(lecturer.look()))  # from the projector
    assert copied.seat.role == "following"
    assert Scenario.from_link(lecturer.seat.query(lecturer.look())) == lecturer.look().scenario


@pytest.mark.parametrize(
    "attempt",
    [
        lambda seat: seat.act(Event("class reveal")),
        lambda seat: seat.act(Event("class again")),
        lambda seat: seat.end(),
        lambda seat: seat.answers(),
        lambda seat: seat.nicknames(),
        lambda seat: seat.remove_nickname(1),
        lambda seat: seat.show_files(True),
        lambda seat: seat.live_class.steer(seat.browser),
    ],
)
def test_only_the_lecturer_may(lecturer, attempt):
    with pytest.raises(InputError, match="Only the lecturer"):
        attempt(lecturer.student().seat)


def test_uploads_stay_private_until_they_are_shown_and_so_does_each_new_one(lecturer):
    def seen():
        frame = student.look()
        words = [(each.title, each.caption, getattr(each, "text", "")) for each in frame.view.cards]
        return str([frame.view.headline, words, frame.groups, frame.notice, frame.memento])

    def upload(name):
        lecturer.seat.act(Event("upload", (name, SPLIT)))
        lecturer.look(lambda frame: frame.view.headline.startswith(name))

    lecturer.seat.open("?page=data&data.start=&horizon.M=20&sample.days=2000&v=1")
    student = lecturer.student()
    upload("secret.csv")
    lecturer.seat.do(Session.pin)
    student.look(lambda frame: "S&P" in frame.view.headline)
    assert "secret" not in seen() + student.seat.ask(Session.script)
    assert b"secret" not in pickle.dumps(student.seat.to_save("tails")[0].data)
    lecturer.seat.act(Event("remove"))
    assert "secret" in lecturer.card("pinned").caption
    assert "secret" not in seen()

    upload("shown.csv")
    lecturer.seat.show_files(True)
    assert "shown.csv" in seen()
    upload("later.csv")
    assert "later" not in seen()
    assert "private" in seen()


def test_codes_are_forgiving_but_cannot_be_guessed(lecturer, monkeypatch):
    def join(code, peer="192.0.2.7"):
        return Person(f"?class={code}", peer=peer)

    known = join(f"{lecturer.code[:3]}-{lecturer.code[3:]}.".lower())
    for _ in range(directory.MISSES_BY_ADDRESS):
        with pytest.raises(InputError, match="No class has the code"):
            directory.directory().find("ABC", "stranger", "192.0.2.7")
    with pytest.raises(InputError, match="Too many wrong codes"):
        join(lecturer.code)
    assert Person(f"?class={lecturer.code}", known.seat.browser, "192.0.2.7").seat.standing
    assert join(lecturer.code, "192.0.2.8").seat.standing
    monkeypatch.setattr(directory, "MISSES_IN_ALL", directory.MISSES_BY_ADDRESS)
    with pytest.raises(InputError, match="Too many wrong codes"):
        join(lecturer.code, "192.0.2.9")
    monkeypatch.setattr(directory, "MINUTE", 0)
    assert join(lecturer.code).seat.standing


def test_limits_on_classes_members_and_idle_time(lecturer, monkeypatch):
    monkeypatch.setattr(directory, "MAX_CLASSES", 1)
    monkeypatch.setattr(live_class, "MAX_MEMBERS", 1)
    monkeypatch.setattr(live_class, "IDLE_SECONDS", 0.05)
    student, other = lecturer.student(), Person("?page=learn")
    for attempt, words in (other.seat.start, "no more"), (lecturer.student, "is full"):
        with pytest.raises(InputError, match=words):
            attempt()
    time.sleep(0.1)
    assert student.look().notice == ""
    lecturer.close()
    frame = student.look(lambda frame: frame.notice)
    assert (frame.notice[:20], frame.steers, student.seat.standing) == (
        "The class has ended.",
        True,
        None,
    )
    other.seat.start()


def test_ending_a_class_gives_the_lecturer_the_run_back(lecturer):
    before = lecturer.look(lambda frame: rounds(frame) > 5)
    code = lecturer.code
    lecturer.seat.end()
    assert rounds(lecturer.look()) >= rounds(before)
    with pytest.raises(InputError, match="Has it ended"):
        Person(f"?class={code}")


@pytest.mark.parametrize("page", ALL_PAGES)
def test_a_follower_has_no_control_on_any_page(lecturer, page):
    lecturer.seat.open(f"?page={page}&run.traders=300&phases.resolution=4&sample.days=2000&v=1")
    frame = lecturer.student().look(
        lambda frame: frame.view.cards and "wait" not in str(frame.view.cards[0].key)
    )
    assert frame.groups[-1].controls[0].rows
    for card in frame.view.cards:
        assert not any(getattr(card, name, ()) for name in ("buttons", "listens", "drags"))


def test_a_tab_that_comes_back_to_no_class_is_told_so(lecturer):
    seat = Person("?page=learn").seat
    with pytest.raises(InputError):
        seat.open("?class=GONE22")
    seat.resume({}, reconnected=True)
    assert "Has it ended?" in seat.frame(0).notice
