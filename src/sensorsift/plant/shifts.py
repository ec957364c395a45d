"""Shifts on the plant's wall clock, so that a night with a clock change lasts 7 or 9 hours."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from sensorsift.errors import BadInput
from sensorsift.plant.time import Period, from_datetime, to_datetime


def parse_starts(text: str) -> tuple[time, ...]:
    starts = [
        re.fullmatch(r"([01]?\d|2[0-3])(?:[:.]([0-5]\d))?", word)
        for word in re.split(r"[,;\s]+", text.strip())
    ]
    if not all(starts) or len(starts) > 24:
        raise BadInput(
            f'"{text[:80]}" is not a pattern of shifts. Give the times at which they start: 06:00, 14:00, 22:00.'
        )
    return tuple(sorted({time(int(start[1]), int(start[2] or 0)) for start in starts if start}))


@dataclass(frozen=True)
class Shifts:
    zone: ZoneInfo
    starts: tuple[time, ...]

    def at(self, moment: int) -> Period:
        """The shift that holds this moment."""
        today = to_datetime(moment).astimezone(self.zone).date()
        days = (today + timedelta(days=offset) for offset in (-1, 0, 1))
        changes = [
            from_datetime(datetime.combine(day, start, self.zone)) for day in days for start in self.starts
        ]
        return Period(max(c for c in changes if c <= moment), min(c for c in changes if c > moment))

    def last(self, moment: int) -> Period:
        """The latest shift that is over at this moment."""
        return self.at(self.at(moment).start - 1)

    def __str__(self) -> str:
        return ", ".join(f"{start:%H:%M}" for start in self.starts)
