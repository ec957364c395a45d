"""A simulated plant with known answers."""
