"""Learn a baseline, and score later steps against it. A score uses nothing after its own step."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from sensorsift.analytics.health.density import Density, support_vector_density
from sensorsift.analytics.health.pca import Components, fit_components
from sensorsift.plant.arrays import FloatArray

METHODS = ("density", "pca")
FEWEST_STEPS = 60
SMOOTHING = 5
PARTS = 6
# A sensor that moves once through the whole baseline has not shown its range. Its scale grows by up to this.
WANDER = 20
# No combination of sensors is trusted to hold more tightly than this share of a sensor's variance.
RIDGE = 0.05
DIMENSIONS = 2
# The threshold is so many times the 90th percentile of the scores of steps that the fit did not see. A higher
# percentile would rest on one excursion, unless the baseline is long.
MARGIN = 3.0
LONG_BASELINE = 3000


def smoothed(values: FloatArray) -> FloatArray:
    """A row for each step. A step with a gap stays one."""
    means = pd.DataFrame(values).ewm(span=SMOOTHING, ignore_na=True).mean().to_numpy()
    return np.where(np.isnan(values), np.nan, means)


@dataclass(frozen=True)
class Model:
    mean: FloatArray
    scale: FloatArray
    wander: FloatArray
    """How many times its scale each sensor may move, for having wandered in the baseline."""
    components: Components
    density: Density | None
    """Over the leading components, with the others as independent normals. None for PCA monitoring."""
    limits: FloatArray
    """The threshold of the density's score, or those of T² and Q."""

    def reduced(self, values: FloatArray) -> FloatArray:
        return self.components.scores((values - self.mean) / self.scale)

    def statistics(self, values: FloatArray) -> FloatArray:
        """A column for each limit."""
        if self.density is None:
            centred = (values - self.mean) / self.scale / self.wander
            return np.c_[self.components.t2(centred), self.components.q(centred)]
        reduced, leading = self.reduced(values), self.density.centres.shape[1]
        fall = self.density.log_at(self.density.centres).max() - self.density.log_at(reduced[:, :leading])
        return (2 * np.maximum(fall, 0) + (reduced[:, leading:] ** 2).sum(axis=1))[:, None]

    def ratios(self, values: FloatArray) -> FloatArray:
        """The score over its threshold, and NaN for a step with a gap."""
        ratios, known = np.full(len(values), np.nan), np.isfinite(values).all(axis=1)
        ratios[known] = (self.statistics(values[known]) / self.limits).max(axis=1)
        return ratios

    def contributions(self, step: FloatArray) -> FloatArray:
        """Each sensor's share of one step's distance from the baseline."""
        centred = (step - self.mean) / self.scale
        squares = (
            centred / self.wander if self.density is None else self.components.axes @ self.reduced(step)
        ) ** 2
        return squares / max(squares.sum(), 1e-300)

    def as_data(self) -> dict[str, Any]:
        return asdict(
            self,
            dict_factory=lambda pairs: {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in pairs},
        )

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        def arrays(part: dict[str, Any]) -> dict[str, Any]:
            return {key: np.array(value) if isinstance(value, list) else value for key, value in part.items()}

        parts: dict[str, Any] = {
            "components": Components(**arrays(data["components"])),
            "density": data["density"] and Density(**arrays(data["density"])),
        }
        return cls(**arrays(data) | parts)


def index_of(ratios: FloatArray) -> FloatArray:
    """From 0 to 1, and a half at the threshold."""
    return ratios / (1 + ratios)


def fit_model(baseline: FloatArray, method: str) -> Model:
    """`baseline` has smoothed steps without gaps, of sensors that vary."""
    scale = baseline.std(axis=0)
    slow = np.array([part.mean(axis=0) for part in np.array_split(baseline, PARTS)]).var(axis=0) / scale**2
    wander = 1 + WANDER * np.minimum(slow, 1) ** 4
    model, width = _fit(baseline, scale, wander, method, None)
    third, unseen = len(baseline) // 3, []
    for seen, held in ((baseline[third:], baseline[:third]), (baseline[:-third], baseline[-third:])):
        unseen.append(
            _fit(seen, scale, wander, method, width, len(model.components.variances))[0].statistics(held)
        )
    # However much the baseline wandered, a sensor must move by some of its allowance to be a fault.
    floor = 9.0 if method == "density" else np.array([9, 9 * RIDGE])
    usual, rare = np.quantile(np.vstack(unseen), (0.9, 0.998), axis=0)
    return replace(
        model, limits=np.maximum(np.maximum(MARGIN * usual, rare * (len(baseline) >= LONG_BASELINE)), floor)
    )


def _fit(
    baseline: FloatArray,
    scale: FloatArray,
    wander: FloatArray,
    method: str,
    width: float | None,
    count: int | None = None,
) -> tuple[Model, float | None]:
    mean = baseline.mean(axis=0)
    centred = (baseline - mean) / scale
    if method == "pca":
        found = fit_components(centred / wander, count)
        return Model(
            mean, scale, wander, replace(found, variances=np.maximum(found.variances, 1)), None, np.ones(2)
        ), None
    spread = centred.T @ centred / len(centred)
    variances, axes = np.linalg.eigh(spread + np.diag(wander**2 - 1 + RIDGE))
    filled = (
        np.einsum("ij,ik,kj->j", axes, spread, axes) / variances
    )  # the share that the baseline itself fills
    order = np.argsort(-filled)
    components = Components(axes[:, order], variances[order])
    leading = components.scores(centred)[:, :DIMENSIONS]
    density = support_vector_density(leading, None if width is None else np.array([width]))
    widened = replace(density, width=float(np.sqrt(density.width**2 + 1 - filled[order][:DIMENSIONS].min())))
    return Model(mean, scale, wander, components, widened, np.ones(1)), density.width
