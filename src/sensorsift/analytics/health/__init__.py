"""A health index: how unlike its own healthy past a machine is."""
