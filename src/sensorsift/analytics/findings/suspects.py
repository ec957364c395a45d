"""Name what is odd in one row."""

from dataclasses import dataclass

import numpy as np

from sensorsift.analytics.findings import shapes
from sensorsift.analytics.findings.measures import DEPARTURE, GROWTH, JUMP, SCATTER, SWING, despiked
from sensorsift.plant.arrays import FloatArray

RESTLESS = ("noisy", "oscillation")


@dataclass(frozen=True)
class Suspect:
    kind: str
    strength: float
    onset: int
    """A step of the grid, as are the other times."""
    end: int | None
    size: float
    """The change in level, the scatter or the amplitude, in the row's own scale."""
    length: float = 0
    """How long the change took, or an oscillation's period."""
    before: float = np.nan
    """The scatter before it grew."""


def suspect(row: FloatArray, excess: FloatArray) -> Suspect:
    """`excess` holds each measure over its threshold, and one of them is above 1."""
    calm, strength = despiked(row[None])[0], float(np.nanmax(excess))
    shape = shapes.fit_shape(calm)
    moved = shape.fit > (0.8 if excess[DEPARTURE] > 1 else 0.95)
    if not moved and (max(excess[[SWING, SCATTER, GROWTH]]) > 1 or shape.fit < 0.7 or shape.end):
        for lag in (1, 5, 12) if excess[GROWTH] > 1 else (5, 12):
            start, end, _, _ = shapes.restless_stretch(row, lag)
            if beat := shapes.rhythm(row[start:end]):
                return Suspect("oscillation", strength, start, end, beat[1], beat[0])
    if (
        not moved
        and max(excess[[SCATTER, GROWTH]]) > 1
        and max(excess[[SCATTER, GROWTH]]) > excess[DEPARTURE] / 2
    ):
        start, end, scatter, before = shapes.restless_stretch(row)
        return Suspect("noisy", strength, start, end, scatter, before=before)
    place, jump, at_once = shapes.sharpest_step(calm)
    if excess[JUMP] > 1 and at_once > 0.75 and abs(jump) > 0.5 * abs(shape.size):
        if shape.end is not None and shape.size * jump < 0:  # that was the step back
            return Suspect("step", strength, shape.onset, shape.end, shape.size)
        return Suspect("step", strength, place, shape.end if shape.end and shape.end > place else None, jump)
    if shape.time_constant < 1 and shape.fit > 0.8:
        return Suspect("step", strength, shape.onset, shape.end, shape.size)
    lasted = (shape.end or len(row)) - shape.onset
    if shape.fit < 0.7 or shape.end is not None:
        return Suspect(
            "excursion", strength, shape.onset, shape.end, shape.size, min(3 * shape.time_constant, lasted)
        )
    if shape.time_constant < lasted / 2 or (shape.time_constant < 1.5 * lasted and excess[DEPARTURE] > 5):
        return Suspect(
            "detached", strength, shape.onset, None, shape.size, min(3 * shape.time_constant, lasted)
        )
    return Suspect("drift", strength, shape.onset, None, shape.size, lasted)
