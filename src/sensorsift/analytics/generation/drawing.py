"""Share the count among the classes, and draw each class's points by the chosen method."""

from collections.abc import Callable, Sequence

import numpy as np

from sensorsift.analytics.generation.classical import cvt, mtd, smote, ttd
from sensorsift.analytics.generation.results import Method, Mix, Options
from sensorsift.errors import require_extra
from sensorsift.plant.arrays import FloatArray, IntArray

Advance = Callable[[float], None]
"""Takes the share of the work that is done."""

_CLASSICAL = {Method.SMOTE: smote, Method.MTD: mtd, Method.TTD: ttd, Method.CVT: cvt}


def check_installed(method: Method) -> None:
    if method is Method.GPNN:
        require_extra("deep", "GPNN, unlike the other methods,")


def share_out(count: int, sizes: IntArray, mix: Mix) -> list[int]:
    """One at a time, to the class that is furthest behind."""
    shares = np.zeros(len(sizes), int)
    for _ in range(count):
        standing = {Mix.EVEN: shares, Mix.RAREST: shares + sizes, Mix.ORIGINAL: (shares + 0.5) / sizes}[mix]
        shares[standing.argmin()] += 1
    return shares.tolist()


def draw(
    classes: Sequence[FloatArray],
    counts: Sequence[int],
    options: Options,
    rng: np.random.Generator,
    advance: Advance,
) -> list[FloatArray]:
    """New points in the unit cube for each class, which has at least two of its own."""
    if options.method is Method.GPNN:
        check_installed(options.method)
        from sensorsift.analytics.generation.gpnn import gpnn

        return gpnn(classes, counts, options.training_steps, rng, advance)
    new: list[FloatArray] = []
    for points, count in zip(classes, counts, strict=True):
        advance(len(new) / len(classes))
        new.append(_CLASSICAL[options.method](points, count, rng) if count else points[:0])
    return new
