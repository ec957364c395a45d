"""Describe a departure: when it began, how large it is, and how fast it came."""

from dataclasses import dataclass

import numpy as np

from sensorsift.analytics.findings.measures import block_scatter, despiked
from sensorsift.plant.arrays import FloatArray


@dataclass(frozen=True)
class Shape:
    onset: int
    """A step of the grid, as are the other times."""
    size: float
    time_constant: float
    fit: float
    """The share of the variance that it explains."""
    end: int | None
    """When it was back, if it is."""


def filled(row: FloatArray) -> FloatArray:
    known = np.flatnonzero(~np.isnan(row))
    return np.interp(np.arange(len(row)), known, row[known]) if len(known) else np.zeros(len(row))


def fit_shape(row: FloatArray) -> Shape:
    """The best of a level followed by an exponential approach: from a step, at the fastest, to a straight ramp.

    A departure that comes back is fitted up to its peak.
    """
    y = filled(row)
    whole = _best_approach(y)
    width = max(len(y) // 48, 1)
    smooth = np.convolve(y - np.median(y[: 4 * width]), np.ones(width) / width, "same")
    peak = int(np.abs(smooth).argmax())
    back = np.flatnonzero(smooth[peak:] / smooth[peak] > 1 / 3)[-1] + peak + 1 if smooth[peak] else len(y)
    if whole.fit > 0.9 or back >= len(y) - width or peak < 4:
        return whole
    rise = _best_approach(y[: peak + width // 2 + 1])
    return Shape(rise.onset, rise.size, rise.time_constant, rise.fit, int(back))


def restored(row: FloatArray, basis: FloatArray) -> FloatArray:
    """The row with its departure whole again.

    Fitting the common movement took up a part of it. Here the two are fitted together.
    """
    y = filled(row)
    shape = _best_approach(despiked(y[None])[0], basis)
    course = np.r_[
        np.zeros(shape.onset), 1 - np.exp(-np.arange(1, len(y) - shape.onset + 1) / shape.time_constant)
    ]
    rest = y - shape.size * course / course[-1]
    return row - (basis @ rest) @ basis if shape.fit > 0.5 else row


def _best_approach(y: FloatArray, basis: FloatArray | None = None) -> Shape:
    """With a basis, of what that leaves. A little of it stays in, which settles a course that it could mimic."""
    n, centred = len(y), y - y.mean()
    basis = np.zeros((0, n)) if basis is None else np.sqrt(0.995) * basis
    constants = np.r_[0.01, np.geomspace(0.7, n, 11), 100 * n][:, None]
    courses = 1 - np.exp(-np.arange(1, n + 1) / constants)
    # Every onset at once: the products with each shifted course are a correlation.
    spectra = np.fft.rfft(np.vstack([centred, basis]), 2 * n)[:, None] * np.fft.rfft(courses, 2 * n).conj()
    products, *overlaps = np.fft.irfft(spectra, 2 * n)[..., :n]
    spreads = ((courses**2).cumsum(axis=1) - courses.cumsum(axis=1) ** 2 / n)[:, ::-1]
    total = centred @ centred
    for overlap, share in zip(overlaps, basis @ centred, strict=True):
        products, spreads, total = products - share * overlap, spreads - overlap**2, total - share**2
    explained = products**2 / np.maximum(spreads, 1e-12)
    explained[0, 0] = 0
    which, onset = np.unravel_index(explained.argmax(), explained.shape)
    change = products[which, onset] / max(spreads[which, onset], 1e-12) * courses[which, n - 1 - onset]
    return Shape(
        int(onset),
        float(change),
        float(constants[which, 0]),
        float(explained[which, onset] / max(total, 1e-300)),
        None,
    )


def sharpest_step(row: FloatArray) -> tuple[int, float, float]:
    """Its place, its size, and the share of that which came at once. A step within a grid's step takes two."""
    y, short = filled(row), 4
    levels = np.median(np.lib.stride_tricks.sliding_window_view(y, short), axis=1)
    changes = levels[short + 1 :] - levels[: -short - 1]
    near = int(np.abs(changes).argmax())
    pairs = (y[2:] - y[:-2])[near : near + 2 * short] * np.sign(changes[near])
    place = near + int(pairs.argmax()) + 1
    place += abs(y[place + 1] - y[place]) > 3 * abs(y[place] - y[place - 1])
    wider = np.median(y[place + 1 : place + 13]) - np.median(y[max(place - 12, 0) : place])
    return int(place), float(changes[near]), float(pairs.max() / max(abs(wider), abs(changes[near]), 1e-300))


def restless_stretch(row: FloatArray, lag: int = 1) -> tuple[int, int | None, float, float]:
    """Where the changes over `lag` steps are large: start, end if it has one, and their size within and without."""
    y, width = filled(row), 8
    sums = np.r_[0, np.cumsum(y)]
    means = (sums[lag:] - sums[:-lag]) / lag
    blocks = (
        block_scatter(np.r_[0, np.cumsum(means[lag:] - means[:-lag])], width)
        if len(y) > 2 * lag + 3 * width
        else np.ones(3)
    )
    smooth = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(blocks, 2, "reflect"), 5), axis=1)
    calm, worst = np.quantile(smooth, 0.05), np.quantile(smooth, 0.98)
    if worst < 2.5 * calm:
        return 0, None, float(np.median(smooth)), float("nan")
    high = np.flatnonzero(smooth >= max(np.sqrt(calm * worst), worst / 3))
    end = int(high[-1] + 1) * width + lag
    return (
        int(high[0]) * width + lag,
        end if end < 0.92 * len(y) else None,
        float(np.median(smooth[high])),
        float(calm),
    )


def rhythm(row: FloatArray) -> tuple[float, float] | None:
    """The period in steps and the amplitude, if one frequency holds most of the movement over three cycles or more."""
    y = filled(row)
    if len(y) < 12:
        return None
    steps = np.arange(len(y))
    y = y - np.polyval(np.polyfit(steps, y, 2), steps)
    power = np.abs(np.fft.rfft(y)) ** 2
    peak = int(power.argmax())
    share = power[max(int(0.9 * peak) - 1, 0) : int(1.1 * peak) + 2].sum() / max(power.sum(), 1e-300)
    return (len(y) / peak, float(np.sqrt(2) * y.std())) if peak >= 3 and share > 0.6 else None
