"""Times, durations and periods. All are whole microseconds; times count from 1970 in UTC."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sensorsift.errors import BadInput

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_DURATIONS = {"d": DAY, "h": HOUR, "min": MINUTE, "s": SECOND, "ms": 1000, "us": 1}
_SPELLED_OUT = {"day": "d", "hour": "h", "hr": "h", "minute": "min", "m": "min", "second": "s", "sec": "s"}

ROUND_DURATIONS = (
    *(n * 1000 for n in (1, 2, 5, 10, 20, 50, 100, 200, 500)),
    *(n * unit for unit in (SECOND, MINUTE) for n in (1, 2, 5, 10, 15, 20, 30)),
    *(n * HOUR for n in (1, 2, 3, 4, 6, 12)),
    *(n * DAY for n in (1, 2, 7, 14, 30, 91, 365)),
)


def to_datetime(time: int) -> datetime:
    return _EPOCH + int(time) * _MICROSECOND


def from_datetime(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


@dataclass(frozen=True)
class Period:
    """The times with start <= t < end."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def describe(self, zone: ZoneInfo) -> str:
        start, end = show_time(self.start, zone), show_time(self.end, zone)
        day = f"{show_date(self.start, zone)} "
        return f"{start} to {end.removeprefix(day)}"


ALL_TIME = Period(
    from_datetime(datetime(1900, 1, 1, tzinfo=UTC)), from_datetime(datetime(2200, 1, 1, tzinfo=UTC))
)


def parse_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadInput(f'"{name}" is not a time zone. Use a name such as Europe/Berlin or UTC.') from None


def parse_time(text: str, zone: ZoneInfo) -> int:
    """An ISO 8601 time. Without an offset it is plant time; a repeated hour means its first pass."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise BadInput(f'"{text}" is not a time. Write it as 2024-05-06 or 2024-05-06T14:00.') from None
    time = from_datetime(moment if moment.tzinfo else moment.replace(tzinfo=zone))
    if not ALL_TIME.start <= time <= ALL_TIME.end:
        raise BadInput(f'"{text}" is out of range. Use a time between the years 1900 and 2200.')
    return time


def parse_duration(text: str) -> int:
    """A duration with its unit, such as 30s, 1min, 2 hours or 7d."""
    match = re.fullmatch(r"(\d{1,9}(?:[.,]\d{1,9})?) *([a-z]+)", text.strip().lower())
    if match:
        word = match[2] if match[2] in _DURATIONS else match[2].removesuffix("s")
        duration = round(float(match[1].replace(",", ".")) * _DURATIONS.get(_SPELLED_OUT.get(word, word), 0))
        if 0 < duration <= ALL_TIME.length:
            return duration
    raise BadInput(f'"{text}" is not a duration. Write it with a unit, as 30s, 1min, 2h or 7d.')


def show_duration(duration: int) -> str:
    """Exact, in the largest unit that divides it; `parse_duration` reads it back."""
    name, unit = next((name, unit) for name, unit in _DURATIONS.items() if duration % unit == 0)
    return f"{duration // unit} {name}"


def show_time(time: int, zone: ZoneInfo) -> str:
    moment = to_datetime(time).astimezone(zone)
    return f"{moment.day} {moment:%b %Y %H:%M %Z}"


def show_date(time: int, zone: ZoneInfo) -> str:
    moment = to_datetime(time).astimezone(zone)
    return f"{moment.day} {moment:%b %Y}"


def iso(time: int) -> str:
    return to_datetime(time).isoformat().replace("+00:00", "Z")


def round_up(duration: float) -> int:
    """The smallest round duration that is at least this long."""
    return next((step for step in ROUND_DURATIONS if step >= duration), ROUND_DURATIONS[-1])


def show_length(duration: float) -> str:
    """Roughly, as one would say it: 40 minutes, 3.5 hours."""
    units = (("day", DAY, 2), ("hour", HOUR, 2), ("minute", MINUTE, 2), ("second", SECOND, 0))
    name, count = next((name, duration / unit) for name, unit, least in units if duration >= least * unit)
    text = f"{count:.0f}" if count >= 10 else f"{count:.2g}"
    return f"{text} {name}{'' if text == '1' else 's'}"
