"""Where the ordinary sensors lie on the plane: highest-density regions (Hyndman 1996) and an alpha-hull."""

import numpy as np
from scipy.spatial import Delaunay, QhullError

from sensorsift.analytics.space.results import Outlines
from sensorsift.plant.arrays import FloatArray

SHARES = (0.5, 0.9)
MESH = 70
MOST_POINTS = 2000


def outlines(points: FloatArray) -> Outlines:
    """Distances are measured in each axis's interquartile range, so that far outliers do not blur the middle."""
    low, high = np.quantile(points, (0.25, 0.75), axis=0)
    scale = np.maximum(np.where(high > low, high - low, points.std(axis=0)), 1e-9)
    sample = points[:: len(points) // MOST_POINTS + 1] / scale
    width = len(sample) ** (-1 / 6) / 1.34  # Scott's rule

    def kernels(axis: int, places: FloatArray) -> FloatArray:
        return np.exp(-0.5 * ((places[:, None] - sample[:, axis]) / width) ** 2)

    own = (kernels(0, sample[:, 0]) * kernels(1, sample[:, 1])).sum(axis=1)
    levels = np.quantile(own, [1 - share for share in SHARES])
    inner = sample[own >= levels[-1]]
    x, y = np.linspace(inner.min(axis=0) - 3 * width, inner.max(axis=0) + 3 * width, MESH).T
    density = kernels(1, y) @ kernels(0, x).T
    edges = alpha_hull(sample, 3 * width) * scale
    return Outlines(
        x * scale[0], y * scale[1], density, dict(zip(SHARES, levels.tolist(), strict=True)), edges
    )


def alpha_hull(points: FloatArray, radius: float) -> FloatArray:
    """The edges around the Delaunay triangles whose circumcircle is within the radius (Edelsbrunner et al. 1983)."""
    try:
        triangles = Delaunay(points).simplices
    except QhullError:  # all on one line
        return np.empty((0, 2, 2))
    a, b, c = points[triangles].transpose(1, 0, 2)
    sides = np.prod([np.hypot(*(p - q).T) for p, q in ((a, b), (b, c), (c, a))], axis=0)
    double_area = np.abs((b - a)[:, 0] * (c - a)[:, 1] - (b - a)[:, 1] * (c - a)[:, 0])
    kept = triangles[sides <= 2 * radius * double_area]
    edges, counts = np.unique(np.sort(kept[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0, return_counts=True)
    return points[edges[counts == 1]]
