"""GPNN: train the network on neighbouring samples, fill sparse regions, and keep the most even candidates."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.cluster import hierarchy

from sensorsift.analytics.generation import evenness, network
from sensorsift.analytics.generation.neighbours import NEIGHBOURS, is_among, is_sparse, nearest
from sensorsift.analytics.generation.scaling import correlations
from sensorsift.plant.arrays import FloatArray, IntArray

CORRELATED = 0.7
MOST_GROUPS = 6
PAIRS = 40_000
SETS = 8
SPARSE_WEIGHT = 1.25
SLIDE = 0.3
GAP = 5
"""A neighbour this many times as far as the third lies in another cluster, which would swallow a small one."""
STRAY = 3
"""A candidate strays if it lies farther from the originals than their third neighbours do."""
ROWS_AT_ONCE = 2000


def group_features(points: FloatArray) -> IntArray:
    """Each feature's group, from 0. Strongly correlated features share one."""
    if points.shape[1] == 1:
        return np.zeros(1, int)
    distances = (1 - np.abs(correlations(points))).clip(0)
    tree = hierarchy.linkage(distances[np.triu_indices_from(distances, 1)], "average")
    groups = hierarchy.fcluster(tree, 1 - CORRELATED, "distance")
    return (groups if groups.max() <= MOST_GROUPS else hierarchy.fcluster(tree, MOST_GROUPS, "maxclust")) - 1


class _Neighbourhoods:
    """One class: its samples, the neighbours of each, and the length that steps from each are measured in."""

    def __init__(self, points: FloatArray, code: FloatArray) -> None:
        self.points, self.code = points, code
        distances, self.neighbours = nearest(points, min(NEIGHBOURS, int(np.ceil(np.sqrt(len(points))))))
        is_near = distances <= GAP * distances[:, :3].max(1, keepdims=True)
        self.near = is_near.sum(1)
        lengths = np.sqrt(np.mean(distances**2, 1, keepdims=True, where=is_near) / points.shape[1])
        self.lengths = np.maximum(lengths, max(np.median(lengths) / 4, 1e-4))

    def _beside(self, samples: IntArray, rng: np.random.Generator) -> IntArray:
        return self.neighbours[samples, rng.integers(self.near[samples])]

    def _seen_from(self, anchors: IntArray) -> tuple[FloatArray, FloatArray]:
        return 4 * self.points[anchors] - 2, np.tile(self.code, (len(anchors), 1))

    def pairs(self, count: int, rng: np.random.Generator) -> network.Pairs:
        """The sample is drawn first and then its anchor. The other way round, central samples would count more.

        Each slides a little along the line to a neighbour, so that there are no exact points to learn by heart.
        """
        samples = rng.integers(len(self.points), size=count)
        anchors, real = self._beside(samples, rng), self.points[samples]
        real += rng.uniform(-SLIDE, SLIDE, (count, 1)) * (self.points[self._beside(samples, rng)] - real)
        return network.Pairs(*self._seen_from(anchors), (real - self.points[anchors]) / self.lengths[anchors])

    def anchors(self, count: int, rng: np.random.Generator) -> IntArray:
        """Every sample has its turn, and those in sparse regions have more."""
        order = rng.permutation(len(self.points))
        shares = np.where(is_sparse(self.points), SPARSE_WEIGHT, 1)[order].cumsum()
        samples = order[np.searchsorted(shares / shares[-1], (np.arange(count) + rng.random()) / count)]
        return self._beside(rng.permutation(samples), rng)

    def candidates(
        self, generator: network.Generator, anchors: IntArray, rng: np.random.Generator
    ) -> FloatArray:
        """`SETS` for each anchor. Twice as many are made, so that strays can be passed over."""
        each, features = anchors.repeat(2 * SETS), self.points.shape[1]
        steps = generator.steps(*self._seen_from(each), rng.standard_normal((len(each), features)))
        raw = self.points[each] + self.lengths[each] * steps
        new = raw.clip(0, 1)
        # Where many originals sit on a bound, as a gas that is absent does, so may new samples.
        is_piled = np.maximum((self.points == 0).sum(0), (self.points == 1).sum(0)) > 1
        fits = is_among(self.points, new, STRAY) & ((raw == new) | is_piled).all(1)
        best = np.argsort(~fits.reshape(len(anchors), -1), axis=1, kind="stable")[:, :SETS, None]
        return np.take_along_axis(new.reshape(len(anchors), -1, features), best, 1)


def gpnn(
    classes: Sequence[FloatArray],
    counts: Sequence[int],
    training_steps: int,
    rng: np.random.Generator,
    advance: Callable[[float], None],
) -> list[FloatArray]:
    """One network serves all classes, so a small class learns from the others."""
    hoods = [_Neighbourhoods(*own) for own in zip(classes, np.eye(len(classes)), strict=True)]
    lessons = zip(*(hood.pairs(PAIRS // len(hoods), rng) for hood in hoods), strict=True)
    pairs = network.Pairs(*(np.vstack(parts, dtype=np.float32) for parts in lessons))
    groups = group_features(np.vstack(classes))
    generator = network.train(
        pairs, np.eye(groups.max() + 1)[groups], training_steps, rng, lambda share: advance(0.9 * share)
    )
    new = []
    for number, (hood, count) in enumerate(zip(hoods, counts, strict=True)):
        parts, anchors = [hood.points[:0]], hood.anchors(count, rng)
        originals = rng.permutation(hood.points)[: evenness.MOST_POINTS]
        for start in range(0, count, ROWS_AT_ONCE):
            advance(0.9 + 0.1 * (number + start / count) / len(hoods))
            candidates = hood.candidates(generator, anchors[start : start + ROWS_AT_ONCE], rng)
            parts.append(evenness.most_even(originals, candidates))
        new.append(np.vstack(parts))
    return new
