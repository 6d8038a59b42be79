"""Guided lessons: the files of `assets/lessons`, and a lecturer's own."""
