"""One viewer's state and the pace of their frames, and what all viewers share."""
