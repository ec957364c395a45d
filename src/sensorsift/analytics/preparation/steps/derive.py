"""Add columns that are worked out from the others. A window with a gap gives a gap."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from sensorsift.analytics.preparation.declaring import (
    Apply,
    RowList,
    Rows,
    Stage,
    about,
    step,
)
from sensorsift.analytics.preparation.results import (
    UNMEASURED,
    Table,
    check_size,
)
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray

Window = Annotated[Rows, about("The latest rows that each value is of.")]
Statistic = Literal["mean", "std", "min", "max", "median"]


def _make_room(table: Table, more: int) -> None:
    check_size(len(table), len(table.names) * (1 + more))


def _side_by_side(parts: Sequence[Any]) -> Any:
    return parts[0] if len(parts) == 1 else np.concatenate([np.asarray(part).T for part in parts]).T


def _at_least(window: int, rows: int) -> None:
    if window < rows:
        raise BadInput(f"`window` needs at least {rows} rows, and has {window}.")


def lagged(table: Table, by: Sequence[int]) -> Table:
    _make_room(table, len(by))
    values = np.empty((len(table), len(by) * len(table.names)), order="F")
    marks = np.empty_like(values, np.uint8)
    for lag, own, own_marks in zip(by, np.hsplit(values, len(by)), np.hsplit(marks, len(by)), strict=True):
        earlier = slice(max(len(table) - lag, 0))
        own[:lag], own[lag:] = np.nan, table.values[earlier]
        own_marks[:lag], own_marks[lag:] = UNMEASURED, table.marks[earlier]
    return table.derived([f"lag {lag}" for lag in by], values, marks)


@step(Stage.DERIVE, causal=True)
def lags(train: Table, by: Annotated[RowList, about("How far back each one looks.")] = (1,)) -> Apply:
    """Add earlier values."""
    return partial(lagged, by=by)


@step(Stage.DERIVE, causal=True)
def rolling(
    train: Table,
    window: Window = 10,
    statistics: Annotated[tuple[Statistic, ...], about("A column for each.")] = ("mean", "std"),
) -> Apply:
    """Add moving statistics."""

    def apply(table: Table) -> Table:
        _make_room(table, len(statistics))
        parts = [table.frame.rolling(window).agg(statistic) for statistic in statistics]
        return table.derived([f"{statistic} {window}" for statistic in statistics], _side_by_side(parts))

    return apply


@step(Stage.DERIVE, causal=True)
def products(train: Table, squares: Annotated[bool, about("Also each with itself.")] = False) -> Apply:
    """Add the product of every pair. It takes up to 100 sensors."""
    if not 2 - squares <= len(train.names) <= 100:
        raise BadInput(
            f"It takes 2 to 100 sensors, and has {len(train.names):,}. Choose them with `sensors`."
        )
    left, right = np.triu_indices(len(train.names), 1 - squares)
    names = [
        f"{train.names[a]} × {train.names[b]}" for a, b in zip(left.tolist(), right.tolist(), strict=True)
    ]

    def apply(table: Table) -> Table:
        check_size(len(table), len(table.names) + len(names))
        values, marks = (
            table.values[:, left] * table.values[:, right],
            table.marks[:, left] | table.marks[:, right],
        )
        return replace(table, names=names, values=values, marks=marks, catalog={})

    return apply


def _by_window(
    window: int, hop: int, suffixes: list[str], measure: Callable[[FloatArray], FloatArray]
) -> Apply:
    """`measure` turns sensors x windows x rows into suffixes x sensors x windows.

    A window's figures stand from its last row until the next window ends.
    """

    def apply(table: Table) -> Table:
        _make_room(table, len(suffixes))
        figures = np.full((len(suffixes) * len(table.names), 1), np.nan)
        if len(table) >= window:
            windows = np.lib.stride_tricks.sliding_window_view(table.values.T, window, axis=1)[:, ::hop]
            parts = np.array_split(windows, windows.size // 10**6 + 1)  # that stay in the processor's cache
            measured = np.concatenate(
                [measure(own - own.mean(axis=2, keepdims=True)) for own in parts if len(own)], axis=1
            )
            figures = np.c_[figures, measured.reshape(len(figures), -1)]
        latest = np.maximum((np.arange(len(table)) - window + 1) // hop + 1, 0)
        return table.derived(suffixes, figures.take(latest, axis=1).T)

    return apply


@step(Stage.DERIVE, causal=True)
def fft_bands(
    train: Table, window: Window = 64, bands: Annotated[int, about("Of equal width.", ge=1, le=64)] = 4
) -> Apply:
    """Add each window's variance by band of frequency, from slow to fast."""
    from scipy import signal

    _at_least(window, 2 * bands)
    firsts = 1 + np.arange(bands) * (window // 2) // bands

    def measure(windows: FloatArray) -> FloatArray:
        power = signal.periodogram(windows, detrend=False, scaling="spectrum")[1]
        return np.moveaxis(np.add.reduceat(power, firsts, axis=2), 2, 0)

    return _by_window(window, window, [f"band {band + 1}" for band in range(bands)], measure)


@step(Stage.DERIVE, causal=True)
def stft(train: Table, window: Window = 8) -> Apply:
    """Add the amplitude at each whole number of cycles per window, from Hann windows that overlap by half."""
    from scipy import fft, signal

    _at_least(window, 4)
    _make_room(train, window // 2)
    taper, cycles = signal.get_window("hann", window), np.arange(1, window // 2 + 1)
    scale = np.where(2 * cycles == window, 1, 2) / taper.sum()
    return _by_window(
        window,
        window // 2,
        [f"{count} cycles in {window}" for count in cycles],
        lambda windows: np.moveaxis(np.abs(fft.rfft(windows * taper))[..., 1:] * scale, 2, 0),
    )


@step(Stage.DERIVE, causal=False)
def hilbert_envelope(train: Table) -> Apply:
    """Add the envelope of the swing about the training mean."""
    from scipy import signal

    means = train.frame.mean().to_numpy()

    def apply(table: Table) -> Table:
        _make_room(table, 1)
        swing, gaps = table.values - means, np.isnan(table.values)
        swing[gaps] = 0
        envelope = np.abs(signal.hilbert(swing.T)).T
        envelope[gaps] = np.nan
        return table.derived(["envelope"], envelope)

    return apply


@step(Stage.DERIVE, causal=True)
def wavelet_energies(
    train: Table,
    window: Window = 64,
    levels: Annotated[int, about("Level 1 is the fastest.", ge=1, le=12)] = 3,
    wavelet: Annotated[Literal["haar", "db2", "db4", "sym4", "coif1"], about("Its shape.")] = "db2",
) -> Apply:
    """Add each window's variance by level of wavelet detail."""
    import pywt

    _at_least(window, 2**levels)

    def measure(windows: FloatArray) -> FloatArray:
        details = pywt.wavedec(windows, wavelet, "periodization", levels)[:0:-1]
        return np.stack([np.square(detail).sum(axis=2) / window for detail in details])

    return _by_window(window, window, [f"wavelet {level + 1}" for level in range(levels)], measure)


def _moving(name: str, window: int, measure: Callable[[pd.DataFrame], pd.DataFrame]) -> Apply:
    def apply(table: Table) -> Table:
        _make_room(table, 1)
        return table.derived([f"{name} {window}"], measure(table.frame))

    return apply


def _root_mean_square(frame: pd.DataFrame, window: int) -> pd.DataFrame:
    return np.sqrt(np.square(frame).rolling(window).mean())


@step(Stage.DERIVE, causal=True)
def rms(train: Table, window: Window = 10) -> Apply:
    """Add the moving root mean square."""
    return _moving("rms", window, partial(_root_mean_square, window=window))


@step(Stage.DERIVE, causal=True)
def kurtosis(train: Table, window: Window = 30) -> Apply:
    """Add the moving excess kurtosis, which is 0 for normal noise."""
    _at_least(window, 4)
    means = train.frame.mean().fillna(0)  # fourth powers of the level would drown the noise
    return _moving("kurtosis", window, lambda frame: (frame - means).rolling(window).kurt())


@step(Stage.DERIVE, causal=True)
def crest_factor(train: Table, window: Window = 30) -> Apply:
    """Add the moving peak over the moving root mean square."""
    return _moving("crest", window, lambda f: f.abs().rolling(window).max() / _root_mean_square(f, window))
