"""Small made-up plants."""

from pathlib import Path

import numpy as np
import pandas as pd

FIXTURES = Path(__file__).parent / "fixtures"
START = "2024-05-06T00:00:00Z"


def minutes(count, every="1min", start=START):
    return pd.date_range(start, periods=count, freq=every)


def fleet(sensors=12, steps=1440, every="1min", seed=0, start=START):
    """T1, T2, ... share a slow swing, each with its own level and noise."""
    rng = np.random.default_rng(seed)
    swing = 3 * np.sin(np.arange(steps) / 110)
    values = 300 + swing[:, None] + rng.normal(0, 4, sensors) + rng.normal(0, 0.3, (steps, sensors))
    return pd.DataFrame(values.round(2), minutes(steps, every, start), [f"T{n + 1}" for n in range(sensors)])


def machine(days=40, wear=0.0, seed=0, every=10):
    """Dispatch rises and the weather cools. `Bearing` lags both, and gains `wear` by the end."""
    rng = np.random.default_rng(seed)
    n = days * 1440 // every
    age, spell = np.linspace(0, 1, n), np.arange(n) * every // 470
    power = (45 + 30 * age + rng.uniform(-25, 25, n)[spell]) * (rng.random(n)[spell] > 0.15)
    air = 20 - 6 * age + 3 * np.sin(np.arange(n) * every * 2 * np.pi / 1440) + rng.normal(0, 2, n)[spell // 5]
    heat = pd.Series(30 + 0.3 * power + 0.5 * air).ewm(halflife=25 / every).mean().to_numpy()
    columns = {
        "Power [MW]": power + rng.normal(0, 0.3, n) * (power > 0),
        "Ambient [°C]": air,
        "Bearing [°C]": heat + wear * age + rng.normal(0, 0.4, n),
    }
    return pd.DataFrame(columns, minutes(n, f"{every}min")).round(2)


def room(days=1):
    """Six healthy cells of eight thermocouples, named C1.T1 to C6.T8."""
    return fleet(48, days * 1440).set_axis(
        [f"C{cell + 1}.T{place + 1}" for cell in range(6) for place in range(8)], axis=1
    )
