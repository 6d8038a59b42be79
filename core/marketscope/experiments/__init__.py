"""Measuring returns, sweeps, and the comparison with the papers."""
