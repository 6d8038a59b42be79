"""Every figure, defined once as data that the browser, files and notebooks can all draw."""
