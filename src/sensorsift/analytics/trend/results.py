"""What a trend test finds."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sensorsift.plant.arrays import FloatArray, IntArray


class Kendall(NamedTuple):
    s: int
    variance: float
    p: float


class Slope(NamedTuple):
    """In the sensor's unit per day, with its 95% interval."""

    per_day: float
    low: float
    high: float


class Direction(StrEnum):
    RISING = "rising"
    FALLING = "falling"
    NONE = "none"
    UNKNOWN = "unknown"


class Shape(StrEnum):
    LINE = "line"
    ONSET = "onset"
    """Level, and then a line."""
    STEP = "step"


@dataclass(frozen=True)
class Trend:
    test: Kendall
    slope: Slope
    count: int
    """The points that it rests on."""
    start: int
    end: int
    level: float
    """The fitted value at the end."""
    change: float
    """From start to end."""
    scatter: float
    doubt: float = 0.0
    """How much of the change may be season that the covariates did not capture."""
    shape: Shape = Shape.LINE
    since: int | None = None
    """The time of the step or the onset."""
    autocorrelation: float | None = None
    """From one block of windows to the next."""
    blocks: int | None = None


@dataclass(frozen=True)
class Points:
    times: IntArray
    values: FloatArray
