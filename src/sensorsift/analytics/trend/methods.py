"""The textbook test, and the robust one."""

import numpy as np
from scipy.special import stdtr

from sensorsift.analytics.noise import quantiles, robust_sd
from sensorsift.analytics.trend.compensation import fit
from sensorsift.analytics.trend.kendall import mann_kendall, sen_slope
from sensorsift.analytics.trend.persistence import slow_noise
from sensorsift.analytics.trend.results import Points, Shape, Slope, Trend
from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.time import DAY

# A step or an onset has a date to choose, so it must leave this much less unexplained than a line does.
CLEARLY_BETTER = {Shape.STEP: 0.7, Shape.ONSET: 0.55}
FEWEST_ON_EACH_SIDE = 6
# A covariate only stands in for the true surroundings, so this share of the season that it removes is in doubt.
PROXY_ERROR = 0.1


def textbook(points: Points) -> Trend:
    """Mann-Kendall and Sen's slope on the points as they are."""
    start, end = int(points.times[0]), int(points.times[-1])
    days = (points.times - start) / DAY
    slope = sen_slope(days, points.values)
    at_end = points.values + slope.per_day * (days[-1] - days)
    level = float(np.median(at_end))
    change = float(slope.per_day * days[-1])
    return Trend(
        mann_kendall(points.values), slope, len(days), start, end, level, change, robust_sd(at_end - level)
    )


def robust(points: Points, basis: FloatArray, load_only: FloatArray | None = None) -> tuple[Trend, Points]:
    """The trend in what the basis leaves unexplained, and the compensated points.

    `load_only` is the basis without its covariates, if it has any.
    """
    start, end = int(points.times[0]), int(points.times[-1])
    days = (points.times - start) / DAY
    shape, first, course = _best_course(days, points.values, basis)
    best = fit(points.values, course, basis)
    noise, values = slow_noise(days, best.residuals, best.leverage), best.compensated
    test, error = mann_kendall(noise.whitened(values)), noise.error(best.leverage)
    # Whitened ranks have little power against a late change or a very slow noise, so the fitted size is tested
    # too. The factor pays for the second test, or for every block having been a date to try.
    tries = 2 if shape is Shape.LINE else noise.blocks
    sized = tries * 2 * stdtr(noise.freedom, -abs(best.size) / max(error, 1e-300))
    test = test._replace(p=min(test.p, float(sized)))
    along = slice(first if shape is Shape.ONSET else 0, None)
    per_day, span = sen_slope(days[along], values[along]).per_day, float(np.ptp(days[along]))
    doubt = (
        0.0
        if load_only is None
        else PROXY_ERROR * abs(best.size - fit(points.values, course, load_only).size)
    )
    reach = float(np.hypot(noise.reach(best.leverage), doubt)) / span
    change = best.size if shape is Shape.STEP else per_day * span
    trend = Trend(
        test,
        Slope(per_day, per_day - reach, per_day + reach),
        len(days),
        start,
        end,
        level=float(np.median(values + change * (1 - course))),
        change=change,
        scatter=float(np.sqrt(_misfit(best.residuals) * len(days) / max(len(days) - basis.shape[1] - 2, 1))),
        doubt=doubt,
        shape=shape,
        since=None if shape is Shape.LINE else int(points.times[first]),
        autocorrelation=noise.autocorrelation,
        blocks=noise.blocks,
    )
    return trend, Points(points.times, values)


def _misfit(residuals: FloatArray) -> float:
    """The mean square, in which the oddest 2% count as no odder than the rest."""
    squares = residuals**2
    return float(np.minimum(squares, quantiles(squares, 0.98)).mean())


def _best_course(days: FloatArray, values: FloatArray, basis: FloatArray) -> tuple[Shape, int, FloatArray]:
    """The shape, the point at which it begins, and its course from 0 to 1."""
    line = fit(values, days / days[-1], basis)
    best, least = (Shape.LINE, 0, days / days[-1]), _misfit(line.residuals)
    if least <= (1e-9 * np.abs(values).max()) ** 2:
        return best
    straight = least
    for shape, share in CLEARLY_BETTER.items():
        other = line
        for _ in range(2):  # the line's compensation took up part of the change, which moves the date
            first = _best_break(days, other.compensated, shape)
            ramp = np.maximum(days - days[first], 0) / (days[-1] - days[first])
            course = ramp if shape is Shape.ONSET else (days >= days[first]).astype(float)
            other = fit(values, course, basis)
        if (misfit := _misfit(other.residuals)) < min(share * straight, least):
            best, least = (shape, first, course), misfit
    return best


def _best_break(days: FloatArray, values: FloatArray, shape: Shape) -> int:
    """By least squares over every date. Pettitt's rank statistic would pull the date towards the middle."""
    n = len(days)
    y = np.clip(values, *quantiles(values, 0.01, 0.99))
    y -= y.mean()

    def from_here(terms: FloatArray) -> FloatArray:
        return terms[::-1].cumsum()[::-1]

    count = np.arange(n, 0, -1.0)
    total, squares, products = count, count, from_here(y)
    if shape is Shape.ONSET:
        total = from_here(days) - days * count
        squares = from_here(days**2) - 2 * days * from_here(days) + days**2 * count
        products = from_here(days * y) - days * from_here(y)
    inner = slice(FEWEST_ON_EACH_SIDE, n - FEWEST_ON_EACH_SIDE + 1)
    return FEWEST_ON_EACH_SIDE + int(np.argmax(products[inner] ** 2 / (squares - total**2 / n)[inner]))


def false_discovery_rates(p: FloatArray) -> FloatArray:
    """Benjamini and Hochberg's adjusted p. SciPy has it too, behind an import that takes most of a second."""
    order = np.argsort(p)[::-1]
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return adjusted
