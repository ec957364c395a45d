"""Shifts on the plant's wall clock, so that a night with a clock change lasts 7 or 9 hours."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from sensorsift.plant.time import Period, from_datetime, to_datetime

SHIFT_STARTS = (time(6), time(14), time(22))


def last_shift(moment: int, zone: ZoneInfo) -> Period:
    """The latest shift that is over at this moment."""
    today = to_datetime(moment).astimezone(zone).date()
    changes = [
        from_datetime(datetime.combine(today - timedelta(days=back), start, zone))
        for back in (2, 1, 0)
        for start in SHIFT_STARTS
    ]
    return Period(*[change for change in changes if change <= moment][-2:])
