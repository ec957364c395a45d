"""A pot room: cells with a ring of shell thermocouples each, logged every minute."""

import numpy as np

from sensorsift.app.demo.simulation import Planted, Simulation, daily, lagged, wander
from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.readings import Quality
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, MINUTE

GROUP = "Pot shell temperatures"
PER_CELL = 22
FAULTS = ("detached", "stuck", "spikes", "noisy", "step", "drift", "dropouts", "range")


def simulate_pot_room(
    end: int, seed: int = 0, *, cells: int = 34, days: int = 3, faulty: bool = True
) -> Simulation:
    """Every fault starts within the last 20 hours."""
    rng = np.random.default_rng(seed)
    times = np.arange(end - days * DAY, end, MINUTE)
    n, plant = len(times), Simulation()
    current = np.full(n, 170.0)
    current[n - 800 : n - 620] -= 17  # the grid operator asked for three hours at 90%
    plant.add(Sensor("Line current", unit="kA"), times, current + rng.normal(0, 0.15, n))
    values = _healthy(rng, times, current, cells)
    names = [f"{1001 + cell}.TC{place + 1}" for cell in range(cells) for place in range(PER_CELL)]
    flagged = _plant_faults(rng, values, names, times, plant.planted) if faulty else None
    for row, name in enumerate(names):
        sensor = Sensor(name, unit="°C", asset=name.split(".")[0], group=GROUP, low=-20, high=550)
        plant.add(sensor, times, values[row])
        if row == flagged:
            plant.readings[sensor].quality[:] = Quality.BAD
    return plant


def _healthy(rng: np.random.Generator, times: IntArray, current: FloatArray, cells: int) -> FloatArray:
    n, each = len(times), (cells, PER_CELL, 1)
    around = 12 * np.cos(np.linspace(0, 4 * np.pi, PER_CELL, endpoint=False))[:, None]
    values = 295 + around + rng.normal(0, 10, (cells, 1, 1)) + rng.normal(0, 6, each)
    values = values + rng.normal(0.9, 0.1, each) * lagged(current - current[0], 120)
    values += rng.normal(2, 0.3, each) * daily(times)
    values += rng.normal(2, 0.2, each) * lagged(wander(rng, (cells, 1, n), 500), 30)
    values += 0.8 * wander(rng, values.shape, 300) + rng.normal(0, 0.25, values.shape)
    return values.reshape(-1, n)


def _plant_faults(
    rng: np.random.Generator, values: FloatArray, names: list[str], times: IntArray, planted: list[Planted]
) -> int:
    """Returns the row whose readings are all to be flagged bad."""
    n = len(times)

    def record(kind: str, rows: list[int], start: int = 0) -> None:
        planted.append(Planted(kind, tuple(names[row] for row in rows), int(times[start])))

    hot_cell, unwired_cell, *other_cells = rng.permutation(len(values) // PER_CELL).tolist()
    hot = [hot_cell * PER_CELL + place for place in range(8, 12)]
    start = n - 420
    values[hot, start:] += np.outer((28, 55, 48, 22), 1 - np.exp(-np.arange(n - start) / 200))
    record("hot spot", hot, start)
    free = rng.permutation(
        [cell * PER_CELL + place for cell in other_cells for place in range(PER_CELL)]
    ).tolist()
    dead = [*range(unwired_cell * PER_CELL, (unwired_cell + 1) * PER_CELL)]
    dead += [free.pop() for _ in range(len(values) // 20)]
    values[dead] = 0.0
    record("dead", dead)
    for kind in (*FAULTS, "detached", "spikes", "dropouts"):
        row, start = free.pop(), n - int(rng.integers(240, 1200))
        break_sensor(rng, kind, values[row, start:])
        record(kind, [row], start)
    silent, flagged = free.pop(), free.pop()
    values[silent, n // 4 :] = np.nan
    record("silent", [silent], n // 4)
    record("flagged", [flagged])
    return flagged


def break_sensor(rng: np.random.Generator, kind: str, values: FloatArray) -> None:
    """Change these readings, from the first on, as that fault would."""
    minutes, sign = np.arange(len(values)), rng.choice((-1, 1))
    moments = np.r_[0, rng.integers(0, len(values), 6)]
    match kind:
        case "detached":
            values -= rng.uniform(120, 220) * (1 - np.exp(-minutes / rng.uniform(10, 30)))
        case "stuck":
            values[:] = values[0]
        case "spikes":
            values[moments] += rng.uniform(25, 90, len(moments)) * rng.choice((-1, 1), len(moments))
        case "noisy":
            values += rng.normal(0, rng.uniform(2.5, 6), len(values))
        case "step":
            values += sign * rng.uniform(15, 40)
        case "drift":
            values += sign * rng.uniform(20, 45) * minutes / len(minutes)
        case "dropouts":
            for moment in moments:
                values[moment : moment + rng.integers(2, 9)] = 0.0
        case "range":
            values[:] = 1372.0  # the top of a type K input: an open circuit
