"""Panel widgets in the dashboard's look."""
