"""What a simulator returns, and the signals that the simulators are built from."""

from dataclasses import dataclass, field

import numpy as np
from scipy.signal import lfilter

from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY


@dataclass(frozen=True)
class Planted:
    """A known answer."""

    kind: str
    sensors: tuple[str, ...]
    since: int


@dataclass
class Simulation:
    readings: dict[Sensor, Readings] = field(default_factory=dict)
    planted: list[Planted] = field(default_factory=list)

    def add(self, sensor: Sensor, times: IntArray, values: FloatArray, decimals: int = 1) -> None:
        """Rounded as a logger would. NaN is a reading that never came."""
        self.readings[sensor] = Readings.good(times, values.round(decimals))[~np.isnan(values)]


def lagged(values: FloatArray, steps: float) -> FloatArray:
    """A first-order response with this time constant, starting at rest."""
    keep = np.exp(-1 / steps)
    return lfilter([1 - keep], [1, -keep], values - values[..., :1]) + values[..., :1]


def wander(rng: np.random.Generator, shape: tuple[int, ...], steps: float) -> FloatArray:
    """Slow noise with a standard deviation of 1, which forgets its past over about `steps`."""
    keep = np.exp(-1 / steps)
    shocks = rng.normal(size=shape)
    shocks[..., 1:] *= np.sqrt(1 - keep**2)
    return lfilter([1], [1, -keep], shocks)


def daily(times: IntArray) -> FloatArray:
    """1 in the afternoon and -1 before dawn."""
    return np.sin(2 * np.pi * (times % DAY / DAY - 0.375))
