"""Scenarios, sweeps and the comparison with the papers."""
