"""How the peak structure changes with the parameters: thresholds, bifurcations, phase diagrams."""
