"""What the networks share: reading a sequence, and seeded training that can be cancelled."""

from collections.abc import Callable
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

from sensorsift.plant.arrays import FloatArray

BATCH = 64
UPDATES_AT_ONCE = 50
_OPTIMISER = optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(0.01, weight_decay=0.05))


def states_of(cell: eqx.nn.LSTMCell, sequence: jax.Array) -> jax.Array:
    """The hidden state after each row of the sequence."""

    def step(state: Any, row: jax.Array) -> tuple[Any, jax.Array]:
        state = cell(row, state)
        return state, state[0]

    return jax.lax.scan(step, (jnp.zeros(cell.hidden_size),) * 2, sequence)[1]


@jax.jit
def _update(network: Any, moments: Any, batches: jax.Array, key: jax.Array) -> tuple[Any, Any]:
    def one(state: Any, given: Any) -> tuple[Any, None]:
        own, moments = state
        batch, keys = given
        slopes = jax.grad(lambda net: jax.vmap(net.loss)(batch, keys).mean())(own)
        changes, moments = _OPTIMISER.update(slopes, moments, own)
        return (optax.apply_updates(own, changes), moments), None

    return jax.lax.scan(one, (network, moments), (batches, jax.random.split(key, batches.shape[:2])))[0]


def train(network: Any, examples: FloatArray, updates: int, report: Callable[[float], None]) -> Any:
    """On the network's own `loss`. Batches have one shape, so that it compiles once. `report` may raise, to cancel."""
    random, moments = np.random.default_rng(0), _OPTIMISER.init(network)
    for done in range(0, updates, UPDATES_AT_ONCE):
        report(done / updates)
        batches = examples[random.integers(len(examples), size=(UPDATES_AT_ONCE, BATCH))].astype(np.float32)
        network, moments = jax.block_until_ready(_update(network, moments, batches, jax.random.key(done)))
    return network


@jax.jit
def _call(network: Any, batch: jax.Array) -> jax.Array:
    return jax.vmap(network)(batch)


def outputs(network: Any, examples: FloatArray) -> FloatArray:
    padded = np.pad(examples, ((0, -len(examples) % 256), (0, 0))).astype(np.float32)
    parts = [_call(network, part) for part in np.split(padded, len(padded) // 256)]
    return np.concatenate(parts, dtype=float)[: len(examples)]
