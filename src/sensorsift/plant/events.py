"""What was going on: maintenance, trips, anode changes, and times out of service."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from sensorsift.plant.time import ALL_TIME, Period, show_time

MAINTENANCE, OUT_OF_SERVICE = "maintenance", "out of service"
USUAL_KINDS = (MAINTENANCE, "anode change", "tapping", "trip", OUT_OF_SERVICE, "event")


@dataclass(frozen=True)
class Event:
    time: int
    end: int | None = None
    asset: str = ""
    """Blank for the whole plant. A sensor's name stands for that sensor alone."""
    kind: str = "event"
    note: str = ""
    id: int = 0
    who: str = ""

    @property
    def until(self) -> int:
        """Without an end it is a moment, but an asset stays out of service."""
        if self.end is not None:
            return self.end
        return ALL_TIME.end if self.kind == OUT_OF_SERVICE else self.time

    def describe(self, zone: ZoneInfo) -> str:
        when = Period(self.time, self.end).describe(zone) if self.end else show_time(self.time, zone)
        return f"{self.kind}, {self.asset or 'whole plant'}, {when}{': ' + self.note if self.note else ''}"

    def touches(self, period: Period) -> bool:
        return self.time < period.end and self.until >= period.start


def standard_kind(kind: str) -> str:
    """The usual kinds in one spelling, since two of them change the analyses. Any other as it is."""
    plain = re.sub(r"[\s_-]+", " ", kind.lower()) or "event"
    return plain if plain in USUAL_KINDS else kind
