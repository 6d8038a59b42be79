"""Plots and tables of peak structure against the parameters."""
