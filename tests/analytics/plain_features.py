"""The 20 features in plain NumPy and statsmodels, straight from their definitions."""

import itertools
import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from statsmodels.tsa.seasonal import STL
from statsmodels.tsa.stattools import levinson_durbin_pacf, pacf_burg


class LowPassWindow(int):
    """R allows a low-pass window equal to an odd period. statsmodels computes it, but checks `<= period`."""

    def __le__(self, other):
        return False


def stl(x, p):
    trend = math.ceil(1.5 * p / (1 - 1.5 / 11)) | 1
    jumps = {
        "seasonal_jump": 2,
        "trend_jump": math.ceil(trend / 10),
        "low_pass_jump": math.ceil((p | 1) / 10),
    }
    model = STL(x, period=p, seasonal=11, seasonal_deg=0, trend=trend, low_pass=LowPassWindow(p | 1), **jumps)
    return model.fit(inner_iter=2, outer_iter=0)


def spectral_entropy(x):
    n = len(x)
    reflections, _ = pacf_burg(x, min(n - 1, math.floor(10 * math.log10(n))))
    unexplained = np.cumprod(np.r_[1, 1 - reflections[1:] ** 2])
    order = np.argmin(n * np.log(unexplained) + 2 * np.arange(len(unexplained)))
    coefficients = levinson_durbin_pacf(reflections[: order + 1])[0] if order else []
    circle = np.exp(-2j * np.pi * np.linspace(0, 0.5, math.ceil(n / 2 + 1)))
    power = 1 / np.abs(np.polynomial.polynomial.polyval(circle, np.r_[1, -np.asarray(coefficients)])) ** 2
    mirrored = np.r_[power[:0:-1], power]
    shares = 0.999 * mirrored / mirrored.sum() + 0.001 / len(mirrored)
    return min(1, -np.sum(shares * np.log(shares)) / math.log(n))


def trailing_changes(x, p):
    """The absolute changes, p steps apart, of the trailing mean and of the trailing variance."""
    x = x - x.mean()
    whole = sliding_window_view(x, p)
    means = np.r_[[x[:k].mean() for k in range(1, p)], whole.mean(axis=1)]
    variances = np.r_[np.nan, [x[:k].var(ddof=1) for k in range(2, p)], whole.var(axis=1, ddof=1)]
    return np.abs(means[p:] - means[:-p]), np.abs(variances[p:] - variances[:-p])


def first_maximum(changes):
    return np.flatnonzero(changes >= np.nanmax(changes) * (1 - 1e-9))[0] + 2


def plain_features(x, p):
    n, m = len(x), math.fsum(x) / len(x)
    d, variance = x - m, x.var(ddof=1)
    q1, q3 = np.quantile(x, [0.25, 0.75])
    bins = np.digitize(x, np.linspace(x.min(), x.max(), 11)[1:-1], right=True)
    level, scatter = trailing_changes(x, p)
    tiles = [d[i : i + p] / math.sqrt(variance) for i in range(0, n, p)]
    fit = stl(d, p)
    basis, triangle = np.linalg.qr(np.vander(np.linspace(-1, 1, n), 3, increasing=True))
    _, linearity, curvature = fit.trend @ (basis * np.sign(np.diag(triangle)))
    squares = (fit.resid - fit.resid.mean()) ** 2
    return {
        "mean": m,
        "min": x.min(),
        "max": x.max(),
        "variance": variance,
        "acf1": d[1:] @ d[:-1] / (d @ d),
        "burst": variance / m,
        "moment": np.mean(x**3) / math.sqrt(variance),
        "ratio_mean_iqmean": x[(x >= q1) & (x <= q3)].mean() / m,
        "ratio_high_low_mean": d[d > 0].mean() / -d[d < 0].mean(),
        "longest_flat_spot": max(len(list(run)) for _, run in itertools.groupby(bins)),
        "shift_level_max": level.max(),
        "shift_var_max": np.nanmax(scatter),
        "shift_level_index": first_maximum(level),
        "shift_var_index": first_maximum(scatter),
        "var_tiled_mean": np.var([tile.mean() for tile in tiles], ddof=1),
        "var_tiled_var": np.var([tile.var(ddof=1) for tile in tiles if len(tile) == p], ddof=1),
        "linearity": linearity,
        "curvature": curvature,
        "spikiness": np.var((squares.sum() - squares) / (n - 2), ddof=1),
        "spectral_entropy": spectral_entropy(d),
    }
