"""Principal components of the z-scored features, after Hyndman et al. (2015)."""

import numpy as np
import pandas as pd

from sensorsift.analytics.space.results import Plane
from sensorsift.errors import BadInput

AXES = ["pc1", "pc2"]


def fit_plane(features: pd.DataFrame, previous: Plane | None = None) -> Plane:
    """Fit to a row of features per sensor.

    Each axis points along its largest loading, or as in the previous round, so the picture never flips.
    """
    if len(features) < 3:
        raise BadInput(
            f"The plane needs three sensors that vary, and has {len(features)}. "
            "Choose more sensors or another period, or exclude fewer."
        )
    left_out = {name: reason for name in features if (reason := _why_useless(features[name]))}
    used = features.drop(columns=list(left_out))
    if used.shape[1] < 2:
        causes = "".join(f" {name} is {reason}." for name, reason in list(left_out.items())[:3])
        raise BadInput(
            f"The plane needs two features, and has {used.shape[1]}.{causes} Choose more features."
        )
    centred = used.to_numpy() - used.to_numpy().mean(axis=0)
    centred /= np.abs(centred).max(axis=0)  # spikiness is a fourth power, and its square could overflow
    z = centred / centred.std(axis=0)
    variances, vectors = np.linalg.eigh(z.T @ z)
    axes = vectors[:, [-1, -2]]
    axes *= np.sign(axes[np.abs(axes).round(9).argmax(axis=0), [0, 1]])
    scores = pd.DataFrame(z @ axes, used.index, AXES)
    signs = np.ones(2) if previous is None else _signs_towards(scores, previous.scores)
    shares = np.maximum(variances[[-1, -2]], 0) / variances.sum()
    return Plane(
        scores * signs,
        pd.DataFrame(axes * signs, used.columns, AXES),
        (float(shares[0]), float(shares[1])),
        pd.DataFrame(z, used.index, used.columns),
        left_out,
    )


def _why_useless(feature: pd.Series) -> str:
    values = feature.to_numpy()
    if (undefined := np.isnan(values)).any():
        others = f" and {undefined.sum() - 1} more" if undefined.sum() > 1 else ""
        return f"undefined for {feature.index[undefined.argmax()]}{others}"
    return "equal for all sensors" if np.ptp(values) <= 1e-12 * np.abs(values).max() else ""


def _signs_towards(scores: pd.DataFrame, previous: pd.DataFrame) -> np.ndarray:
    agreement = np.nansum(scores.to_numpy() * previous.reindex(scores.index).to_numpy(), axis=0)
    return np.where(agreement < 0, -1.0, 1.0)


def points_to_draw(plane: Plane, most: int) -> pd.Index:
    """Every sensor up to `most`. Beyond that the unusual half of them, and a seeded sample of the rest."""
    names = plane.scores.index
    if len(names) <= most:
        return names
    order = np.argsort(-plane.distances.to_numpy(), kind="stable")
    sample = np.random.default_rng(0).choice(order[most // 2 :], most - most // 2, replace=False)
    return names[np.sort(np.r_[order[: most // 2], sample])]
