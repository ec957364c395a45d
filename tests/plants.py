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
