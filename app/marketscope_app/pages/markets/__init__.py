"""The Markets page."""
