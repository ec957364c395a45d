"""Tune eta3 by an LSTM-VAE that has learned what steady windows look like."""

from collections.abc import Callable

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from sensorsift.analytics.conditions.decomposition import two_means_threshold
from sensorsift.analytics.conditions.results import Segments
from sensorsift.analytics.conditions.windows import window_edges
from sensorsift.analytics.learning.results import Feedback, Try
from sensorsift.analytics.learning.training import outputs, states_of, train
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.readings import Readings

POINTS, HIDDEN, LATENT, UPDATES = 12, 16, 2, 200
LOWEST, RISE, HIGHEST = 0.5, 0.02, 0.98
ENOUGH_PASS = 0.95
FEWEST_WINDOWS = 45
CYCLE_WINDOWS, MOST_CYCLES = 100, 3


class Autoencoder(eqx.Module):
    encoder: eqx.nn.LSTMCell
    to_code: eqx.nn.Linear
    decoder: eqx.nn.LSTMCell
    to_value: eqx.nn.Linear

    def __init__(self, key: jax.Array) -> None:
        keys = jax.random.split(key, 4)
        self.encoder = eqx.nn.LSTMCell(1, HIDDEN, key=keys[0])
        self.to_code = eqx.nn.Linear(HIDDEN, 2 * LATENT, key=keys[1])
        self.decoder = eqx.nn.LSTMCell(LATENT, HIDDEN, key=keys[2])
        self.to_value = eqx.nn.Linear(HIDDEN, "scalar", key=keys[3])

    def _encode(self, window: jax.Array) -> jax.Array:
        """The code's means, and the logarithms of its variances."""
        return self.to_code(states_of(self.encoder, window[:, None])[-1]).reshape(2, LATENT)

    def _decode(self, code: jax.Array) -> jax.Array:
        return jax.vmap(self.to_value)(states_of(self.decoder, jnp.tile(code, (POINTS, 1))))

    def loss(self, window: jax.Array, key: jax.Array) -> jax.Array:
        mean, log_variance = self._encode(window)
        code = mean + jnp.exp(log_variance / 2) * jax.random.normal(key, mean.shape)
        divergence = jnp.sum(mean**2 + jnp.exp(log_variance) - 1 - log_variance) / 2
        return jnp.mean((self._decode(code) - window) ** 2) + divergence

    def __call__(self, window: jax.Array) -> jax.Array:
        return jnp.mean((self._decode(self._encode(window)[0]) - window) ** 2)


def tune_threshold(signal: Readings, segments: Segments, report: Callable[[float], None]) -> Feedback:
    """The first third of the windows teaches the network. The rest come as new ones, in up to three cycles."""
    rows = segments.by_influence
    if len(rows) < FEWEST_WINDOWS:
        raise BadInput(
            f"Feedback needs {FEWEST_WINDOWS} windows that are steady or moving, and there are {len(rows)}. "
            "Choose a longer period or a shorter window."
        )
    influences, first_new = segments.windows["influence"][rows], len(rows) // 3
    is_odd = _odd_windows(_shapes(signal, segments, rows), influences[:first_new], report)
    new, path, ends = np.arange(first_new, len(rows)), [], []
    for cycle, own in enumerate(np.array_split(new, np.clip(len(new) // CYCLE_WINDOWS, 1, MOST_CYCLES))):
        eta3 = round(two_means_threshold(influences[: own[0]]), 2) if cycle else LOWEST
        eta3 = float(np.clip(eta3, LOWEST, HIGHEST))
        while True:
            steady = own[influences[own] > eta3]
            path.append(Try(cycle + 1, eta3, 1 - float(is_odd[steady].sum() / max(len(steady), 1))))
            if path[-1].passing >= ENOUGH_PASS or eta3 >= HIGHEST:
                break
            eta3 = min(round(eta3 + RISE, 2), HIGHEST)
        ends.append(eta3)
    before, after = segments.thresholds.eta3, sorted(ends)[(len(ends) - 1) // 2]
    moved, table = rows[(influences > before) != (influences > after)], segments.windows
    return Feedback(before, after, path, table["start"][moved] + segments.window // 2, table["mean"][moved])


def _shapes(signal: Readings, segments: Segments, rows: IntArray) -> FloatArray:
    """Each window as a few means, less its level. Its amplitude stays, which the influence is blind to."""
    edges = window_edges(signal.times, segments.period, segments.window)
    places = np.linspace(edges[rows], edges[rows + 1], POINTS + 1).T
    sums = np.r_[0, np.cumsum(signal.values - signal.values.mean())]
    means = np.diff(np.interp(places, np.arange(len(sums)), sums)) / np.diff(places)
    return means - means.mean(axis=1, keepdims=True)


def _odd_windows(shapes: FloatArray, known: FloatArray, report: Callable[[float], None]) -> np.ndarray:
    """`known` holds the influences of the first windows, whose steady ones by k-means it learns from."""
    steady = shapes[: len(known)][known >= min(two_means_threshold(known), known.max())]
    sizes = steady.std(axis=1)
    scale = np.median(sizes) or sizes.mean() or 1
    steady = steady / scale
    network = train(Autoencoder(jax.random.key(0)), steady, UPDATES, report)
    return outputs(network, shapes / scale) > np.quantile(outputs(network, steady), 0.99)
