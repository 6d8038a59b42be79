"""`marketscope lesson`."""

from pathlib import Path

import click
from tqdm import tqdm

from marketscope.errors import InputError, unknown_name


@click.command(epilog="Example: marketscope lesson 2-loyalty --out loyalty.html")
@click.argument("source", metavar="FILE")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.  [default: the lesson's name with .html, in this folder]",
)
@click.option("--overwrite", is_flag=True, help="Replace that file if it exists.")
def command(source: str, out: Path | None, overwrite: bool) -> None:
    """Write a lesson as one HTML file that works offline. FILE may be a built-in lesson's name."""
    from marketscope_app.lessons.reader import read_catalog, read_lesson
    from marketscope_app.takehome import lesson_html_steps

    known = read_catalog().lessons
    if not (Path(source).suffix or Path(source).is_file() or source in known):
        raise InputError(unknown_name("lesson", source, known))
    lesson = (
        known[source] if source in known and not Path(source).is_file() else read_lesson(source)
    )
    out = out or Path(f"{lesson.name}.html")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists; choose another --out, or add --overwrite")
    with tqdm(total=1.0, bar_format="{l_bar}{bar}| {remaining}", disable=None, leave=False) as bar:
        for done, page in lesson_html_steps(lesson):
            bar.update(done - bar.n)
            if page:
                out.parent.mkdir(parents=True, exist_ok=True)
                out.write_bytes(page)
    click.echo(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).")
