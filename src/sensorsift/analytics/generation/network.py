"""GPNN's generator and discriminator, and their training against each other. Only this file needs JAX.

Both see an anchor, which is an original sample, and its class. The generator proposes a step away from the anchor,
and the discriminator tells such steps from those that lead to real neighbours.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from sensorsift.plant.arrays import FloatArray

Array = Any
Weights = dict[str, Array]

WIDTH = 60
EMBEDDING = 8
BATCH = 128
STRIDE = 50
BLUR = 0.02
"""Noise on real and generated steps alike, so that a thin shape still gives the generator a gradient."""
PENALTY = 0.01
_ADAM = optax.adam(2e-3, b1=0.5, b2=0.99)


class Pairs(NamedTuple):
    anchors: Array
    classes: Array
    """One-hot."""
    steps: Array


class Generator(NamedTuple):
    weights: Weights
    groups: Array
    """One-hot: a row per feature and a column per group."""

    def steps(self, anchors: FloatArray, classes: FloatArray, noise: FloatArray) -> FloatArray:
        return np.asarray(jax.jit(_propose)(self.weights, self.groups, anchors, classes, noise), float)


class _State(NamedTuple):
    generator: Weights
    discriminator: Weights
    generator_moments: Any
    discriminator_moments: Any
    average: Weights


def train(
    pairs: Pairs, groups: FloatArray, steps: int, rng: np.random.Generator, advance: Callable[[float], None]
) -> Generator:
    """The generator's weights are averaged over the last steps, which calms the two networks' circling."""
    shape = (len(groups), groups.shape[1], pairs.classes.shape[1])
    generator, discriminator = _initial(rng, *shape, len(groups)), _initial(rng, *shape, 1)
    state = _State(generator, discriminator, _ADAM.init(generator), _ADAM.init(discriminator), generator)
    for done in range(0, steps, STRIDE):
        advance(done / steps)
        picked = rng.integers(len(pairs.steps), size=(min(STRIDE, steps - done), BATCH))
        noise = rng.standard_normal((len(picked), 3, BATCH, len(groups)), np.float32)
        batches = Pairs(*(own[picked] for own in pairs))
        state = jax.block_until_ready(_stride(state, groups, batches, noise))
    return Generator({name: np.asarray(own) for name, own in state.average.items()}, groups)


def _initial(rng: np.random.Generator, features: int, groups: int, classes: int, outputs: int) -> Weights:
    def normal(*shape: int) -> Array:
        return (rng.standard_normal(shape) / np.sqrt(shape[0])).astype(np.float32)

    fields = 2 * groups + 1
    return {
        "embedding": normal(EMBEDDING, 2, features).transpose(1, 2, 0),
        "class_embedding": normal(EMBEDDING, classes).T,
        "raw": normal(2 * features, WIDTH),
        "linear": normal(fields * EMBEDDING, WIDTH),
        "product": normal(fields * fields, WIDTH),
        "hidden": normal(WIDTH, 2, WIDTH).transpose(1, 0, 2),
        "biases": normal(3, WIDTH) / 2,
        "out": normal(WIDTH, outputs) / 4,
        "direct": np.eye(features, outputs, dtype=np.float32) / 2,
    }


def _network(weights: Weights, groups: Array, anchors: Array, classes: Array, steps: Array) -> Array:
    """A group's embedding is the sum of its features'. The product layer takes every pair's inner product."""
    inputs, rows = jnp.stack([anchors, steps], 1), len(anchors)
    grouped = jnp.einsum("fg,sfe->sfge", groups, weights["embedding"])
    embedded = jnp.einsum("bsf,sfge->bsge", inputs, grouped).reshape(rows, -1, EMBEDDING)
    fields = jnp.concatenate([embedded, (classes @ weights["class_embedding"])[:, None]], 1)
    products = jnp.einsum("bie,bje->bij", fields, fields)
    signals = {"raw": inputs, "linear": fields, "product": products}
    first = sum(own.reshape(rows, -1) @ weights[name] for name, own in signals.items())
    layer = jax.nn.leaky_relu(first + weights["biases"][0], 0.2)
    for matrix, bias in zip(weights["hidden"], weights["biases"][1:], strict=True):
        layer = jax.nn.leaky_relu(layer @ matrix + bias, 0.2)
    return layer @ weights["out"]


def _propose(weights: Weights, groups: Array, anchors: Array, classes: Array, noise: Array) -> Array:
    return _network(weights, groups, anchors, classes, noise) + noise @ weights["direct"]


def _contest(groups: Array, state: _State, batch: tuple[Pairs, Array]) -> tuple[_State, None]:
    """One step of each network on the log loss, with the R1 penalty of Mescheder et al. (2018)."""
    (anchors, classes, real), (noise, real_blur, new_blur) = batch

    def judge(weights: Weights, steps: Array) -> Array:
        return _network(weights, groups, anchors, classes, steps)

    def propose(weights: Weights) -> Array:
        return _propose(weights, groups, anchors, classes, noise) + BLUR * new_blur

    def discriminator_loss(weights: Weights) -> Array:
        verdicts, pull_back = jax.vjp(partial(judge, weights), real + BLUR * real_blur)
        slopes = jnp.square(pull_back(jnp.ones_like(verdicts))[0]).sum(1)
        errors = jax.nn.softplus(-verdicts) + jax.nn.softplus(judge(weights, propose(state.generator)))
        return errors.mean() + PENALTY * slopes.mean()

    def generator_loss(weights: Weights) -> Array:
        return jax.nn.softplus(-judge(discriminator, propose(weights))).mean()

    discriminator, its_moments = _descend(
        discriminator_loss, state.discriminator, state.discriminator_moments
    )
    generator, moments = _descend(generator_loss, state.generator, state.generator_moments)
    average = optax.incremental_update(generator, state.average, 0.01)
    return _State(generator, discriminator, moments, its_moments, average), None


def _descend(loss: Callable[[Weights], Array], weights: Weights, moments: Any) -> tuple[Weights, Any]:
    updates, moments = _ADAM.update(jax.grad(loss)(weights), moments)
    return optax.apply_updates(weights, updates), moments


@jax.jit
def _stride(state: _State, groups: Array, batches: Pairs, noise: Array) -> _State:
    return jax.lax.scan(partial(_contest, groups), state, (batches, noise))[0]
