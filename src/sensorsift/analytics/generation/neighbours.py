"""Nearest neighbours, and the sparse regions that they reveal."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from sensorsift.plant.arrays import BoolArray, FloatArray, IntArray

NEIGHBOURS = 20
CLOSE_NEIGHBOURS = 5
SPARSE_SHARE = 0.25


def nearest(points: FloatArray, count: int, to: FloatArray | None = None) -> tuple[FloatArray, IntArray]:
    """The distances and indices of the points nearest to each of `to`, or else to each other point."""
    return NearestNeighbors(n_neighbors=min(count, len(points) - (to is None))).fit(points).kneighbors(to)


def reach(points: FloatArray, count: int = CLOSE_NEIGHBOURS) -> FloatArray:
    """The radius of the ball around each point that holds this many others."""
    return nearest(points, count)[0][:, -1]


def is_sparse(points: FloatArray) -> BoolArray:
    """The quarter of the points whose 20 nearest neighbours lie farthest away."""
    spread = nearest(points, NEIGHBOURS)[0].mean(1)
    return spread > np.quantile(spread, 1 - SPARSE_SHARE)


def is_among(points: FloatArray, new: FloatArray, count: int = CLOSE_NEIGHBOURS) -> BoolArray:
    """Whether each new point lies within the reach of one of the points nearest to it."""
    distances, indices = nearest(points, count, new)
    return (distances - reach(points, count)[indices]).min(1) <= 1e-9
