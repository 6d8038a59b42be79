"""Markets that compete for traders with long memory: payoffs, best responses and equilibria."""
