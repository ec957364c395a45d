"""A sensor's readings, ready to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.events import Event
from sensorsift.plant.sensors import Sensor


@dataclass(frozen=True)
class Trace:
    sensor: Sensor
    times: IntArray
    values: FloatArray
    """NaN breaks the line, and stands at the time of the last reading before a gap."""
    bad_times: IntArray
    events: Sequence[Event] = ()


@dataclass(frozen=True)
class Pairs:
    """One sensor against another."""

    across: Sensor
    up: Sensor
    times: IntArray
    x: FloatArray
    y: FloatArray
    count: int
    """Before thinning."""
    r: float | None
