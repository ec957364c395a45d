"""Guess a sensor's kind. A guess needs strong evidence; any doubtful case is analogue."""

import re

import numpy as np

from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.plant.units import is_temperature

FEWEST_VALUES = 10

_COUNTER_WORDS = {"count", "counter", "total", "totaliser", "totalizer", "record", "runtime", "energy", "fq"}
_COUNTER_UNIT = re.compile(r"[kmg]?(wh|varh)|h|hrs?|hours|m[3³]", re.I)
_ANGLE_WORDS = {"dir", "direction", "angle", "yaw", "azimuth", "heading", "wd"}
_DEGREES = {"°", "deg", "degree", "degrees"}
_SETPOINT_WORDS = {"sp", "setpoint", "sollwert", "soll"}


def guess_kind(sensor: Sensor, values: FloatArray) -> Kind:
    """From the sensor's name, unit and usable values in time order."""
    if len(values) < FEWEST_VALUES or is_temperature(sensor.unit):
        return Kind.ANALOGUE
    low, high = values.min(), values.max()
    if low == high:
        return Kind.ANALOGUE
    if (low, high) == (0, 1) and ((values == 0) | (values == 1)).all():
        return Kind.STATE
    changes, words = np.diff(values), sensor.words
    if low >= 0 and _counts_up(
        changes, named=bool(words & _COUNTER_WORDS or _COUNTER_UNIT.fullmatch(sensor.unit))
    ):
        return Kind.COUNTER
    if low >= -180 and high <= 360:
        in_degrees, named = sensor.unit.lower() in _DEGREES, bool(words & _ANGLE_WORDS)
        wraps = bool((np.abs(changes) > 300).any())
        if in_degrees + (named and (in_degrees or not sensor.unit)) + wraps >= 2:
            return Kind.ANGLE
    if words & _SETPOINT_WORDS and np.mean(changes == 0) > 0.9:
        return Kind.SETPOINT
    return Kind.ANALOGUE


def _counts_up(changes: FloatArray, *, named: bool) -> bool:
    rises, falls = np.count_nonzero(changes > 0), np.count_nonzero(changes < 0)
    if named:
        return bool(rises >= 9 and falls <= rises / 100)  # a few resets are allowed
    if falls or rises < 100:
        return False
    # A clean ramp or warm-up never falls either, but its increments are smooth or of two or three sizes.
    sizes = len(np.unique(np.round(changes / changes.max(), 6)))
    return bool(sizes >= 5 and np.std(np.diff(changes)) > 0.4 * changes.mean())
