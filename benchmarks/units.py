"""Hydro units for judging the trend methods. They share no constants with the demo, and vary widely."""

import numpy as np

from sensorsift.app.demo.simulation import Simulation, daily, lagged, wander
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, MINUTE


def simulate_unit(end, seed, *, signals=10, days=None, every=None):
    """Returns the simulation and each signal's true slope per day. Every fifth signal degrades."""
    rng = np.random.default_rng(seed)
    days, every = days or int(rng.choice((30, 60, 120))), every or int(rng.choice((1, 2, 5, 10)))
    times = np.arange(end - days * DAY, end, every * MINUTE)
    n, unit, plant, truth = len(times), f"G{seed}", Simulation(), {}
    age = np.linspace(0, 1, n)
    spell = np.cumsum(rng.random(n) < every / rng.uniform(200, 700))
    target = np.clip(0.65 + rng.uniform(-0.35, 0.35) * (age - 0.5) + rng.normal(0, 0.15, n)[spell], 0.2, 1)
    load = lagged(target * (rng.random(n)[spell] > 0.2), 5 / every).clip(0)
    on = load > 0.02
    air = 15 + rng.uniform(-9, 9) * age + 3 * daily(times) + 2 * wander(rng, (n,), 3000 / every)
    plant.add(Sensor(f"{unit}.P", unit="MW", asset=unit), times, on * (250 * load + rng.normal(0, 1, n)))
    plant.add(Sensor(f"{unit}.Cooling water", unit="°C", asset=unit), times, air + rng.normal(0, 0.1, n))
    for index in range(signals):
        is_slow = index % 2 == 0
        slow = wander(rng, (n,), rng.choice((120, 600, 1440, 2880)) / every)
        if is_slow:
            heat = (
                on * rng.uniform(5, 20)
                + rng.uniform(10, 25) * load ** rng.uniform(1, 2)
                + rng.uniform(0.2, 0.8) * air
            )
            scatter = rng.uniform(0.15, 0.5)
            values = 25 + lagged(heat, rng.uniform(20, 120) / every) + scatter * slow + rng.normal(0, 0.1, n)
        else:
            rough = rng.uniform(0.5, 2) * np.exp(
                -(((load - rng.uniform(0.4, 0.55)) / rng.uniform(0.04, 0.09)) ** 2)
            )
            scatter = rng.uniform(0.03, 0.08)
            values = on * (1.5 + load + rough) + scatter * slow + rng.normal(0, 0.06, n)
        values[rng.integers(0, n, n // 2000)] += 40 * scatter
        rise = rng.uniform(3.5, 12) * scatter * (index % 5 == 0)
        sensor = Sensor(f"{unit}.S{index}", unit="°C" if is_slow else "mm/s", asset=unit)
        plant.add(sensor, times, values + rise * age, 2)
        truth[sensor.name] = rise / days
    return plant, truth
