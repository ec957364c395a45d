"""Do the new samples help a classifier?"""

from collections.abc import Callable

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold

from sensorsift.analytics.generation.drawing import Advance
from sensorsift.analytics.generation.results import Progress, Trial
from sensorsift.plant.arrays import FloatArray, IntArray

FOLDS = 3
MOST_FITTED = 2000
NO_TRIAL = f"The classifier's trial needs two classes with at least {FOLDS} samples each."

Maker = Callable[[IntArray, Advance], tuple[FloatArray, IntArray]]
"""Makes new features and their classes from these originals alone."""


def classify(features: FloatArray, classes: IntArray, unseen: FloatArray, seed: int) -> IntArray:
    most = MOST_FITTED if len(features) > MOST_FITTED else None
    return RandomForestClassifier(max_samples=most, random_state=seed).fit(features, classes).predict(unseen)


def run_trial(
    features: FloatArray, classes: IntArray, make: Maker, seed: int, progress: Progress
) -> Trial | None:
    """Each fold has a generator of its own. One that had seen the held-out samples would leak them.

    Classes too small to split are always trained on and never tested.
    """
    tested = np.flatnonzero(np.bincount(classes)[classes] >= FOLDS)
    if len(set(classes[tested])) < 2:
        return None
    without, with_new = np.empty_like(classes), np.empty_like(classes)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(tested, classes[tested])
    for number, (_, held) in enumerate(folds, 1):
        unseen = tested[held]
        seen = np.setdiff1d(np.arange(len(classes)), unseen)
        new, new_classes = make(seen, reporting(progress, f"Trying a classifier, {number} of {FOLDS}"))
        without[unseen] = classify(features[seen], classes[seen], features[unseen], seed)
        with_new[unseen] = classify(
            np.vstack([features[seen], new]), np.r_[classes[seen], new_classes], features[unseen], seed
        )
    truth, guesses = classes[tested], (without[tested], with_new[tested])
    return Trial(
        len(tested),
        *(float(accuracy_score(truth, own)) for own in guesses),
        *(float(f1_score(truth, own, labels=np.unique(truth), average="macro")) for own in guesses),
    )


def reporting(progress: Progress, doing: str) -> Advance:
    return lambda share: progress(doing, share)
