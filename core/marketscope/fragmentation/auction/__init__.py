"""The double-auction model, simulated trader by trader."""
