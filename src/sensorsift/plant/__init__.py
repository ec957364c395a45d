"""The vocabulary that every layer shares: sensors, readings, units and plant time."""
