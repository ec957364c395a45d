"""Forecast a steady-state value with an LSTM, and test it on data that it has not seen."""

from collections.abc import Callable

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd

from sensorsift.analytics.learning.results import Forecast
from sensorsift.analytics.learning.training import outputs, states_of, train
from sensorsift.analytics.trend.results import Points
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray, IntArray

STEPS, CONTEXT, HORIZON = 128, 24, 16
TRAINING_STEPS = STEPS * 3 // 4
HIDDEN, UPDATES = 8, 100
JITTER = 0.7
FEWEST_POINTS = 80
REACH = 1.96  # standard errors
Report = Callable[[float], None]


class Forecaster(eqx.Module):
    cell: eqx.nn.LSTMCell
    head: eqx.nn.Linear

    def __init__(self, key: jax.Array) -> None:
        keys = jax.random.split(key)
        self.cell = eqx.nn.LSTMCell(1, HIDDEN, key=keys[0])
        self.head = eqx.nn.Linear(HIDDEN, 3, key=keys[1])

    def __call__(self, context: jax.Array) -> jax.Array:
        """A level, a slope and a passing swing, so that the course ahead is smooth."""
        level, slope, swing = self.head(states_of(self.cell, context[:, None])[-1])
        ahead = jnp.arange(1, HORIZON + 1) / HORIZON
        return level + slope * ahead + swing * jnp.exp(-5 * ahead)

    def loss(self, example: jax.Array, key: jax.Array) -> jax.Array:
        """Noise on the inputs keeps it from learning the few examples by heart."""
        context, wanted = example[:CONTEXT], example[CONTEXT:]
        misses = self(context + JITTER * jax.random.normal(key, context.shape)) - jnp.nan_to_num(wanted)
        return jnp.mean(jnp.where(jnp.isnan(wanted), 0, misses) ** 2)


def in_steps(points: Points, edges: IntArray) -> FloatArray:
    """The mean of each step, or NaN."""
    steps = edges.searchsorted(points.times, "right") - 1
    return pd.Series(points.values).groupby(steps).mean().reindex(range(len(edges) - 1)).to_numpy()


def ahead_of(series: FloatArray) -> FloatArray:
    """For each step from the first with a whole context, the steps after it."""
    return np.lib.stride_tricks.sliding_window_view(
        np.r_[series[CONTEXT:], np.full(HORIZON, np.nan)], HORIZON
    )


def learn_and_predict(series: FloatArray, known: int, report: Report) -> FloatArray:
    """Learn from the first `known` steps. Gives a forecast for each row of `ahead_of`."""
    contexts = np.lib.stride_tricks.sliding_window_view(pd.Series(series).ffill().bfill().to_numpy(), CONTEXT)
    levels, wanted = contexts[:, -CONTEXT // 3 :].mean(axis=1, keepdims=True), ahead_of(series[:known])[:-1]
    wanted = wanted - levels[: len(wanted)]
    scale = np.sqrt(np.nanmean(wanted**2)) or 1
    contexts = (contexts - levels) / scale
    examples = np.c_[contexts[: len(wanted)], wanted / scale]
    return levels + scale * outputs(train(Forecaster(jax.random.key(0)), examples, UPDATES, report), contexts)


def forecast(points: Points, report: Report) -> Forecast:
    """An eighth of the record ahead. A first network sees three quarters, and its errors give the interval."""
    step = int(points.times[-1] - points.times[0]) // STEPS + 1
    edges = points.times[0] + step * np.arange(STEPS + HORIZON + 1)
    past = in_steps(points, edges[: STEPS + 1])
    thinnest = np.isfinite(past).reshape(4, -1).sum(axis=1).min()
    if len(points.times) < FEWEST_POINTS or thinnest < STEPS // 16:
        raise BadInput(
            f"A forecast needs {FEWEST_POINTS} steady windows, spread over every quarter of the period, and has "
            f"{len(points.times):,}. Choose another period."
        )
    misses = learn_and_predict(past, TRAINING_STEPS, lambda share: report(share / 2)) - ahead_of(past)
    naive = pd.Series(past).ffill().to_numpy()[CONTEXT - 1 :, None] - ahead_of(past)
    unseen = slice(TRAINING_STEPS - CONTEXT, None)
    values = learn_and_predict(past, STEPS, lambda share: report(0.5 + share / 2))[-1]
    reach = REACH * np.maximum(_growing_error(misses[unseen]), _growing_error(misses))
    times, (error, naive_error) = (
        edges[:-1] + step // 2,
        (np.sqrt(np.nanmean(own[unseen] ** 2)) for own in (misses, naive)),
    )
    return Forecast(
        step,
        times[:STEPS],
        past,
        times[STEPS:],
        values,
        values - reach,
        values + reach,
        int(edges[TRAINING_STEPS]),
        float(error),
        float(naive_error),
    )


def _growing_error(misses: FloatArray) -> FloatArray:
    """By horizon, with a variance that is a line and never falls."""
    rows, ahead = np.nonzero(np.isfinite(misses))
    squares = misses[rows, ahead] ** 2
    growth = max(np.polyfit(ahead, squares, 1)[0], 0)
    return np.sqrt(
        np.maximum(squares.mean() + growth * (np.arange(HORIZON) - ahead.mean()), squares.mean() / 4)
    )
