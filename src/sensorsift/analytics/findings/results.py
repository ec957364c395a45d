"""A finding."""

import math
from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    INSTRUMENT = "instrument"
    PROCESS = "process"
    FEED = "feed"
    UNCLEAR = "unclear"


HEALTH = "health"
"""The kind of a saved baseline's fault, which is of a whole asset."""

URGENT = 60
"""From this score on."""

_URGENCY = {Verdict.PROCESS: 70, Verdict.FEED: 65, Verdict.UNCLEAR: 45, Verdict.INSTRUMENT: 35}


@dataclass(frozen=True)
class Finding:
    sensors: tuple[str, ...]
    """The one that shows it best comes first."""
    verdict: Verdict
    kind: str
    since: int
    until: int | None
    """None while it goes on."""
    strength: float
    """How many times the evidence exceeds what it takes to be a finding."""
    reason: str
    past_limit: bool = False
    event: str = ""
    """The logged event that it falls within."""

    @property
    def score(self) -> float:
        """From 0 to 100. What may harm the plant comes before what blinds us, and that before one bad sensor."""
        score = (
            _URGENCY[self.verdict] + 15 * self.past_limit + min(2.5 * math.log2(max(self.strength, 1)), 15)
        )
        return round((score - 15 * (self.until is not None)) * (0.1 if self.event else 1), 2)

    @property
    def family(self) -> str:
        return "feed" if self.verdict is Verdict.FEED else HEALTH if self.kind == HEALTH else "fault"

    def is_same_as(self, other: "Finding") -> bool:
        """A fault's kind can change as it goes on, so a shared sensor is enough."""
        return self.family == other.family and not set(self.sensors).isdisjoint(other.sensors)
