"""What the feedback loop and a forecast give."""

from dataclasses import dataclass
from typing import NamedTuple

from sensorsift.plant.arrays import FloatArray, IntArray


class Try(NamedTuple):
    cycle: int
    eta3: float
    passing: float
    """The share of that cycle's steady windows which the network finds usual."""


@dataclass(frozen=True)
class Feedback:
    before: float
    after: float
    path: list[Try]
    moved: IntArray
    """The middles of the windows that `after` sorts otherwise than `before`."""
    moved_means: FloatArray


@dataclass(frozen=True)
class Forecast:
    """With a 95% interval for the mean of each step."""

    step: int
    past_times: IntArray
    past: FloatArray
    times: IntArray
    values: FloatArray
    low: FloatArray
    high: FloatArray
    tested_from: int
    error: float
    """Root mean square, over all horizons, from `tested_from` on."""
    naive_error: float
    """Likewise, of repeating the last value."""
