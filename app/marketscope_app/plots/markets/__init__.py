"""Plots and tables of traders who choose among markets."""
