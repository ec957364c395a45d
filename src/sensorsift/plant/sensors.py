"""A sensor's catalog entry."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from sensorsift.errors import BadInput
from sensorsift.plant.time import DAY
from sensorsift.plant.units import standard_unit

LONGEST_HOLD = 31 * DAY
LONGEST_NAME = 500
NONE = "none"
"""As a driver or covariate: use none, and suggest none."""


class Kind(StrEnum):
    ANALOGUE = "analogue"
    STATE = "state"
    COUNTER = "counter"
    ANGLE = "angle"
    SETPOINT = "setpoint"


@dataclass(frozen=True)
class Sensor:
    name: str
    id: int = 0
    description: str = ""
    unit: str = ""
    kind: Kind = Kind.ANALOGUE
    asset: str = ""
    group: str = ""
    driver: str = ""
    covariates: tuple[str, ...] = ()
    rated: float | None = None
    low: float | None = None
    high: float | None = None
    min_change: float | None = None
    hold: int | None = None
    aliases: tuple[str, ...] = ()
    formula: str = ""
    source: str = ""
    """The attached table that holds its readings, under the name `tag`."""
    tag: str = ""

    @property
    def peer_group(self) -> str:
        """The catalog's group; without one, sensors of one unit are comparable."""
        return self.group or standard_unit(self.unit) or "no unit"

    @property
    def words(self) -> frozenset[str]:
        """The lower-case words of name and description: `WindDir_avg` has wind, dir and avg."""
        text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{self.name} {self.description}")
        return frozenset(re.findall(r"[^\W\d_]+", text.lower()))


def natural_order(name: str) -> tuple[str, str]:
    """A sort key that puts TC2 before TC10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.casefold()), name


def assets_of(sensors: Iterable[Sensor]) -> list[str]:
    return sorted({sensor.asset for sensor in sensors} - {""}, key=natural_order)


def checked_name(name: str) -> str:
    if not name.strip():
        raise BadInput("the sensor's name is empty. Fill it in.")
    if len(name) > LONGEST_NAME or re.search(r"[\0\r\n]", name):
        raise BadInput(f"a sensor needs a name of one line and at most {LONGEST_NAME} characters.")
    return name.strip()
