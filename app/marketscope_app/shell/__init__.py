"""The frame around the pages, as Panel serves it."""
