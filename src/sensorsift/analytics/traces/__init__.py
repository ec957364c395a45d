"""Readings reduced to what a plot can show."""
