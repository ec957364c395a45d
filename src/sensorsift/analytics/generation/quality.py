"""How like the originals the new samples are, and how new."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import wasserstein_distance_nd

from sensorsift.analytics.generation.evenness import discrepancy
from sensorsift.analytics.generation.neighbours import is_among, nearest, reach
from sensorsift.analytics.generation.results import Evidence, Quality
from sensorsift.analytics.generation.scaling import Scale, correlations, in_ranges
from sensorsift.plant.arrays import FloatArray, IntArray

MOST_MOVED = 400
MOST_SHOWN = 2000
BINS = 10


def assess(
    originals: Sequence[FloatArray], new: Sequence[FloatArray], columns: list[str], inputs: int
) -> tuple[Quality, Evidence]:
    """Both have an array per class. Distances take the first `inputs` columns, which leaves out a target."""
    rng, old, made = np.random.default_rng(0), np.vstack(originals), np.vstack(new)
    before, after = in_ranges(old, old), in_ranges(made, old)
    mixed = before[_in_same_mix(originals, new, rng)]
    distances = nearest(before[:, :inputs], 1, after[:, :inputs])[0][:, 0]
    spacing, changes = reach(before[:, :inputs], 1), correlations(after) - correlations(mixed)
    completeness, overlap = np.mean([_shared_bins(*own) for own in zip(mixed.T, after.T, strict=True)], 0)
    coverage, recognition = _shared_neighbourhoods(originals, new)

    def some(rows: FloatArray, most: int = MOST_SHOWN) -> FloatArray:
        return rng.permutation(rows)[:most]

    quality = Quality(
        emd=abs(wasserstein_distance_nd(*(some(own[:, :inputs], MOST_MOVED) for own in (mixed, after)))),
        discrepancy=discrepancy(some(np.vstack([before, after])[:, :inputs])),
        discrepancy_before=discrepancy(some(before[:, :inputs])),
        correlation_change=float(np.abs(changes).max()),
        nearest_original=float(np.median(distances)),
        original_spacing=float(np.median(spacing)),
        completeness=float(completeness),
        coverage=coverage,
        overlap=float(overlap),
        recognition=recognition,
    )
    return quality, Evidence(columns, some(old), some(made), changes, some(distances), some(spacing))


def _in_same_mix(
    originals: Sequence[FloatArray], new: Sequence[FloatArray], rng: np.random.Generator
) -> IntArray:
    """Rows of the originals, repeated to the new samples' mix of classes: more of a rare fault is no error."""
    sizes, counts = (np.array([len(own) for own in classes]) for classes in (originals, new))
    wanted = np.ceil(counts * sizes.sum() / counts.sum()).astype(int)
    rows = np.split(np.arange(sizes.sum()), sizes.cumsum()[:-1])
    return np.concatenate([np.resize(rng.permutation(own), n) for own, n in zip(rows, wanted, strict=True)])


def _shared_bins(old: FloatArray, new: FloatArray) -> tuple[float, float]:
    """One column's completeness and overlap, on bins between the originals' deciles."""
    edges = np.unique(np.quantile(old, np.arange(1, BINS) / BINS))
    theirs, ours = (np.bincount(edges.searchsorted(v), minlength=BINS) / len(v) for v in (old, new))
    return float((ours[theirs > 0] > 0).mean()), float(np.minimum(theirs, ours).sum())


def _shared_neighbourhoods(originals: Sequence[FloatArray], new: Sequence[FloatArray]) -> tuple[float, float]:
    """Coverage and recognition, class by class."""
    scale, covered, recognised = Scale.fit(np.vstack(originals)), [], []
    for old, made in zip(map(scale.to_cube, originals), map(scale.to_cube, new), strict=True):
        if len(made):
            covered.append(nearest(made, 1, old)[0][:, 0] <= reach(old) + 1e-9)
            recognised.append(is_among(old, made))
    return float(np.concatenate(covered).mean()), float(np.concatenate(recognised).mean())
