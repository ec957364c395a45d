"""Trends: Mann-Kendall and Sen's slope, on what load and surroundings leave unexplained."""
