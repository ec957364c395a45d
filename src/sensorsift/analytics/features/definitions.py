"""The features. To add one, add a function here: commands, pages and downloads list what they find."""

from collections.abc import Callable

import numpy as np

from sensorsift.analytics.features import spectrum, summaries
from sensorsift.analytics.features.results import Feature, Scale
from sensorsift.analytics.features.series import Series
from sensorsift.plant.arrays import FloatArray

Formula = Callable[[Series], FloatArray]

FEATURES: dict[str, Feature] = {}
FORMULAS: dict[str, Formula] = {}


def feature(title: str, meaning: str, scale: Scale = Scale.NUMBER) -> Callable[[Formula], Formula]:
    """Register a function from many series to one value each, under the function's name."""

    def register(formula: Formula) -> Formula:
        name = formula.__name__.removesuffix("_")
        FEATURES[name] = Feature(name, title, meaning, scale)
        FORMULAS[name] = formula
        return formula

    return register


@feature("Mean", "The average level.", Scale.LEVEL)
def mean(series: Series) -> FloatArray:
    return series.mean


@feature("Lowest", "The lowest step.", Scale.LEVEL)
def min_(series: Series) -> FloatArray:
    return series.quantile(0)


@feature("Highest", "The highest step.", Scale.LEVEL)
def max_(series: Series) -> FloatArray:
    return series.quantile(1)


@feature("Variance", "How widely the values spread.", Scale.SQUARED)
def variance(series: Series) -> FloatArray:
    return series.variance


@feature("Smoothness", "Near 1 if each step follows the last, near 0 for pure noise.")
def acf1(series: Series) -> FloatArray:
    return series.lag_products / series.squares


@feature("Burstiness", "The spread relative to the level.")
def burst(series: Series) -> FloatArray:
    return series.variance / _divisor_mean(series)


@feature("Third moment", "Large for a high level with little spread.")
def moment(series: Series) -> FloatArray:
    return series.cubes / series.n / np.sqrt(series.variance)


@feature("Middle to mean", "Leaves 1 when extremes pull the mean away from the middle half.")
def ratio_mean_iqmean(series: Series) -> FloatArray:
    excess = summaries.mean_between(series.values, series.quantile(0.25), series.quantile(0.75), series.mean)
    return 1 + excess / _divisor_mean(series)


@feature("Peaks to dips", "Above 1 for rare high peaks, below 1 for rare deep dips.")
def ratio_high_low_mean(series: Series) -> FloatArray:
    m, far = series.mean, np.full_like(series.mean, np.inf)
    above = summaries.mean_between(series.values, np.nextafter(m, far), far, m)
    below = summaries.mean_between(series.values, -far, np.nextafter(m, -far), m)
    return above / -below


@feature("Longest flat spot", "The longest time within one tenth of its range.", Scale.STEPS)
def longest_flat_spot(series: Series) -> FloatArray:
    return summaries.longest_run_in_one_bin(series.values, series.quantile(0), series.quantile(1))


@feature("Largest level shift", "The largest change in level from one window to the next.", Scale.CHANGE)
def shift_level_max(series: Series) -> FloatArray:
    return series.shifts[0]


@feature(
    "Largest scatter shift", "The largest change in variance from one window to the next.", Scale.SQUARED
)
def shift_var_max(series: Series) -> FloatArray:
    return series.shifts[2]


@feature("Time of level shift", "When the level changed most.", Scale.POSITION)
def shift_level_index(series: Series) -> FloatArray:
    return series.shifts[1]


@feature("Time of scatter shift", "When the variance changed most.", Scale.POSITION)
def shift_var_index(series: Series) -> FloatArray:
    return series.shifts[3]


@feature("Wander", "How much of the spread lies between windows, not within them.")
def var_tiled_mean(series: Series) -> FloatArray:
    return series.tiles[0] / series.variance


@feature("Lumpiness", "High when some windows are calm and others restless.")
def var_tiled_var(series: Series) -> FloatArray:
    return series.tiles[1] / series.variance**2


@feature("Linearity", "Positive for a rise over the period, negative for a fall.")
def linearity(series: Series) -> FloatArray:
    return series.trend_along(1)


@feature("Curvature", "Positive for a bowl, negative for a hump.")
def curvature(series: Series) -> FloatArray:
    return series.trend_along(2)


@feature("Spikiness", "High when a few steps stand far out from trend and cycle.")
def spikiness(series: Series) -> FloatArray:
    return summaries.spread_of_leave_one_out_variances(series.trend_and_remainder[1])


@feature("Spectral entropy", "Near 1 for noise, near 0 for a clean trend or cycle.")
def spectral_entropy(series: Series) -> FloatArray:
    return spectrum.spectral_entropy(series.deviations)


def _divisor_mean(series: Series) -> FloatArray:
    """The mean, or NaN where it is so near zero that a ratio to it is an accident of rounding."""
    return np.where(np.abs(series.mean) > 1e-6 * np.sqrt(series.variance), series.mean, np.nan)
