"""The Competition page."""
