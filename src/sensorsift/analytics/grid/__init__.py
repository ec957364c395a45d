"""A group of sensors on one regular time grid, each with a status."""
