"""What a user can say about a file where the file itself is ambiguous."""

from dataclasses import dataclass
from enum import StrEnum
from zoneinfo import ZoneInfo


class DateOrder(StrEnum):
    DAY_FIRST = "dayfirst"
    MONTH_FIRST = "monthfirst"
    YEAR_FIRST = "yearfirst"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


class QualityCodes(StrEnum):
    OPC_DA = "opc-da"
    OPC_UA = "opc-ua"
    ONE_GOOD = "one-good"
    ZERO_GOOD = "zero-good"


@dataclass(frozen=True)
class ReadOptions:
    zone: ZoneInfo
    """Of the times that carry no offset."""
    keys: tuple[str, ...] = ()
    """Columns that say which asset or sensor a row belongs to."""
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    quality: QualityCodes | None = None
    encoding: str | None = None
    sheet: str | None = None
    keep_last: bool = False
    """Where a sensor has two different readings at one time, keep the later row and count the other."""
