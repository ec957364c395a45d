"""Hydro units that start, stop and follow a dispatch which rises over the weeks, while the weather cools."""

import numpy as np

from sensorsift.app.demo.simulation import Planted, Simulation, daily, lagged, wander
from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, MINUTE

RATED = 100.0
BEARINGS = ("Thrust pad 1", "Thrust pad 2", "Upper guide bearing", "Lower guide bearing", "Turbine bearing")
VIBRATIONS = ("Upper bracket vibration", "Lower bracket vibration", "Head cover vibration")
# What each has gained by the end, in its unit.
WEAR = {"U1.Thrust pad 2": 4.0, "U2.Turbine bearing": 2.5, "U2.Head cover vibration": 0.6}
STEPS = {"U1.Lower bracket vibration": 0.5}


def simulate_hydro(end: int, seed: int = 0, *, days: int = 60) -> Simulation:
    rng = np.random.default_rng(seed)
    times = np.arange(end - days * DAY, end, MINUTE)
    n, plant = len(times), Simulation()
    age = np.linspace(0, 1, n)
    ambient = 21 - 5 * age + 2.5 * daily(times) + 2 * lagged(wander(rng, (n,), 4000), 200)
    air = Sensor("Ambient", description="Powerhouse air temperature", unit="°C", group="Surroundings")
    plant.add(air, times, ambient + rng.normal(0, 0.05, n))
    for unit in ("U1", "U2"):
        power = _dispatch(rng, times)
        driver = Sensor(f"{unit}.Power", description="Active power", unit="MW", asset=unit, rated=RATED)
        plant.add(driver, times, power)
        for part in (*BEARINGS, *VIBRATIONS):
            name = f"{unit}.{part}"
            if part in BEARINGS:
                sensor = Sensor(
                    name,
                    unit="°C",
                    asset=unit,
                    group="Bearing temperatures",
                    high=75,
                    driver=driver.name,
                    covariates=(air.name,),
                )
                values = _temperature(rng, power / RATED, ambient)
            else:
                sensor = Sensor(
                    name, unit="mm/s", asset=unit, group="Vibration", high=7.1, driver=driver.name
                )
                values = _vibration(rng, power / RATED)
            change = WEAR.get(name, 0) * age + STEPS.get(name, 0) * (age > 0.6)
            values += change * lagged((power > 1).astype(float), 40 if part in BEARINGS else 1)
            plant.add(sensor, times, values, 1 if part in BEARINGS else 2)
            if change.any():
                kind = "wear" if name in WEAR else "jump"
                plant.planted.append(Planted(kind, (name,), int(times[np.argmax(change > 0)])))
    return plant


def _dispatch(rng: np.random.Generator, times: IntArray) -> FloatArray:
    n, minute = len(times), 0
    target = np.zeros(n)
    while minute < n:
        length = int(rng.integers(150, 720))
        if rng.random() > 0.18:
            level = 0.6 + 0.22 * minute / n + rng.normal(0, 0.15)
            target[minute : minute + length] = RATED * np.clip(level, 0.3, 1)
        minute += length
    power = lagged(target, 3)
    return np.where(power > 1, power + rng.normal(0, 0.25, n), 0.0)


def _temperature(rng: np.random.Generator, load: FloatArray, ambient: FloatArray) -> FloatArray:
    heat = (load > 0.01) * (rng.uniform(18, 26) + rng.uniform(10, 15) * load**1.5)
    slow = lagged(heat + 0.5 * ambient, rng.uniform(25, 50))
    return 17 + slow + 0.2 * wander(rng, load.shape, 600) + rng.normal(0, 0.06, len(load))


def _vibration(rng: np.random.Generator, load: FloatArray) -> FloatArray:
    rough_zone = rng.uniform(0.8, 1.6) * np.exp(-(((load - 0.45) / 0.07) ** 2))
    level = rng.uniform(1, 1.6) + 0.6 * load + rough_zone + 0.04 * wander(rng, load.shape, 400)
    return np.where(load > 0.01, level, 0.05) * (1 + rng.normal(0, 0.03, len(load)))
