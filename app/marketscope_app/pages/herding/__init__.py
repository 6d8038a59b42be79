"""The Herding page."""
