"""One trader's motion: its pictures in one or two attraction differences, and its escapes."""
