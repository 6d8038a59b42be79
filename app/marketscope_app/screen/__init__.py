"""A page on screen: Panel layouts that are built once, and then follow the frames."""
