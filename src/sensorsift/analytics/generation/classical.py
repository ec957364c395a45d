"""The methods that GPNN is compared with. Each takes one class's points in the unit cube."""

import numpy as np
from imblearn.over_sampling import SMOTE
from scipy.stats import triang
from sklearn.cluster import KMeans
from sklearn.tree import DecisionTreeRegressor

from sensorsift.analytics.generation.neighbours import CLOSE_NEIGHBOURS
from sensorsift.plant.arrays import FloatArray

LEAF = 5
CELLS_AT_ONCE = 500


def smote(points: FloatArray, count: int, rng: np.random.Generator) -> FloatArray:
    """On the lines between neighbours (Chawla et al. 2002)."""
    sampler = SMOTE(
        sampling_strategy={0: len(points) + count},
        k_neighbors=min(CLOSE_NEIGHBOURS, len(points) - 1),
        random_state=rng.integers(2**31),
    )
    # The library insists on a second class, which has no part in the result.
    return sampler.fit_resample(np.vstack([points, points[:1]]), [0] * len(points) + [1])[0][-count:]


def diffusion_bounds(values: FloatArray) -> tuple[float, float, float]:
    """The feet and the peak of the triangle that mega-trend diffusion spreads values over (Li et al. 2007)."""
    centre = (values.min() + values.max()) / 2
    sides = np.array([(values < centre).sum(), (values > centre).sum()]).clip(1)
    below, above = sides / sides.sum() * np.sqrt(-2 * values.var(ddof=1) / sides * np.log(1e-20))
    return min(centre - below, values.min()), centre, max(centre + above, values.max())


def mtd(points: FloatArray, count: int, rng: np.random.Generator) -> FloatArray:
    """Each feature on its own, from the part of its triangle that lies within the bounds."""
    low, centre, high = np.array([diffusion_bounds(values) for values in points.T]).T
    width = np.maximum(high - low, 1e-12)
    shape = (((centre - low) / width).clip(0, 1), low, width)
    return triang.ppf(rng.uniform(triang.cdf(0, *shape), triang.cdf(1, *shape), (count, len(low))), *shape)


def ttd(points: FloatArray, count: int, rng: np.random.Generator) -> FloatArray:
    """Tree-based trend diffusion: the same, in each leaf of a tree that parts the samples (Li et al. 2012)."""
    tree = DecisionTreeRegressor(min_samples_leaf=LEAF, max_leaf_nodes=200, random_state=rng.integers(2**31))
    leaves = tree.fit(points, points).apply(points)
    drawn = zip(*np.unique(rng.choice(leaves, count), return_counts=True), strict=True)
    return rng.permutation(np.vstack([mtd(points[leaves == leaf], own, rng) for leaf, own in drawn]))


def cvt(points: FloatArray, count: int, rng: np.random.Generator) -> FloatArray:
    """The centres of a centroidal Voronoi tessellation of the samples' box, by Lloyd's method (Du et al. 1999)."""
    low, high, centres = points.min(0), points.max(0), []
    for start in range(0, count, CELLS_AT_ONCE):
        cells = min(CELLS_AT_ONCE, count - start)
        lloyd = KMeans(cells, init="random", n_init=1, max_iter=30, random_state=rng.integers(2**31))
        centres.append(lloyd.fit(rng.random((30 * cells, len(low)))).cluster_centers_)
    return low + np.vstack(centres) * (high - low)
