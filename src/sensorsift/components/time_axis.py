"""A time axis in plant time.

It is a linear axis of UTC milliseconds with labels of our own. Plotly's date axis knows no time zones,
and would fold a trace back on itself in the hour that the clocks repeat.
"""

from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from sensorsift.components.graph import axis
from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.time import DAY, MINUTE, SECOND, Period, round_up, to_datetime

TICKS = 9


def positions(times: IntArray) -> FloatArray:
    return times / 1000


def _wall_clock(times: IntArray, zone: ZoneInfo) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(times.astype("M8[us]"), tz="UTC").tz_convert(zone)


def labels(times: IntArray, zone: ZoneInfo) -> list[str]:
    """For hovers."""
    wall = _wall_clock(times, zone).tz_localize(None).to_numpy()
    stamps = np.datetime_as_string(wall, "s" if (times % MINUTE).any() else "m")
    return [stamp.replace("T", " ") for stamp in stamps.tolist()]


def time_axis(period: Period, zone: ZoneInfo) -> dict[str, Any]:
    step = round_up(period.length / TICKS)
    ticks = _ticks(period, step, zone)
    clock = "%H:%M" if step >= MINUTE else "%H:%M:%S" if step >= SECOND else "%H:%M:%S.%f"
    texts, before = [], ""
    for tick in ticks:
        upper, lower = (
            (f"{tick.day} {tick:%b}", f"{tick.year}")
            if step >= DAY
            else (f"{tick:{clock}}", f"{tick.day} {tick:%b}")
        )
        lower = f"{lower} {tick:%Z}"
        texts.append(upper if lower == before else f"{upper}<br>{lower}")
        before = lower
    return axis(
        type="linear",
        range=[period.start / 1000, period.end / 1000],
        tickvals=positions(ticks.as_unit("us").asi8),
        ticktext=texts,
        tickangle=0,
        showspikes=True,
        spikemode="across",
        spikesnap="cursor",
        spikethickness=-1,
        spikecolor="#868e96",
        spikedash="solid",
    )


def _ticks(period: Period, step: int, zone: ZoneInfo) -> pd.DatetimeIndex:
    """At round times of the wall clock."""
    start, end = (to_datetime(time).astimezone(zone) for time in (period.start, period.end))
    if step >= DAY:
        months = round(step / (30.4 * DAY))
        every = f"{months}MS" if months else f"{step // DAY}D"
        days = pd.date_range(start.date(), end.date(), freq=every)
        return days.tz_localize(zone, ambiguous=np.ones(len(days), bool), nonexistent="shift_forward")
    fine = min(step, 15 * MINUTE) if step % (15 * MINUTE) == 0 else min(step, 5 * MINUTE)
    candidates = _wall_clock(np.arange(period.start // fine * fine, period.end + 1, fine), zone)
    return candidates[candidates.tz_localize(None).as_unit("us").asi8 % step == 0]
