"""Findings: what is odd, why, and whether it is the sensor or the process."""
