"""Recipes: ordered steps that clean, align and reshape a table of sensors."""
