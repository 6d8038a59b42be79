"""Steady states of the whole population: Eq. 4 at finite r, and its limit for r → 0."""
