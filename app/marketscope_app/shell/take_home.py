"""The dialog that makes a lesson's offline file."""

import asyncio
from collections.abc import Callable
from functools import partial
from html import escape

import panel as pn

from marketscope_app.compute.jobs import Job
from marketscope_app.lessons.lesson import Lesson
from marketscope_app.lessons.reader import read_catalog
from marketscope_app.session.room import room
from marketscope_app.shell.dialogs import Dialogs
from marketscope_app.takehome import lesson_html_steps
from marketscope_app.widgets.files import download
from marketscope_app.widgets.look import html, styled

_ABOUT = "One HTML file with the lesson's questions, figures and a slider. It works offline."
_LOOK_EVERY = 0.2  # seconds


def take_home(dialogs: Dialogs, on_show: str) -> None:
    """`on_show` is the name of the lesson to offer first."""
    lessons, status = read_catalog().lessons, html("words")
    options = {f"{n}. {each.title}": name for n, (name, each) in enumerate(lessons.items(), 1)}
    first = on_show if on_show in lessons else next(iter(lessons))
    menu = pn.widgets.Select(label="Lesson", options=options, value=first, **styled("input"))

    def say(words: str) -> None:
        status.object = f"<p role='status'>{escape(words)}</p>"

    async def make() -> bytes:
        name = menu.value
        page = await _made(lessons[name], say, wanted=lambda: bool(dialogs.modal.open))
        save.filename = f"{name}.html"
        return page

    save = download("Save the lesson", f"{first}.html", make, say, "primary")
    dialogs.open("Take a lesson home", html("words", f"<p>{_ABOUT}</p>"), menu, save, status)


async def _made(lesson: Lesson, say: Callable[[str], None], wanted: Callable[[], bool]) -> bytes:
    """A whole class that asks for the same lesson shares one job."""
    key, scheduler, watcher = (lesson_html_steps, lesson), room().scheduler, lambda: None
    job = scheduler.watch(Job(key, partial(lesson_html_steps, lesson), shared=True), watcher)
    try:
        while job.progress.state == "running":
            if not wanted():
                raise ValueError("Stopped.")
            say(f"Running the models: {job.progress.fraction:.0%}. Closing this stops them.")
            await asyncio.sleep(_LOOK_EVERY)
    finally:
        scheduler.leave(job, watcher)
    if job.progress.value is None:
        raise ValueError(job.progress.error)
    say("")
    return bytes(job.progress.value)
