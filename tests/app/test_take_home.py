"""GIFs, and the states of an offline lesson."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

from marketscope_app.cli import main
from marketscope_app.export import animation
from marketscope_app.lessons.reader import read_catalog
from marketscope_app.pages import show
from marketscope_app.scenario import Scenario
from marketscope_app.takehome.states import plan


def command(*arguments):
    with pytest.raises(SystemExit) as end:
        main([str(each) for each in arguments])
    return end.value.code


def test_run_writes_a_gif_from_the_start_to_the_end_of_the_run(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(animation, "FRAMES", 4)
    link = "?page=learn&learn.lesson=2-loyalty&learn.step=2&learn.answer=0&run.traders=2000&v=1"
    assert command("run", link, "--steps", 1500, "--gif", "class1", "--out", tmp_path) == 0
    with Image.open(tmp_path / "class1.gif") as gif:
        about = gif.info["comment"].decode()
        frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    assert (len(frames), "sim.advance(1500)" in about) == (4, True)
    # The crowd is orange. It grows from a point, and then has a camp on the left.
    left = [frame[:, : frame.shape[1] // 3].astype(int) for frame in frames]
    warm = [(part[..., 0] - part[..., 2] > 80).sum() for part in left]
    assert warm[-1] > 2 * warm[0]

    for key, words in ("clas1", "did you mean 'class1'"), ("lesson", "unknown plot"):
        assert command("run", link, "--steps", 1, "--gif", key, "--out", tmp_path / "no") == 2
        assert words in capsys.readouterr().err
    assert not (tmp_path / "no").exists()


def test_a_plot_that_stands_still_has_no_gif():
    plot = show(Scenario("flow"), 0).card("triangle")
    with pytest.raises(ValueError, match="did not change"):
        animation.animation([animation.Shot(plot, f"Round {n}") for n in range(3)])


def test_every_steps_slider_holds_its_own_value_and_moves_that_parameter_alone():
    for lesson in read_catalog().lessons.values():
        for step in lesson.steps:
            planned, start = plan(lesson, step), lesson.set_up(Scenario(), step).values()
            along = [scenario.values() for _, scenario in planned.settings[: planned.positions]]
            assert along[planned.start] == start
            changed = {path for each in along for path in each if each[path] != start[path]}
            (path,) = changed
            assert step.sliders[0].startswith(path)
            assert len({each[path] for each in along}) == planned.positions >= 6


def test_the_lesson_command_names_what_is_wrong_and_keeps_files(tmp_path, capsys):
    (kept := tmp_path / "kept.html").write_text("mine")
    for arguments, words in (
        (["2-loyalti"], "did you mean '2-loyalty'"),
        ([tmp_path / "none.toml"], "none.toml can't be read"),
        (["1-one-round", "--out", kept], "add --overwrite"),
    ):
        assert command("lesson", *arguments) == 2
        assert words in capsys.readouterr().err
    assert kept.read_text() == "mine"
