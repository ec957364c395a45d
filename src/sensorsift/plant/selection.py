"""Which sensors and which period a user asked for, as options or in a page's address."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self
from zoneinfo import ZoneInfo

from sensorsift.plant.time import iso, parse_duration, parse_time, show_duration

Query = Mapping[str, Sequence[str]]
"""The parameters of an address. Each can stand several times."""

LAST_SHIFT = "shift"


def first(query: Query, name: str, default: str = "") -> str:
    return next(filter(None, query.get(name, ())), default)


def every(query: Query, name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, query.get(name, ()))))


@dataclass(frozen=True)
class Selection:
    sensors: tuple[str, ...] = ()
    """Names or globs."""
    group: str = ""
    assets: tuple[str, ...] = ()
    start: int | None = None
    end: int | None = None
    last: str = ""
    """A duration that ends at the newest reading, or `shift`."""
    step: int | None = None

    @classmethod
    def parse(cls, query: Query, zone: ZoneInfo) -> Self:
        start, end, step = (first(query, name) for name in ("from", "to", "step"))
        return cls(
            every(query, "sensors"),
            first(query, "group"),
            every(query, "asset"),
            parse_time(start, zone) if start else None,
            parse_time(end, zone) if end else None,
            first(query, "last"),
            parse_duration(step) if step else None,
        )

    def as_query(self) -> dict[str, list[str]]:
        query = {
            "sensors": list(self.sensors),
            "group": [self.group],
            "asset": list(self.assets),
            "from": [] if self.start is None else [iso(self.start)],
            "to": [] if self.end is None else [iso(self.end)],
            "last": [self.last],
            "step": [show_duration(self.step).replace(" ", "")] if self.step else [],
        }
        return {name: values for name, values in query.items() if any(values)}
