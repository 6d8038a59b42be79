"""The dashboard, its plots and the command line."""
