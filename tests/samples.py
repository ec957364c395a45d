"""Tables of samples whose truth is known."""

import numpy as np
import pandas as pd


def surface(x1, x2):
    """The test function of GPNN's paper, its equation 15."""
    waves = np.exp(2 * x1 - 1) * np.sin(3 * np.pi * (x1 - 0.5) ** 2)
    return 1.3541 * 1.8 * (1 - x1) + waves + np.exp(3 * (2 * x2 - 0.5)) * np.sin(4 * np.pi * (x2 - 1) ** 2)


def square(rows=280, seed=0):
    x1, x2 = np.random.default_rng(seed).random((rows, 2)).T
    return pd.DataFrame({"x1": x1, "x2": x2, "y": surface(x1, x2)})


def ring(rows=200, seed=0, width=0.03):
    rng = np.random.default_rng(seed)
    angle, radius = rng.uniform(0, 2 * np.pi, rows), rng.normal(1, width, rows)
    return pd.DataFrame({"x1": radius * np.cos(angle), "x2": radius * np.sin(angle)})


def growing_fault(rows=100, seed=0, middle=0.6):
    """Two channels rise along a logistic curve. Their noise is 0.3 and 0.6, and correlates at 0.96."""
    rng = np.random.default_rng(seed)
    grown = 1 / (1 + np.exp(-12 * (np.linspace(0, 1, rows) - middle)))
    noise = rng.multivariate_normal([0, 0], [[1, 0.96], [0.96, 1]], rows) * [0.3, 0.6]
    return np.array([50, 20]) + np.outer(grown, [10, 30]) + noise
