"""The market game."""
