"""New samples of rare faults, and measures of how far they can be trusted."""
