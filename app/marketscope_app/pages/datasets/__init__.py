"""What the Data page is made of: a viewer's files, the returns in view, and their jobs."""
