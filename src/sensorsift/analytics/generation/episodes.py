"""New episodes of a fault: a growth curve like the originals', with generated segments spliced along it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.metrics import r2_score

from sensorsift.analytics.generation.columns import marked, spelled_like
from sensorsift.analytics.generation.drawing import Advance, draw, share_out
from sensorsift.analytics.generation.quality import MOST_SHOWN, assess
from sensorsift.analytics.generation.results import (
    LONGEST_EPISODE,
    MOST_ROWS,
    SYNTHETIC,
    Episode,
    Generated,
    Options,
    Progress,
)
from sensorsift.analytics.generation.scaling import in_ranges
from sensorsift.analytics.generation.splicing import SEGMENT, Joins, splice
from sensorsift.analytics.generation.stages import STAGES, Growth, fit_growth
from sensorsift.analytics.generation.trial import NO_TRIAL, reporting, run_trial
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray, IntArray

MOST_NEW = MOST_ROWS // LONGEST_EPISODE
POOL = 200
OWN_COLUMNS = ("episode", "kind", "stage", "seconds")


@dataclass(frozen=True)
class _Staged:
    episode: Episode
    growth: Growth


def generate_episodes(
    episodes: Sequence[Episode], channels: list[str], options: Options, progress: Progress
) -> Generated:
    """`options.count` episodes, each with as many rows as the shortest original has, up to 100."""
    if options.count > MOST_NEW:
        raise BadInput(f"The count is {options.count:,}. Ask for at most {MOST_NEW} episodes at a time.")
    channels = [f"{name} (sensor)" if name in (*OWN_COLUMNS, SYNTHETIC) else name for name in channels]
    length = min(LONGEST_EPISODE, *(len(own.values) for own in episodes))
    even = [replace(own, values=_resampled(own.values, length)) for own in episodes]
    old, kinds = _stacked(even), list(dict.fromkeys(own.kind for own in even))
    scaled = [replace(own, values=in_ranges(own.values, old)) for own in even]
    staged = [_Staged(own, fit_growth(own.values)) for own in scaled]
    new = _grow(staged, options, reporting(progress, "Learning"))
    values = old.min(0) + _stacked([own.episode for own in new]) * np.ptp(old, axis=0)
    made = np.column_stack([spelled_like(*column) for column in zip(old.T, values.T, strict=True)])
    rows = pd.concat([_outline(new, length), pd.DataFrame(made, columns=channels)], axis=1)
    progress("Measuring", None)
    quality, evidence = assess(
        [_stacked([own for own in even if own.kind == kind]) for kind in kinds],
        [made[rows["kind"] == kind] for kind in kinds],
        channels,
        len(channels),
    )
    shown = MOST_SHOWN // LONGEST_EPISODE * length
    evidence = replace(evidence, original=old[:shown], new=made[:shown], episode_length=length)

    def described(some: Sequence[_Staged]) -> tuple[FloatArray, IntArray]:
        return np.array([_features(own.episode) for own in some]), np.array(
            [kinds.index(o.episode.kind) for o in some]
        )

    def make(seen: IntArray, advance: Advance) -> tuple[FloatArray, IntArray]:
        return described(_grow([staged[index] for index in seen], options, advance))

    trial = run_trial(*described(staged), make, options.seed, progress)
    fit = np.mean(
        [r2_score(o.episode.values, o.growth.curve(length), multioutput="variance_weighted") for o in staged]
    )
    return Generated(marked(rows), quality, evidence, trial, [] if trial else [NO_TRIAL], curve_r2=float(fit))


def _stacked(episodes: Sequence[Episode]) -> FloatArray:
    return np.vstack([own.values for own in episodes])


def _resampled(values: FloatArray, length: int) -> FloatArray:
    """Whole rows are picked, as interpolating between them would smooth the noise away."""
    filled = pd.DataFrame(values).interpolate(limit_direction="both").to_numpy()
    return filled[np.linspace(0, len(values) - 1, length).round().astype(int)]


def _features(episode: Episode) -> FloatArray:
    return np.ravel([(part.mean(0), part.std(0)) for part in np.array_split(episode.values, STAGES)])


def _outline(new: Sequence[_Staged], length: int) -> pd.DataFrame:
    columns = (
        np.arange(1, len(new) + 1).repeat(length),
        np.repeat([own.episode.kind for own in new], length),
        np.concatenate([own.growth.stages(length) + 1 for own in new]),
        np.concatenate([np.linspace(0, own.episode.seconds, length).round(3) for own in new]),
    )
    return pd.DataFrame(dict(zip(OWN_COLUMNS, columns, strict=True)))


def _grow(originals: Sequence[_Staged], options: Options, advance: Advance) -> list[_Staged]:
    rng, length = np.random.default_rng(options.seed), len(originals[0].episode.values)
    kinds = list(dict.fromkeys(own.episode.kind for own in originals))
    families = [[own for own in originals if own.episode.kind == kind] for kind in kinds]
    counts = share_out(options.count, np.array([len(family) for family in families]), options.mix)
    new = []
    for family, count, pools in zip(
        families, counts, _segments(families, options, rng, advance), strict=True
    ):
        joins = Joins([_wobble(own) for own in family])
        for number in range(count):
            parent = family[number % len(family)]
            growth, seconds = _like(parent, family, rng)
            values = growth.curve(length) + splice(pools, growth.stages(length), joins, rng)
            new.append(_Staged(Episode(parent.episode.kind, seconds, values), growth))
    return new


def _wobble(own: _Staged) -> FloatArray:
    return own.episode.values - own.growth.curve(len(own.episode.values))


def _segments(
    families: Sequence[Sequence[_Staged]], options: Options, rng: np.random.Generator, advance: Advance
) -> list[dict[int, FloatArray]]:
    """For each kind and stage, new segments of what the growth curve leaves over."""
    real = [_real_segments(family, stage) for family in families for stage in range(STAGES)]
    everything = np.vstack(real)
    drawn = draw([in_ranges(own, everything) for own in real], [POOL] * len(real), options, rng, advance)
    pools = everything.min(0) + np.array(drawn) * np.ptp(everything, axis=0)
    return [dict(enumerate(own)) for own in pools.reshape(len(families), STAGES, POOL, SEGMENT, -1)]


def _real_segments(family: Sequence[_Staged], stage: int) -> FloatArray:
    """Those centred in the stage. A stage that is over in a moment borrows from the ones beside it."""
    found = []
    for own in family:
        windows = sliding_window_view(_wobble(own), SEGMENT, axis=0).swapaxes(1, 2)
        away = np.abs(own.growth.stages(len(own.episode.values)) - stage)[SEGMENT // 2 :][: len(windows)]
        found.append(windows[away <= np.sort(away)[SEGMENT]])
    return np.vstack(found).reshape(-1, found[0][0].size)


def _like(parent: _Staged, family: Sequence[_Staged], rng: np.random.Generator) -> tuple[Growth, float]:
    """A growth and duration on the way to the nearest other episode's, a little shifted and weakened."""
    others = [own for own in family if own is not parent] or [parent]
    other = min(others, key=lambda own: float(np.linalg.norm(own.episode.values - parent.episode.values)))
    share = rng.uniform(0, 0.5)
    ends = ((*astuple(own.growth), own.episode.seconds) for own in (parent, other))
    middle, log_rate, start, rise, seconds = (a + share * (b - a) for a, b in zip(*ends, strict=True))
    return Growth(middle + rng.uniform(-0.04, 0.04), log_rate, start, rise * rng.uniform(0.9, 1)), seconds
