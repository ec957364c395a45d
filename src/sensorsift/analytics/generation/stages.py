"""How a fault grows over an episode, and the stages that this parts it into."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from sensorsift.plant.arrays import FloatArray, IntArray

STAGES = 5


@dataclass(frozen=True)
class Growth:
    """A logistic curve that all channels share. Its parts also serve for a ramp, a step and exponential growth."""

    middle: float
    """When it is steepest, from 0 at the episode's start to 1 at its end."""
    log_rate: float
    start: FloatArray
    rise: FloatArray

    def curve(self, length: int) -> FloatArray:
        return self.start + np.outer(_grown(self.middle, self.log_rate, length), self.rise)

    def stages(self, length: int) -> IntArray:
        """From 0: equal parts of the way, where growth and time count alike, so that a step has stages too."""
        way = (_grown(self.middle, self.log_rate, length) + np.linspace(0, 1, length)) / 2
        return np.minimum(way * STAGES, STAGES - 1).astype(int)


def _grown(middle: float, log_rate: float, length: int) -> FloatArray:
    curve = expit(np.exp(log_rate) * (np.linspace(0, 1, length) - middle))
    return (curve - curve[0]) / (curve[-1] - curve[0])


def fit_growth(values: FloatArray) -> Growth:
    """By least squares. `values` has a row per step and a column per channel, on like scales."""

    def best_with(shape: FloatArray) -> Growth:
        rise, start = np.polyfit(_grown(shape[0], shape[1], len(values)), values, 1)
        return Growth(shape[0], shape[1], start, rise)

    def errors(shape: FloatArray) -> FloatArray:
        return (values - best_with(shape).curve(len(values))).ravel()

    fits = [least_squares(errors, [middle, 2], bounds=([0, 0], [1.5, 5])) for middle in (0.2, 0.5, 0.9)]
    return best_with(min(fits, key=lambda fit: fit.cost).x)
