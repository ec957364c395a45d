"""A sparse density from Gaussian kernels: the single-slack support vector estimate, and Parzen's beside it."""

from dataclasses import dataclass

import clarabel
import numpy as np
from scipy import sparse
from scipy.special import ndtr

from sensorsift.analytics.compiled import summing_kernel
from sensorsift.plant.arrays import FloatArray

MOST_CENTRES = 150
SLACK_COST = 100.0
# The tolerance is this over the root of the count, about a third of the Kolmogorov distance to be expected.
TOLERANCE = 0.3
WIDTHS = np.geomspace(2.2, 0.7, 7)


@dataclass(frozen=True)
class Density:
    centres: FloatArray
    """A row for each support vector."""
    weights: FloatArray
    width: float

    def log_at(self, points: FloatArray) -> FloatArray:
        scale = self.centres.shape[1] * np.log(self.width * np.sqrt(2 * np.pi))
        return (
            _log_sum(
                np.ascontiguousarray(points / self.width), self.centres / self.width, np.log(self.weights)
            )
            - scale
        )


@summing_kernel
def _log_sum(points: FloatArray, centres: FloatArray, log_weights: FloatArray) -> FloatArray:
    """Relative to the largest term, so that a far point keeps a finite value."""
    result, terms = np.empty(len(points)), np.empty(len(centres))
    for i in range(len(points)):
        for j in range(len(centres)):
            square = 0.0
            for axis in range(points.shape[1]):
                square += (points[i, axis] - centres[j, axis]) ** 2
            terms[j] = log_weights[j] - square / 2
        top, total = terms.max(), 0.0
        for term in terms:
            total += np.exp(term - top)
        result[i] = top + np.log(total)
    return result


def scott_width(count: int, points: FloatArray) -> float:
    return float(np.sqrt(points.var(axis=0, ddof=1).mean()) * count ** (-1 / (points.shape[1] + 4)))


def parzen(points: FloatArray) -> Density:
    return Density(points, np.full(len(points), 1 / len(points)), scott_width(len(points), points))


def support_vector_density(points: FloatArray, widths: FloatArray | None = None) -> Density:
    """Of the widths tried, the widest whose distribution function keeps within the tolerance; else the closest.

    An even sample of many points serves as centres and constraints. All of them give the empirical distribution.
    """
    centres = points[np.linspace(0, len(points) - 1, min(len(points), MOST_CENTRES)).astype(int)]
    at_most, below = (
        np.array([side(points, centre).all(axis=1).mean() for centre in centres])
        for side in (np.less_equal, np.less)
    )
    tolerance, fits = TOLERANCE / np.sqrt(len(centres)), []
    for width in WIDTHS * scott_width(len(centres), points) if widths is None else widths:
        fits.append(solve(centres, (at_most + below) / 2, float(width), tolerance))
        if fits[-1][1] < tolerance / 2:
            break
    return min(fits, key=lambda fit: fit[1])[0]


def solve(
    centres: FloatArray, empirical: FloatArray, width: float, tolerance: float
) -> tuple[Density, float]:
    """Minimise b'Kb + C xi, with b >= 0 summing to 1 and every |F - empirical| <= tolerance + xi. Returns xi too."""
    n, apart = len(centres), (centres[:, None] - centres) / width
    gram, cumulative = np.exp(-0.5 * (apart**2).sum(axis=2)), ndtr(apart).prod(axis=2)
    slack = -np.ones((n, 1))
    rows = np.block(
        [[np.ones((1, n)), np.zeros((1, 1))], [cumulative, slack], [-cumulative, slack], [-np.eye(n + 1)]]
    )
    bounds = np.r_[1, tolerance + empirical, tolerance - empirical, np.zeros(n + 1)]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    solution = clarabel.DefaultSolver(
        sparse.csc_matrix(np.triu(np.pad(2 * gram, (0, 1)))),
        np.r_[np.zeros(n), SLACK_COST],
        sparse.csc_matrix(rows),
        bounds,
        [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(3 * n + 1)],
        settings,
    ).solve()
    weights = np.array(solution.x[:n])
    kept = weights > 0.1 / n  # an interior-point solver leaves the others near zero, not at it
    return _merged(Density(centres[kept], weights[kept] / weights[kept].sum(), width)), float(solution.x[n])


def _merged(density: Density) -> Density:
    """Where neighbours serve equally well, the solver shares the weight among them. The heaviest takes it over."""
    centres, weights = density.centres, density.weights.copy()
    for heavy in np.argsort(-weights):
        if weights[heavy]:
            near = (np.linalg.norm(centres - centres[heavy], axis=1) < density.width / 3) & (
                weights <= weights[heavy]
            )
            weights[near], weights[heavy] = 0, weights[near].sum()
    return Density(centres[weights > 0], weights[weights > 0], density.width)
