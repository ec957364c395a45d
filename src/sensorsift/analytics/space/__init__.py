"""The feature space: sensors as points on the first two principal components."""
