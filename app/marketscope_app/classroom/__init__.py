"""Live classes: one lecturer's run, followed by students who vote and play. All in memory."""
