"""The target of a new sample, from a model of the originals."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_predict

from sensorsift.analytics.generation.neighbours import nearest
from sensorsift.plant.arrays import FloatArray

MOST_TUNED = 300
MOST_FITTED = 1500
MOST_LENGTHS = 30


def predict_target(
    inputs: FloatArray, target: FloatArray, new: FloatArray, rng: np.random.Generator
) -> tuple[FloatArray, float]:
    """A Gaussian process's value, and its R² on held-out originals.

    Each value also takes the held-out error of the nearest original, so that a noisy target stays as noisy.
    """
    rows = rng.permutation(len(inputs))[:MOST_FITTED]
    inputs, target = inputs[rows], target[rows]
    lengths = np.ones(inputs.shape[1] if inputs.shape[1] <= MOST_LENGTHS else 1)
    kernel = ConstantKernel() * Matern(lengths, (1e-2, 1e3), nu=2.5) + WhiteKernel(0.1, (1e-6, 10))
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # an idle input ends on a bound
        tuned = GaussianProcessRegressor(kernel, normalize_y=True).fit(
            inputs[:MOST_TUNED], target[:MOST_TUNED]
        )
    model = GaussianProcessRegressor(tuned.kernel_, normalize_y=True, optimizer=None)
    held_out = cross_val_predict(model, inputs, target, cv=min(10, len(rows)))
    model.fit(inputs, target)
    values = np.concatenate(
        [model.predict(part) for part in np.array_split(new, len(new) // MOST_FITTED + 1)]
    )
    return values + (target - held_out)[nearest(inputs, 1, new)[1][:, 0]], float(r2_score(target, held_out))
