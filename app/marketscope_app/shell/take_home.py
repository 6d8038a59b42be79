"""The dialog that makes a lesson's offline file."""

from functools import partial
from html import escape

import panel as pn

from marketscope_app.compute.jobs import Job
from marketscope_app.lessons.reader import read_catalog
from marketscope_app.session.server_state import server_state
from marketscope_app.shell.dialogs import Dialogs
from marketscope_app.takehome import lesson_html_steps
from marketscope_app.widgets.files import download
from marketscope_app.widgets.look import html, styled

_ABOUT = "One HTML file with the lesson's questions, figures and a slider. It works offline."


def take_home(dialogs: Dialogs, on_show: str) -> None:
    """`on_show` is the name of the lesson to offer first."""
    lessons, status = read_catalog().lessons, html("words")
    options = {f"{n}. {each.title}": name for n, (name, each) in enumerate(lessons.items(), 1)}
    first = on_show if on_show in lessons else next(iter(lessons))
    menu = pn.widgets.Select(label="Lesson", options=options, value=first, **styled("input"))

    def say(words: str) -> None:
        status.object = f"<p role='status'>{escape(words)}</p>"

    def tell(done: float) -> None:
        if not dialogs.modal.open:
            raise ValueError("Stopped.")
        say(f"Running the models: {done:.0%}. Closing this stops them.")

    async def make() -> bytes:
        """A whole class that asks for the same lesson shares one job."""
        lesson = lessons[menu.value]
        job = Job((lesson_html_steps, lesson), partial(lesson_html_steps, lesson), shared=True)
        page: bytes = await server_state().scheduler.result(job, tell)
        say("")
        save.filename = f"{lesson.name}.html"
        return page

    save = download("Save the lesson", f"{first}.html", make, say, "primary")
    dialogs.open("Take a lesson home", html("words", f"<p>{_ABOUT}</p>"), menu, save, status)
