"""Reasons, in the sensor's own unit and in plant time."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from sensorsift.analytics.findings.suspects import Suspect
from sensorsift.plant.time import DAY, Period, show_length, to_datetime
from sensorsift.plant.units import show_value


@dataclass(frozen=True)
class Frame:
    """The period that is judged, and its grid."""

    period: Period
    origin: int
    step: int
    zone: ZoneInfo

    def time(self, step: int) -> int:
        return self.origin + step * self.step

    def clock(self, time: int) -> str:
        """With the date, unless that is the period's last."""
        moment, last = (to_datetime(own).astimezone(self.zone) for own in (time, self.period.end - 1))
        day = f"{moment.day} {moment:%b}{f' {moment.year}' * (self.period.end - time > 300 * DAY)} "
        return f"{day * (moment.date() != last.date())}{moment:%H:%M}"

    def until(self, last: int, patience: int) -> int | None:
        """None if that is so near the period's end that it may be going on."""
        return None if self.period.end - last <= patience else last

    def describe(self, odd: Suspect, scale: float, unit: str) -> str:
        size, start = show_value(abs(odd.size) * scale, unit, 2), self.clock(self.time(odd.onset))
        length, way = show_length(max(odd.length, 1) * self.step), "Rose" if odd.size > 0 else "Fell"
        back = "" if odd.end is None else f" until {self.clock(self.time(odd.end))}"
        if odd.kind == "noisy":
            before = (
                f", up from {show_value(odd.before * scale, unit, 2)}," if np.isfinite(odd.before) else ""
            )
            return f"Jitters by {size} a step{before} from {start}{back}"
        if odd.kind == "oscillation":
            return f"Swings by ±{size} every {length} from {start}{back}"
        if odd.kind == "step":
            return (
                f"Jumped {'up' if odd.size > 0 else 'down'} by {size} at {start}{back and ',' + back + ','}"
            )
        return f"{way} {size} in {length} from {start}{back and ', and stayed off' + back + ','}"


def listing(names: list[str], most: int = 3) -> str:
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
