import numpy as np
import pytest
from scipy.stats import qmc

from sensorsift.analytics.generation import classical, evenness, gpnn, network
from sensorsift.analytics.generation.drawing import share_out
from sensorsift.analytics.generation.neighbours import is_sparse
from sensorsift.analytics.generation.quality import assess
from sensorsift.analytics.generation.results import Method, Mix, Options
from sensorsift.analytics.generation.splicing import Joins
from sensorsift.analytics.generation.stages import fit_growth
from sensorsift.analytics.generation.tables import draw_values
from sensorsift.analytics.generation.trial import run_trial
from tests.samples import growing_fault, ring, square


def drawn(values, count, method=Method.GPNN, **options):
    return draw_values(values, np.zeros(len(values), int), Options(count, method, **options), lambda _: None)[
        0
    ]


def test_gpnn_learns_a_ring_and_is_seeded():
    old = ring(width=0.01).to_numpy()
    untrained, trained = (drawn(old, 200, training_steps=steps) for steps in (50, 900))
    astray = [np.abs(np.hypot(*new.T) - 1) for new in (untrained, trained)]
    assert astray[1].mean() < astray[0].mean() / 1.5
    assert (astray[1] < 0.1).mean() > 0.97
    assert np.array_equal(untrained, drawn(old, 200, training_steps=50))
    assert not np.array_equal(untrained, drawn(old, 200, training_steps=50, seed=1))


def test_gpnn_evens_out_a_uniform_table_without_copying_it():
    old = square(seed=1)[["x1", "x2"]].to_numpy()
    new = drawn(old, 400, training_steps=500)
    assert qmc.discrepancy(np.vstack([old, new]), method="L2-star") < 0.0129
    assert np.median(np.linalg.norm(new[:, None] - old, axis=2).min(1)) > 0.01


def test_the_network_learns_a_planted_step():
    rng = np.random.default_rng(0)
    anchors = rng.choice([-1, 1], (500, 2))
    steps = anchors[:, ::-1] + rng.normal(0, 0.1, (500, 2))
    pairs = network.Pairs(*(np.float32(own) for own in (anchors, np.ones((500, 1)), steps)))
    generator = network.train(pairs, np.eye(2), 700, rng, lambda _: None)
    made = generator.steps(anchors, np.ones((500, 1)), rng.normal(size=(500, 2)))
    assert np.abs(made - anchors[:, ::-1]).mean() < 0.25
    assert all(type(weights) is np.ndarray for weights in generator.weights.values())


def test_correlated_features_share_a_group():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 100))
    first, second, third = gpnn.group_features(np.c_[a, b, noise / 10 - a])
    assert first == third != second


def test_the_thin_end_of_a_table_is_sparse():
    points = np.r_[np.linspace(0, 0.1, 75), np.linspace(0.2, 1, 25)][:, None]
    assert np.flatnonzero(is_sparse(points)).tolist() == list(range(75, 100))


def test_candidate_sets_are_ranked_as_scipy_would():
    kept, one, other = np.split(np.random.default_rng(0).random((30, 3)), [20, 25])
    ours = [evenness.added_discrepancy(kept, new) for new in (one, other)]
    theirs = [qmc.discrepancy(np.vstack([kept, new]), method="L2-star") ** 2 for new in (one, other)]
    assert np.diff(ours) == pytest.approx(np.diff(theirs))


def test_mega_trend_diffusion_by_hand():
    """Centre 2, variance 3, two values below and one above; -2 ln(1e-20) is 92.103."""
    expected = (2 - 2 / 3 * (92.103 * 3 / 2) ** 0.5, 2, 2 + 1 / 3 * (92.103 * 3) ** 0.5)
    assert classical.diffusion_bounds(np.array([0.5, 0.5, 3.5])) == pytest.approx(expected, abs=1e-3)


def test_the_classical_methods_have_their_known_shapes():
    line = np.linspace(0, 1, 50)[:, None] * [1, 2]
    off = {m: np.abs(drawn(line, 100, m) @ [2, -1]).mean() for m in (Method.SMOTE, Method.TTD, Method.MTD)}
    assert off[Method.SMOTE] < 1e-9 < off[Method.TTD] < off[Method.MTD] / 2
    cells = np.sort(drawn(line[:, :1], 4, Method.CVT)[:, 0])
    assert cells == pytest.approx([1 / 8, 3 / 8, 5 / 8, 7 / 8], abs=0.1)


@pytest.mark.parametrize(
    ("mix", "shares"), [(Mix.EVEN, [5, 5]), (Mix.RAREST, [2, 8]), (Mix.ORIGINAL, [8, 2])]
)
def test_the_count_is_shared_among_classes(mix, shares):
    assert share_out(10, np.array([8, 2]), mix) == shares


def test_quality_by_hand():
    """The new points are the lower half of 0 to 19, moved by a quarter. Of the upper half, 10 to 12 reach them."""
    old = np.arange(20.0)[:, None]
    quality, _ = assess([old], [old[:10] + 0.25], ["x"], 1)
    assert quality.nearest_original == pytest.approx(0.25 / 19)
    assert quality.emd == pytest.approx((4.75 + 2 * 0.25 / 20) / 19)
    scores = quality.completeness, quality.coverage, quality.overlap, quality.recognition
    assert scores == pytest.approx((0.5, 13 / 20, 0.5, 1))


def test_samples_of_the_wrong_class_are_not_recognised_and_a_turned_correlation_shows():
    rising = np.linspace(0, 1, 10)[:, None] * [1, 1]
    assert assess([rising, rising + 9], [rising + 9, rising], ["a", "b"], 2)[0].recognition == 0
    assert assess([rising], [rising * [1, -1]], ["a", "b"], 2)[0].correlation_change == pytest.approx(2)


def test_the_trial_holds_samples_out_from_the_generator_and_notices_harm():
    classes, seen_counts = np.arange(12) % 2, np.zeros(12)
    features = classes[:, None] * 1.0

    def mislabel(seen, _):
        seen_counts[seen] += 1
        return features[seen].repeat(9, 0), 1 - classes[seen].repeat(9)

    trial = run_trial(features, classes, mislabel, 0, lambda *_: None)
    assert (trial.accuracy_without, trial.accuracy_with) == (1, 0)
    assert (seen_counts == 2).all()


def test_the_stage_fit_finds_a_planted_growth():
    growth = fit_growth(growing_fault())
    assert (growth.middle, np.exp(growth.log_rate)) == pytest.approx((0.6, 12), rel=0.08)
    assert growth.rise == pytest.approx([10, 30], rel=0.05)
    assert np.unique(growth.stages(100)).tolist() == [0, 1, 2, 3, 4]


def test_a_join_may_not_part_channels_that_move_together():
    joins = Joins([growing_fault()])
    assert joins.allow(np.array([[0.4, 0.8], [0.4, -0.8]])).tolist() == [True, False]
