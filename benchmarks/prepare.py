"""Every recipe step beside the library calls that it stands for, on a day and ten days of 748 sensors."""

import os
import warnings

import numpy as np
import pandas as pd
import pywt
from scipy import cluster, fft, interpolate, ndimage, signal, spatial, special, stats
from sklearn import (
    covariance,
    cross_decomposition,
    decomposition,
    discriminant_analysis,
    ensemble,
    feature_selection,
    impute,
    inspection,
    linear_model,
    neighbors,
    neural_network,
    preprocessing,
    svm,
)
from sklearn.cluster import DBSCAN

from benchmarks.measuring import seconds, show
from sensorsift.analytics.conditions.results import Segments
from sensorsift.analytics.preparation.fitting import scaled
from sensorsift.analytics.preparation.recipes import check_step
from sensorsift.analytics.preparation.results import UNMEASURED, Table
from sensorsift.analytics.preparation.running import Prepared, run_step
from sensorsift.analytics.preparation.steps import METHODS
from sensorsift.plant.time import MINUTE, Period

SENSORS = 748
SETTINGS = {
    "range": {"low": 0, "high": 860},
    "rate": {"limit": 3},
    "keep_condition": {"sensor": "s0"},
    "downsample": {"step": "10min"},
    "upsample": {"step": "30s"},
    "products": {"sensors": [f"s{n}" for n in range(40)]},
    "drop_sparse_rows": {"least": 0.999},
    "lda": {"label": "s0"},
    **{name: {"targets": "s0"} for name in ("pls", "cca")},
    **{
        name: {"target": "s0"}
        for name in ("forward_search", "backward_search", "lasso", "permutation_importance")
    },
}


def readings(rows, *, gaps):
    """Eight slow sources and noise. The first sensor is a state."""
    random = np.random.default_rng(7)
    sources = ndimage.gaussian_filter1d(random.normal(size=(8, rows)), 20) * 8
    values = 850 + random.normal(size=(SENSORS, 8)) @ sources + random.normal(0, 0.5, (SENSORS, rows))
    values[0] = 1 + (sources[0] > 0)
    if gaps:
        values[random.random(values.shape) < 0.001] = np.nan
    return values.T


def bare_calls(x, training):
    """What one would write by hand for the same result, with the same samples, and no marks or checks."""
    frame, train, random = pd.DataFrame(x, copy=False), x[:training], np.random.default_rng(0)
    sample, halves = train[:: -(-training // 2000)], train[:: -(-training // 4000)]
    rows, view = np.arange(len(x)), np.lib.stride_tricks.sliding_window_view

    def detect(model, columns=slice(None)):
        score = model.fit(halves[::2, columns]).score_samples
        return score(x[:, columns]) < np.quantile(score(halves[1::2, columns]), 0.01)

    def lof(columns=slice(None)):
        return detect(scaled(neighbors.LocalOutlierFactor(novelty=True)), columns)

    def dbscan():
        scaler = preprocessing.StandardScaler()
        seen = scaler.fit_transform(halves[::2])
        radius = np.quantile(neighbors.NearestNeighbors(n_neighbors=10).fit(seen).kneighbors()[0][:, -1], 0.9)
        cores = neighbors.NearestNeighbors(n_neighbors=1).fit(
            DBSCAN(radius, min_samples=10).fit(seen).components_
        )
        return [cores.kneighbors(scaler.transform(own)) for own in (x, halves[1::2])]

    def hampel():
        for column in x.T:
            windows = view(column, 15)
            middle = np.median(windows, axis=1)
            np.greater(np.abs(column[14:] - middle), 6 * np.median(np.abs(windows - middle[:, None]), axis=1))

    def moving(how):
        return frame.mask(
            frame.isna(), frame.rolling(10, min_periods=1).agg(how).mask(frame.isna()).ffill(limit=5)
        )

    def regression():
        filled, known = (
            frame.ffill(limit=30).to_numpy(copy=True),
            frame[:training].fillna(frame.mean()).to_numpy(),
        )
        for column, others in enumerate(np.argsort(-np.abs(np.corrcoef(known.T)))[:, 1:4]):
            if (gaps := np.isnan(x[:, column])).any():
                model = linear_model.LinearRegression().fit(known[:, others], known[:, column])
                filled[gaps, column] = model.predict(np.nan_to_num(x[gaps][:, others]))

    def shortlist(count):
        best = 1 + np.argsort(-np.abs(feature_selection.r_regression(sample[:, 1:], sample[:, 0])))[:count]
        return sample[:, best], sample[:, 0]

    def search(direction, count):
        model = linear_model.LinearRegression()
        feature_selection.SequentialFeatureSelector(
            model, n_features_to_select=3, direction=direction, cv=3
        ).fit(*shortlist(count))

    def permutation():
        (own, wanted), cut = shortlist(30), len(sample) * 3 // 4
        forest = ensemble.ExtraTreesRegressor(30, min_samples_leaf=3).fit(own[:cut], wanted[:cut])
        inspection.permutation_importance(forest, own[cut:], wanted[cut:])

    def clusters():
        links = cluster.hierarchy.linkage(
            spatial.distance.squareform(1 - np.abs(np.corrcoef(train.T)), checks=False), "complete"
        )
        return x[:, np.unique(cluster.hierarchy.fcluster(links, 0.05, "distance"), return_index=True)[1]]

    def beside(*parts):
        return np.concatenate([np.asarray(part).T for part in (x, *parts)])

    def windowed(window, hop, measure):
        windows = view(x.T, window, axis=1)[:, ::hop]
        figures = measure(windows - windows.mean(axis=2, keepdims=True))
        return beside(*(own.take(np.minimum(rows // hop, own.shape[1] - 1), axis=1).T for own in figures))

    def scale(scaler):
        return scaler.fit(train).transform(x)

    def reduce(model, seen=train):
        return scaled(model).fit(seen).transform(x)

    def supervised(model, seen=train):
        return scaled(model).fit(seen[:, 1:], seen[:, 0]).transform(x[:, 1:])

    def dynamic():
        stacked = beside(frame.shift(1), frame.shift(2)).T[2:]
        return scaled(decomposition.PCA(2)).fit(stacked[: training - 2]).transform(stacked)

    def autoencoder():
        scaler = preprocessing.StandardScaler().fit(sample)
        network = neural_network.MLPRegressor(
            hidden_layer_sizes=(32, 2, 32),
            activation="tanh",
            max_iter=60,
            learning_rate_init=0.005,
            random_state=0,
        )
        network.fit(*[scaler.transform(sample)] * 2)
        return np.tanh(np.tanh(scaler.transform(x) @ network.coefs_[0]) @ network.coefs_[1])

    def knn():
        model = scaled(impute.KNNImputer()).fit(sample)
        return model[0].inverse_transform(model.transform(x))

    def warp():
        return interpolate.make_interp_spline(rows[:training], train, 1)(rows[:training] * 0.99)

    def root_mean_square(window):
        return np.sqrt((frame**2).rolling(window).mean())

    return {
        "quality": lambda: frame.mask(np.zeros(x.shape, bool, "F") | (rows == 5)[:, None]),
        "range": lambda: frame.mask((frame < 0) | (frame > 860)),
        "rate": lambda: frame.mask(frame.diff().abs() > 3),
        "stuck": lambda: frame.mask(frame.diff().abs().rolling(30).max() == 0),
        "drop_sparse_sensors": lambda: frame.loc[:, frame[:training].count() >= training / 2],
        "drop_sparse_rows": lambda: frame.dropna(thresh=SENSORS),
        "keep_condition": lambda: frame[rows // 100 % 2 == 0],
        "last_value": lambda: frame.ffill(limit=5),
        "linear": lambda: frame.interpolate(limit=5, limit_area="inside"),
        "moving_mean": lambda: moving("mean"),
        "moving_median": lambda: moving("median"),
        "nearest_neighbours": knn,
        "regression": regression,
        "hampel": hampel,
        "one_class_svm": lambda: detect(scaled(svm.OneClassSVM(nu=0.1))),
        "svdd": lambda: detect(scaled(svm.OneClassSVM(nu=0.1, gamma=1 / (4 * SENSORS)))),
        "isolation_forest": lambda: detect(ensemble.IsolationForest()),
        "lof": lof,
        "dbscan": dbscan,
        "mcd": lambda: detect(
            scaled(decomposition.PCA(20, random_state=0), covariance.EllipticEnvelope(random_state=0))
        ),
        "feature_bagging": lambda: [
            lof(random.choice(SENSORS, SENSORS * 3 // 4, replace=False)) for _ in range(10)
        ],
        "z_score": lambda: scale(preprocessing.StandardScaler()),
        "min_max": lambda: scale(preprocessing.MinMaxScaler()),
        "decimal": lambda: frame / 10 ** np.ceil(np.log10(frame[:training].abs().max())),
        "max_abs": lambda: scale(preprocessing.MaxAbsScaler()),
        "tanh": lambda: np.tanh(scale(preprocessing.StandardScaler())),
        "sigmoid": lambda: special.expit(scale(preprocessing.StandardScaler())),
        "box_cox": lambda: special.boxcox(x, [stats.boxcox_normmax(own, method="mle") for own in train.T]),
        "downsample": lambda: frame.groupby(rows // 10).mean(),
        "upsample": lambda: frame.reindex(np.arange(2 * len(x)) / 2, method="ffill"),
        "variance": lambda: frame.loc[:, frame[:training].var() > 0],
        "correlation_clusters": clusters,
        "forward_search": lambda: search("forward", 30),
        "backward_search": lambda: search("backward", 20),
        "lasso": lambda: scaled(linear_model.Lasso(0.05)).fit(
            sample[:, 1:], preprocessing.scale(sample[:, 0])
        ),
        "permutation_importance": permutation,
        "lags": lambda: beside(frame.shift(1)),
        "rolling": lambda: beside(frame.rolling(10).mean(), frame.rolling(10).std()),
        "products": lambda: beside(
            preprocessing.PolynomialFeatures(interaction_only=True).fit_transform(x[:, :40])
        ),
        "fft_bands": lambda: windowed(
            64,
            64,
            lambda w: [
                own.sum(axis=2)
                for own in np.split(signal.periodogram(w, detrend=False)[1][..., 1:], 4, axis=2)
            ],
        ),
        "stft": lambda: windowed(8, 4, lambda w: np.moveaxis(np.abs(fft.rfft(w * np.hanning(8))), 2, 0)[1:]),
        "hilbert_envelope": lambda: beside(np.abs(signal.hilbert((x - train.mean(axis=0)).T)).T),
        "wavelet_energies": lambda: windowed(
            64, 64, lambda w: [(own**2).sum(axis=2) for own in pywt.wavedec(w, "db2", "periodization", 3)[1:]]
        ),
        "rms": lambda: beside(root_mean_square(10)),
        "kurtosis": lambda: beside(frame.rolling(30).kurt()),
        "crest_factor": lambda: beside(frame.abs().rolling(30).max() / root_mean_square(30)),
        "jitter": lambda: frame[:training] + random.normal(0, 0.05 * frame[:training].std(), train.shape),
        "scaling": lambda: (
            (frame[:training] - (mean := frame[:training].mean())) * random.lognormal(0, 0.1, SENSORS) + mean
        ),
        "window_slicing": warp,
        "time_warping": warp,
        "pca": lambda: reduce(decomposition.PCA(2)),
        "kernel_pca": lambda: reduce(decomposition.KernelPCA(2, kernel="rbf"), sample),
        "dynamic_pca": dynamic,
        "sparse_pca": lambda: reduce(
            decomposition.SparsePCA(2, alpha=5, method="cd", max_iter=30, tol=1e-4, random_state=0), sample
        ),
        "probabilistic_pca": lambda: reduce(decomposition.PCA(2)),
        "ica": lambda: reduce(decomposition.FastICA(2, random_state=0), sample),
        "factor_analysis": lambda: reduce(decomposition.FactorAnalysis(2, max_iter=100), sample),
        "pls": lambda: supervised(cross_decomposition.PLSRegression(2)),
        "cca": lambda: supervised(cross_decomposition.CCA(1), sample),
        "lda": lambda: supervised(discriminant_analysis.LinearDiscriminantAnalysis()),
        "autoencoder": autoencoder,
    }


def time_step(name, x):
    """Seconds of the step and of its bare calls, taken in turns."""
    training, names = len(x) * 7 // 10, [f"s{n}" for n in range(SENSORS)]
    marks = np.isnan(x) * UNMEASURED
    marks[5] |= 1
    before = Prepared(Table(0, MINUTE, names, x, marks, np.ones(len(x), bool)), Period(0, training * MINUTE))
    starts = np.arange(0, len(x), 100)
    windows = {
        "start": starts * MINUTE,
        "condition": np.where(starts % 200, "C1", "C4"),
        "rule": np.full(len(starts), ""),
    }
    segments = Segments(before.training, 100 * MINUTE, None, windows, (), ())
    step, bare = check_step(1, {"name": name, **SETTINGS.get(name, {})}), bare_calls(x, training)[name]
    times = []
    while len(times) < 2 or (np.sum(times) < 1.5 and len(times) < 15):
        times.append(
            [seconds(work, 1) for work in (lambda: run_step(step, before, lambda _: segments), bare)]
        )
    return np.min(times, axis=0)


def run():
    """STEPS=a,b in the environment picks some."""
    warnings.simplefilter("ignore")
    tables = {(days, gaps): readings(1440 * days, gaps=gaps) for days in (1, 10) for gaps in (False, True)}
    print("| Step | A day | Over bare | Ten days | Over bare |\n|---|---|---|---|---|")
    for name in filter(None, os.environ.get("STEPS", ",".join(METHODS)).split(",")):
        times = [
            time_step(name, tables[days, METHODS[name].stage in ("cleanse", "fill")]) for days in (1, 10)
        ]
        print(f"| {name} |", *(f"{show(ours)} | {ours / bare:.2f} |" for ours, bare in times), flush=True)
