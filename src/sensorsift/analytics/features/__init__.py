"""Time-series meta-features: a series in, 20 named numbers out."""
