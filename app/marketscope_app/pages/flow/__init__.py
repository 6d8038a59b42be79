"""The Flow page."""
