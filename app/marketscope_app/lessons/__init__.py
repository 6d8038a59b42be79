"""Guided lessons: the files of `assets/lessons`, and a lecturer's own."""

from marketscope_app.lessons.lesson import Experiment, Lesson, Step
from marketscope_app.lessons.reader import FOLDER_VARIABLE, ROUND, Shelf, read_lesson, read_shelf

__all__ = [
    "FOLDER_VARIABLE",
    "ROUND",
    "Experiment",
    "Lesson",
    "Shelf",
    "Step",
    "read_lesson",
    "read_shelf",
]
