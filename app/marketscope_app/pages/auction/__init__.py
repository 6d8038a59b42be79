"""What the pages about the first paper have in common."""
