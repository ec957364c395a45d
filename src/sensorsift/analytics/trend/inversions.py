"""Count and list the pairs that are out of order, without looking at every pair."""

import numpy as np

from sensorsift.analytics.compiled import kernel
from sensorsift.plant.arrays import FloatArray, IntArray


def rising_order(keys: FloatArray) -> IntArray:
    """Equal keys stay in their order. Without any, NumPy's unstable sort does it several times as fast."""
    order = np.argsort(keys)
    return order if np.diff(keys[order]).all() else np.argsort(keys, kind="stable")


def count_inversions(values: FloatArray) -> int:
    """The pairs i < j with values[i] > values[j]."""
    return _count(rising_order(values))


@kernel
def _count(order: IntArray) -> int:
    """With a Fenwick tree of the places seen so far."""
    tree, total = np.zeros(len(order) + 1, np.int32), 0
    for place in order:
        node = place + 1
        while node < len(tree):
            total += tree[node]
            node += node & -node
        node = place
        while node:
            tree[node] += 1
            node &= node - 1
    return total


@kernel
def slopes_of_inversions(
    keys: FloatArray, days: FloatArray, values: FloatArray, order: IntArray, most: int
) -> FloatArray:
    """The slopes of up to `most` pairs that `order` lists against their keys, by insertion sort."""
    slopes, found = np.empty(most), 0
    for place in range(1, len(order)):
        moving = order[place]
        while place and keys[order[place - 1]] > keys[moving]:
            if found == most:
                return slopes
            other = order[place - 1]
            slopes[found] = (values[moving] - values[other]) / (days[moving] - days[other])
            order[place] = other
            found += 1
            place -= 1
        order[place] = moving
    return slopes[:found]
