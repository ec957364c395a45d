"""Pot rooms for judging the findings. They share no constants with the demo, and vary widely."""

import numpy as np

from sensorsift.app.demo.simulation import Planted, Simulation, daily, lagged, wander
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import MINUTE

OF_ONE_SENSOR = ("detached", "stuck", "spikes", "noisy", "step", "drift", "dropouts", "range")
OF_AN_ASSET = ("hot spot", "cooling", "oscillation", "outage", "frozen")


def simulate_room(end, seed, *, cells=None, faulty=True):
    rng = np.random.default_rng(seed)
    cells, each = cells or int(rng.integers(8, 40)), int(rng.choice((8, 12, 22)))
    every = int(rng.choice((1, 1, 2, 5)))
    n, shape = 1440 // every, (cells, each, 1)
    times = end - every * MINUTE * np.arange(n, 0, -1)
    noise, slow = rng.uniform(0.1, 0.6), rng.uniform(0.3, 1.2)
    start = int(rng.integers(0, n - n // 4))
    modulation = rng.uniform(-25, 10) * (
        (np.arange(n) >= start) & (np.arange(n) < start + rng.integers(n // 12, n // 4))
    )
    early, late = (lagged(modulation, minutes / every) for minutes in (40, 150))
    mix = rng.random(shape)
    values = rng.uniform(250, 420) + rng.normal(0, 12, (cells, 1, 1)) + rng.normal(0, 9, shape)
    values = (
        values
        + rng.uniform(0.6, 1.4, shape) * (mix * early + (1 - mix) * late)
        + rng.uniform(1, 4, shape) * daily(times)
    )
    values += (
        rng.uniform(0.7, 1.3, shape)
        * rng.uniform(0.5, 3)
        * lagged(wander(rng, (cells, 1, n), 400 / every), 20 / every)
    )
    values += slow * rng.uniform(0.7, 1.3, shape) * wander(rng, values.shape, rng.uniform(60, 500) / every)
    values += noise * rng.uniform(0.7, 1.4, shape) * rng.standard_t(rng.choice((6, 50)), values.shape)
    values[rng.random(values.shape) < rng.choice((0, 0.002))] = np.nan
    names = np.array([[f"Pot{cell + 1}/T{place + 1}" for place in range(each)] for cell in range(cells)])
    plant, order = Simulation(), rng.permutation(cells)
    for kind, cell in zip(OF_AN_ASSET if faulty else (), order, strict=False):
        onset = int(rng.integers(n // 10, n - n // 6))
        places = break_asset(rng, kind, values[cell, :, onset:], every)
        plant.planted.append(Planted(kind, tuple(names[cell, places]), int(times[onset])))
    free = rng.permutation(
        [(cell, place) for cell in order[len(OF_AN_ASSET) * faulty :] for place in range(each)]
    )
    for kind, (cell, place) in zip(OF_ONE_SENSOR * (1 + cells // 20) * faulty, free, strict=False):
        onset = int(rng.integers(n // 10, n - n // 6))
        break_one(rng, kind, values[cell, place, onset:], every, rng.uniform(15, 60), noise)
        plant.planted.append(Planted(kind, (names[cell, place],), int(times[onset])))
    for cell, place in free[len(free) - len(free) // 10 :]:
        values[cell, place] = 0
    for (cell, place), name in np.ndenumerate(names):
        plant.add(Sensor(str(name), unit="°C", asset=f"Pot{cell + 1}"), times, values[cell, place])
    return plant


def break_one(rng, kind, values, every, size, noise):
    """Change these readings, from the first on."""
    steps, sign = np.arange(len(values)), rng.choice((-1, 1))
    moments = np.r_[0, rng.integers(0, len(values), rng.integers(2, 9))]
    if kind == "detached":
        values -= 4 * size * (1 - np.exp(-steps * every / rng.uniform(10, 60)))
    elif kind == "stuck":
        values[:] = values[~np.isnan(values)][0]
    elif kind == "spikes":
        values[moments] += size * rng.uniform(0.6, 1.4, len(moments)) * rng.choice((-1, 1), len(moments))
    elif kind == "noisy":
        values += rng.normal(0, noise + size / 10, len(values))
    elif kind == "step":
        values += sign * size
    elif kind == "drift":
        values += sign * size * steps / len(steps)
    elif kind == "dropouts":
        nothing = rng.choice((0, np.nan))
        for moment in moments:
            values[moment : moment + rng.integers(3, 10)] = nothing
    elif kind == "range":
        values[:] = rng.choice((-200, 1372, 3276.7))


def break_asset(rng, kind, values, every):
    """Returns the places that show it."""
    each, minutes = len(values), np.arange(values.shape[1]) * every
    if kind in ("outage", "frozen"):
        length = int(rng.integers(60, 600)) // every
        values[:, :length] = np.nan if kind == "outage" else np.nanmean(values[:, :3], axis=1, keepdims=True)
        return np.arange(each)
    count = each if rng.random() < 0.25 else int(rng.integers(2, max(each // 3, 3) + 1))
    places = rng.integers(0, each - count + 1) + np.arange(count)
    if kind == "oscillation":
        course = rng.uniform(4, 12) * np.sin(2 * np.pi * minutes / rng.uniform(25, 70))
    else:
        rise = minutes / minutes[-1] if rng.random() < 0.5 else 1 - np.exp(-minutes / rng.uniform(30, 200))
        course = rng.uniform(25, 80) * rise * (1 if kind == "hot spot" else -1)
    weights = rng.uniform(0.35, 1, count)
    values[places] += np.outer(weights / weights.max(), course)
    return places
