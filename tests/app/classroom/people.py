"""Tabs in a class, without a browser."""

import time
from secrets import token_hex
from typing import ClassVar

from marketscope_app.classroom.seat import ClassSeat
from marketscope_app.session.content import Event


class Person:
    present: ClassVar[list] = []

    def __init__(self, link="", browser=None, peer="192.0.2.1"):
        self.seat = ClassSeat(browser or token_hex(8), peer)
        self.present.append(self)
        self.seat.open(link)
        self.look(lambda frame: frame.view.headline)

    def look(self, until=lambda frame: True):
        deadline = time.monotonic() + 240
        while not until(frame := self.seat.frame(0.02)):
            assert time.monotonic() < deadline, frame.view.headline
            time.sleep(0.005)
        return frame

    @property
    def code(self):
        return self.seat.live_class.code

    def student(self, **who):
        return Person(f"?class={self.code}", **who)

    def reloaded(self):
        link = self.seat.query(self.look())
        self.close()
        return Person(link, self.seat.browser)

    def close(self):
        self.present.remove(self)
        self.seat.close()

    def card(self, key):
        return self.look().view.card(key)

    def button(self, label):
        frame = self.look()
        offered = [button for card in frame.view.cards for button in card.buttons]
        offered += [control for group in frame.groups for control in group.controls]
        return next(each for each in offered if getattr(each, "label", "").startswith(label))

    def press(self, *labels):
        for label in labels:
            button = self.button(label)
            self.seat.act(Event(button.action, button.value))
        self.look()
        return self

    def guess(self, text):
        prompt = self.button("A number")
        self.seat.act(Event(prompt.action, (prompt.value, text)))
