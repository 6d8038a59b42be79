"""Plots and tables of returns, simulated and real."""
