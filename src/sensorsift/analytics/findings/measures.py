"""A few sizes of each row's movement, and which of them stand out among the rows. No unit or constant is assumed."""

import numpy as np

from sensorsift.analytics.compiled import kernel
from sensorsift.plant.arrays import FloatArray

DEPARTURE, JUMP, SWING, SCATTER, GROWTH = range(5)
BLOCKS = 48
# A size stands out from so many robust standard deviations of its logarithm, and from so many times the median.
DEVIATIONS = 4.2
LEAST_RATIOS = np.array([2.6, 3.0, 3.5, 2.5, 2.2])


@kernel
def despiked(values: FloatArray) -> FloatArray:
    """Each row's running median of five, which keeps steps sharp. Beside a gap the values stay."""
    result = values.copy()
    for row in range(len(values)):
        x = values[row]
        for i in range(2, len(x) - 2):
            a, b, c, d, e = x[i - 2], x[i - 1], x[i], x[i + 1], x[i + 2]
            if not np.isnan(a + b + c + d + e):
                low, high = max(min(a, b), min(d, e)), min(max(a, b), max(d, e))
                result[row, i] = max(min(c, low), min(max(c, low), high))
    return result


@kernel
def block_scatter(x: FloatArray, width: int) -> FloatArray:
    """In each block, the mean size of a change from one value to the next, without the few that are far larger."""
    found = np.empty(max((len(x) - 1) // width, 0))
    for block in range(len(found)):
        first = block * width
        total = kept = 0.0
        for i in range(first, first + width):
            total += abs(x[i + 1] - x[i])
        count = 0
        for i in range(first, first + width):
            change = abs(x[i + 1] - x[i])
            if change <= 3 * total / width:
                kept, count = kept + change, count + 1
        found[block] = kept / count if count > width // 2 else total / width
    return found


@kernel
def usual_scatter(values: FloatArray) -> FloatArray:
    """Each row's, in its calmer stretches. NaN if it has too few values or never varies."""
    usual = np.full(len(values), np.nan)
    for row in range(len(values)):
        x = values[row][~np.isnan(values[row])]
        if len(x) >= 24:
            blocks = np.sort(block_scatter(x, min(max(values.shape[1] // BLOCKS, 10), len(x) // 4)))
            calm = blocks[len(blocks) // 8] or blocks.mean()
            usual[row] = calm or np.nan
    return usual


@kernel
def measure(values: FloatArray, usual: FloatArray) -> FloatArray:
    """For each row, with its gaps closed up, the five sizes. NaN for too few values.

    departure: the range of its block means. jump: the largest change between adjacent short means. swing: the
    most that it moves within a twelfth of the period, beyond a straight line. scatter: that of its worst
    stretch. growth: that scatter over its usual one.
    """
    sizes = np.full((len(values), 5), np.nan)
    width = max(values.shape[1] // BLOCKS, 3)
    for row in range(len(values)):
        steps = np.flatnonzero(~np.isnan(values[row]))
        x, n = values[row][steps], len(steps)
        if n < 24:
            continue
        calm = despiked(x.reshape(1, n))[0]
        calm[:2], calm[-2:] = calm[2], calm[-3]
        sums = np.zeros(n + 1)
        sums[1:] = np.cumsum(calm)
        span, short = min(width, n // 4), min(max(width // 6, 2), n // 8)
        low, high, jump = np.inf, -np.inf, 0.0
        for i in range(n - span + 1):
            low, high = min(low, sums[i + span] - sums[i]), max(high, sums[i + span] - sums[i])
        for i in range(short, n - short + 1):
            if steps[i + short - 1] - steps[i - short] < 3 * short:
                jump = max(jump, abs(sums[i + short] - 2 * sums[i] + sums[i - short]))
        # The swing is a median, so that one step or bend, which is brief, does not count.
        reach, swing = min(span, n // 8), 0.0
        bends = np.abs(
            calm[reach : n - reach] - (sums[2 * reach + 1 :] - sums[: n - 2 * reach]) / (2 * reach + 1)
        )
        length = min(max(5 * span, 20), len(bends))
        for first in range(len(bends) - length, -1, -max(length // 2, 1)):
            swing = max(swing, np.median(bends[first : first + length : length // 30 + 1]))
        blocks = block_scatter(x[::-1], min(max(width, 10), n // 4))
        worst = 0.0
        for block in range(len(blocks) - 2):
            a, b, c = blocks[block], blocks[block + 1], blocks[block + 2]
            worst = max(worst, max(min(a, b), min(max(a, b), c)))
        for column, size in enumerate(((high - low) / span, jump / short, swing, worst, worst / usual[row])):
            sizes[row, column] = size
    return sizes


def thresholds(
    sizes: FloatArray, least_ratios: FloatArray | float = LEAST_RATIOS, many: int = 200
) -> FloatArray:
    """For each column, from what size a row stands out among its peers. Few peers make it higher."""
    with np.errstate(all="ignore"):
        logs = np.log(np.where(sizes > 0, sizes, np.nan))
    found = np.full(sizes.shape[1], np.inf)
    for column, own in enumerate(logs.T):
        if len(own := own[np.isfinite(own)]) >= max(3, len(sizes) / 4):
            lower, middle, upper = np.quantile(own, (0.2, 0.5, 0.8), method="lower")
            # Among many, a long upper tail is the fleet's nature. Among few, it may be the faults themselves.
            spread = 1.4826 * np.median(np.abs(own - middle))
            spread = (
                max(spread, (upper - middle) / 0.84)
                if len(own) >= many
                else min(spread, (middle - lower) / 0.75)
            )
            least = np.log(np.broadcast_to(least_ratios, len(found))[column])
            found[column] = np.exp(middle + max(DEVIATIONS * spread, least) * (1 + 2.5 / len(own)))
    return found


def thresholds_from_past(sizes: FloatArray) -> FloatArray:
    """Well beyond anything that the sensor did in its earlier periods, each of which is a row."""
    known = sizes[np.isfinite(sizes).all(axis=1)]
    if not len(known) or not known.max(axis=0).all():
        return np.full(sizes.shape[1], np.inf)
    return known.max(axis=0) * (2 + 3 / len(known))
