"""Triage hundreds of plant sensors in the browser."""
