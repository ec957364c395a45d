"""New rows for a table of samples."""

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer

from sensorsift.analytics.generation.columns import marked, new_ids, sort_out, spelled_like
from sensorsift.analytics.generation.drawing import Advance, draw, share_out
from sensorsift.analytics.generation.neighbours import nearest
from sensorsift.analytics.generation.quality import assess
from sensorsift.analytics.generation.results import Generated, Options, Progress
from sensorsift.analytics.generation.scaling import Scale
from sensorsift.analytics.generation.targets import predict_target
from sensorsift.analytics.generation.trial import NO_TRIAL, reporting, run_trial
from sensorsift.plant.arrays import FloatArray, IntArray

MOST_DONORS = 1000


def generate_rows(table: pd.DataFrame, options: Options, progress: Progress) -> Generated:
    """The table's columns hold floats or text."""
    samples, rng = sort_out(table, options), np.random.default_rng(options.seed)
    rows, inputs = samples.rows, samples.inputs
    classes = pd.factorize(rows[options.label])[0] if options.label else np.zeros(len(rows), int)
    given = rows[inputs].to_numpy(float)
    values, scale = _filled(given), Scale.fit(given)
    new, new_classes = draw_values(given, classes, options, reporting(progress, "Learning"))
    # The class counts for more than all the inputs can, so the nearest original is of the same one.
    codes = np.eye(classes.max() + 1) * len(inputs)
    old_places, new_places = (
        np.hstack([scale.to_cube(own), codes[kinds]])
        for own, kinds in ((values, classes), (new, new_classes))
    )
    made = rows.iloc[nearest(old_places, 1, new_places)[1][:, 0]].reset_index(drop=True)
    made[inputs] = new
    for name in samples.ids:
        made[name] = new_ids(table[name], len(made))
    measured, target_r2 = inputs, None
    if options.target:
        progress("Fitting the target", None)
        target, measured = rows[options.target].to_numpy(float), [*inputs, options.target]
        predicted, target_r2 = predict_target(old_places, target, new_places, rng)
        made[options.target] = spelled_like(target, predicted)
    progress("Measuring", None)
    old = rows[measured].to_numpy(float, copy=True)
    old[:, : len(inputs)] = values
    quality, evidence = assess(
        _by_class(old, classes, len(codes)),
        _by_class(made[measured].to_numpy(float), new_classes, len(codes)),
        measured,
        len(inputs),
    )

    def make(seen: IntArray, advance: Advance) -> tuple[FloatArray, IntArray]:
        known = np.where(np.isnan(given[seen]).all(0), 0, given[seen])
        own, kinds = draw_values(known, classes[seen], options, advance)
        return scale.to_cube(own), kinds

    trial = run_trial(scale.to_cube(given), classes, make, options.seed, progress)
    notes = samples.notes + [NO_TRIAL] * bool(options.label and not trial)
    return Generated(marked(made), quality, evidence, trial, notes, target_r2)


def draw_values(
    values: FloatArray, classes: IntArray, options: Options, advance: Advance
) -> tuple[FloatArray, IntArray]:
    """New inputs and their classes, which are numbered from 0."""
    scale, sizes, rng = Scale.fit(values), np.bincount(classes), np.random.default_rng(options.seed)
    counts = share_out(options.count, sizes, options.mix)
    points = _by_class(scale.to_cube(_filled(values)), classes, len(sizes))
    new = scale.from_cube(np.vstack(draw(points, counts, options, rng, advance)))
    spelled = [spelled_like(*column) for column in zip(values.T, new.T, strict=True)]
    return np.column_stack(spelled), np.arange(len(sizes)).repeat(counts)


def _by_class(values: FloatArray, classes: IntArray, count: int) -> list[FloatArray]:
    return [values[classes == own] for own in range(count)]


def _filled(values: FloatArray) -> FloatArray:
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    scale = Scale.fit(values)
    points = scale.to_cube(values)
    # The first value of each column is a donor too, so that no column is left without one.
    donors = np.union1d(np.arange(0, len(points), len(points) // MOST_DONORS + 1), gaps.argmin(0))
    return np.where(gaps, scale.from_cube(KNNImputer().fit(points[donors]).transform(points)), values)
