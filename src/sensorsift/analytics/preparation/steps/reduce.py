"""Replace many sensors by a few components of their z-scores. A row with a gap gives a gap."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import numpy as np

from sensorsift.analytics.preparation.declaring import (
    Apply,
    Column,
    Columns,
    Stage,
    about,
    step,
)
from sensorsift.analytics.preparation.fitting import (
    SAMPLE,
    on_whole_rows,
    scaled,
    whole_rows,
)
from sensorsift.analytics.preparation.results import (
    Table,
    check_size,
)
from sensorsift.analytics.preparation.steps.derive import lagged
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray

Components = Annotated[int, about("How many columns come out.", ge=1, le=200)]
Targets = Annotated[Columns, about("The columns to predict. They stay in the table.")]
MOST_CLASSES = 50


def _check(components: int, rows: FloatArray, most: int | None = None, why: str = "") -> None:
    if components > (limit := most or min(rows.shape)):
        raise BadInput(
            f"`components` is {components}, and {why or 'the sensors and training rows'} allow {limit}."
        )


def _projecting(prefix: str, components: int, project: Callable[[FloatArray], FloatArray]) -> Apply:
    names = [f"{prefix}{number + 1}" for number in range(components)]
    return lambda table: table.combined(names, on_whole_rows(project, table.values, components))


def _fitted(prefix: str, model: Any, *tables: Table, most: int | None = None) -> Apply:
    rows, *targets = whole_rows(*tables, most=most)
    _check(model.n_components, rows)
    return _projecting(prefix, model.n_components, scaled(model).fit(rows, *targets).transform)


@step(Stage.REDUCE, causal=True)
def pca(train: Table, components: Components = 2) -> Apply:
    """Principal components: the directions of most variance."""
    from sklearn.decomposition import PCA

    return _fitted("PC", PCA(components, random_state=0), train)


@step(Stage.REDUCE, causal=True)
def kernel_pca(train: Table, components: Components = 2) -> Apply:
    """Principal components in a Gaussian kernel's space, for curved relations. It samples 2,000 rows."""
    from sklearn.decomposition import KernelPCA

    (rows,) = whole_rows(train, most=SAMPLE)
    _check(components, rows, len(rows))
    model = scaled(KernelPCA(components, kernel="rbf", random_state=0)).fit(rows)

    def project(new: FloatArray) -> FloatArray:
        """In parts, since each row is compared with the whole sample."""
        return np.vstack(
            [model.transform(new[first : first + SAMPLE]) for first in range(0, len(new), SAMPLE)]
        )

    return _projecting("KPC", components, project)


@step(Stage.REDUCE, causal=True)
def dynamic_pca(
    train: Table,
    components: Components = 2,
    lags: Annotated[int, about("How many earlier rows join each row.", ge=1, le=50)] = 2,
) -> Apply:
    """Principal components of each row together with the rows before it."""
    from sklearn.decomposition import PCA

    stacked = partial(lagged, by=range(lags + 1))
    project = _fitted("DPC", PCA(components, random_state=0), stacked(train))
    return lambda table: project(stacked(table))


@step(Stage.REDUCE, causal=True)
def sparse_pca(
    train: Table,
    components: Components = 2,
    penalty: Annotated[float, about("The higher, the fewer sensors in each.", gt=0, le=1000)] = 5.0,
) -> Apply:
    """Components that each use few sensors. It samples 2,000 rows."""
    from sklearn.decomposition import SparsePCA

    model = SparsePCA(components, alpha=penalty, method="cd", max_iter=30, tol=1e-4, random_state=0)
    return _fitted("SPC", model, train, most=SAMPLE)


@step(Stage.REDUCE, causal=True)
def probabilistic_pca(train: Table, components: Components = 2) -> Apply:
    """The expected components given noise (Tipping and Bishop). A row needs only half of its values."""
    from sklearn.decomposition import PCA

    (rows,) = whole_rows(train)
    _check(components, rows)
    scaler, fit = scaled(PCA(components, random_state=0)).fit(rows)
    noise = max(fit.noise_variance_, 1e-9)
    weights = fit.components_.T * np.sqrt(np.maximum(fit.explained_variance_ - noise, 0))
    check_size(len(weights), components**2)
    pairs = (weights[:, :, None] * weights[:, None]).reshape(len(weights), -1)

    def apply(table: Table) -> Table:
        check_size(len(table), components**2)
        scores, gaps = scaler.transform(table.values), np.isnan(table.values)
        scores[gaps] = 0
        precision = (~gaps @ pairs).reshape(-1, components, components) + noise * np.eye(components)
        expected = np.linalg.solve(precision, (scores @ weights)[..., None])[..., 0]
        expected[gaps.mean(axis=1) > 0.5] = np.nan
        return table.combined([f"PPC{number + 1}" for number in range(components)], expected)

    return apply


@step(Stage.REDUCE, causal=True)
def ica(train: Table, components: Components = 2) -> Apply:
    """Independent components: sources that the sensors mix. It samples 2,000 rows."""
    from sklearn.decomposition import FastICA

    return _fitted("IC", FastICA(components, random_state=0), train, most=SAMPLE)


@step(Stage.REDUCE, causal=True)
def factor_analysis(train: Table, components: Components = 2) -> Apply:
    """Common factors, where each sensor has noise of its own. It samples 2,000 rows."""
    from sklearn.decomposition import FactorAnalysis

    return _fitted("Factor", FactorAnalysis(components, max_iter=100, random_state=0), train, most=SAMPLE)


@step(Stage.REDUCE, causal=True)
def pls(train: Table, targets: Targets, components: Components = 2) -> Apply:
    """Partial least squares: the directions that vary most with the targets."""
    from sklearn.cross_decomposition import PLSRegression

    return _fitted("PLS", PLSRegression(components), train, targets)


@step(Stage.REDUCE, causal=True)
def cca(train: Table, targets: Targets, components: Components = 1) -> Apply:
    """Canonical correlation: the directions that correlate best with the targets. It samples 2,000 rows."""
    from sklearn.cross_decomposition import CCA

    _check(components, train.values, len(targets.names), "the targets")
    return _fitted("CC", CCA(components), train, targets, most=SAMPLE)


@step(Stage.REDUCE, causal=True)
def lda(
    train: Table,
    label: Annotated[Column, about("A column of classes, such as a state. It stays in the table.")],
    components: Components = 1,
) -> Apply:
    """Linear discriminants: the directions that best part the classes."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    rows, labels = whole_rows(train, label)
    classes, codes = np.unique(labels[:, 0], return_inverse=True)
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise BadInput(
            f"`label` needs 2 to {MOST_CLASSES} classes in the training rows, and has {len(classes):,}."
        )
    _check(components, rows, min(len(classes) - 1, rows.shape[1]), "the classes and sensors")
    return _projecting(
        "LD",
        components,
        scaled(LinearDiscriminantAnalysis(n_components=components)).fit(rows, codes).transform,
    )


@step(Stage.REDUCE, causal=True)
def autoencoder(
    train: Table,
    components: Components = 2,
    width: Annotated[int, about("Of the layers on either side of the bottleneck.", ge=2, le=1000)] = 32,
    epochs: Annotated[int, about("The most passes over the rows.", ge=1, le=2000)] = 60,
) -> Apply:
    """The bottleneck of a dense network that learns to give each row back. It samples 2,000 rows."""
    from sklearn.neural_network import MLPRegressor
    from sklearn.preprocessing import StandardScaler

    (rows,) = whole_rows(train, most=SAMPLE)
    scaler = StandardScaler().fit(rows)
    rows = scaler.transform(rows)
    network = MLPRegressor(
        hidden_layer_sizes=(width, components, width),
        activation="tanh",
        max_iter=epochs,
        learning_rate_init=0.005,
        random_state=0,
    ).fit(rows, rows.squeeze())
    (first, second, *_), (first_bias, second_bias, *_) = network.coefs_, network.intercepts_
    return _projecting(
        "Code",
        components,
        lambda new: np.tanh(np.tanh(scaler.transform(new) @ first + first_bias) @ second + second_bias),
    )
