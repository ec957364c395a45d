"""Read a column of times in any usual spelling."""

import re
from collections.abc import Callable, Iterator
from datetime import timedelta, timezone, tzinfo
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sensorsift.plant.arrays import BoolArray, IntArray
from sensorsift.plant.time import ALL_TIME, DAY, HOUR, MINUTE, SECOND
from sensorsift.store.files.options import DateOrder
from sensorsift.store.files.tables import Table

NO_TIME = np.iinfo(np.int64).min
DAY_NUMBER_OF_1970 = 25_569

_MONTH_NAMES = (
    "jan|jän|ene|gen feb|fév mar|mär|mrz|mrt apr|avr|abr may|mai|mei jun|juin jul|juil aug|aoû|ago sep|set "
    "oct|okt|out nov dec|dez|déc|dic"
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES.split(), 1) for name in names.split("|")}
# Only abbreviations that mean one thing the world over.
_ZONE_HOURS = {
    "z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3,
    "est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "jst": 9,
}  # fmt: skip
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-zéû]*"
_BETWEEN = r"(?:[-/.]|[.,]? )"
_OFFSET = r"[+-]\d{1,2}(?::?\d{2})?"
CLOCK = (
    r"(?P<hour>\d{1,2})[:.](?P<minute>\d{2})(?:[:.](?P<second>\d{2})(?:[.,:](?P<fraction>\d{1,9}))?)?"
    r" ?(?P<half>[ap]\.?m\.?)?"
)
STAMP = (
    rf"^(?:[a-z]{{2,10}}\.?,? )??(?P<a>\d{{1,4}}|{_MONTH})(?P<dash>{_BETWEEN})(?P<b>\d{{1,2}}|{_MONTH}){_BETWEEN}"
    rf"(?P<c>\d{{1,4}})(?:[t ,_-]+{CLOCK} ?(?P<zone>[a-z]{{1,4}})?(?P<offset>{_OFFSET})?)?$"
)
_COMPACT = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)"
_REWRITES = (
    (r"[\s\x{a0}\x{202f}]+", " "),
    (rf"{_COMPACT}[t _]?(\d\d)(\d\d)(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (rf"{_COMPACT}[t _]?(\d\d)(\d\d)($|[z+-])", r"\1-\2-\3 \4:\5\6"),
    (rf"{_COMPACT}($|[t ])", r"\1-\2-\3\4"),
)
_NUMBER = r"^\d+(?:[.,]\d+)?(?:e\+?\d+)?$"


def looks_like_time(cell: str) -> bool:
    text = " ".join(cell.lower().split())
    match = re.match(STAMP, text)
    if match:
        return len(match["a"]) == 4 or len(match["c"]) in (2, 4)
    return bool(re.match(rf"{_COMPACT}[t _]\d\d", text))


def looks_like_time_number(cell: str) -> bool:
    """Seconds to nanoseconds since 1970, a spreadsheet's day number, or a date written without marks."""
    if not re.match(_NUMBER, cell.lower()):
        return False
    number = float(cell.replace(",", "."))
    return bool(_from_number(np.array([number]))[0][0] != NO_TIME or re.fullmatch(_COMPACT, cell))


def zone_in_header(header: str) -> tzinfo | None:
    """`Time (UTC)` or `Time, GMT+01:00` says what its times are."""
    match = re.search(rf"(?<![a-z])(?:utc|gmt) ?({_OFFSET})?", header.lower())
    offset = _offset(match[1] or "") if match else DAY
    return timezone(timedelta(microseconds=offset)) if abs(offset) < DAY else None


def _offset(text: str) -> int:
    match = re.fullmatch(r"([+-])(\d{1,2}):?(\d{2})?", text)
    size = int(match[2]) * HOUR + int(match[3] or 0) * MINUTE if match else 0
    return -size if text.startswith("-") else size


class Times(NamedTuple):
    utc: IntArray
    """NO_TIME where the cell holds no time."""
    second_pass: IntArray
    """Differs from `utc` only in the hour that the clocks repeat."""


class TimeReader:
    def __init__(
        self,
        table: Table,
        zone: tzinfo,
        order: DateOrder | None,
        whole_column: Callable[[], Iterator[pa.Array]],
    ) -> None:
        self.table, self.zone, self.order, self._whole_column = table, zone, order, whole_column

    def read(self, cells: pa.Array, lines: IntArray) -> Times:
        encoded = cells if pa.types.is_dictionary(cells.type) else pc.dictionary_encode(cells)
        distinct = encoded.dictionary
        index = encoded.indices.cast(pa.int64()).fill_null(len(distinct)).to_numpy()

        def refuse(which: BoolArray, cause: str) -> None:
            if (rows := np.append(which, False)[index]).any():
                text = str(distinct[index[rows.argmax()]].as_py()).strip()
                raise self.table.refusal(lines[rows.argmax()], f'"{text}" {cause}')

        times, is_local = self._parse(distinct, refuse)
        known = times != NO_TIME
        refuse(
            known & ((times < ALL_TIME.start + DAY) | (times > ALL_TIME.end - DAY)),
            "is not between 1900 and 2200.",
        )
        first, second = times.copy(), times.copy()
        if (local := is_local & known).any():
            wall = pd.DatetimeIndex(times[local].astype("M8[us]"))
            passes = [
                wall.tz_localize(self.zone, ambiguous=np.full(len(wall), summer), nonexistent="NaT").asi8
                for summer in (True, False)
            ]
            first[local], second[local] = np.minimum(*passes), np.maximum(*passes)
            refuse(
                local & (first == NO_TIME),
                f"does not exist in {self.zone}: the clocks skip that hour. If the logger ignores summer time, "
                "pass its fixed zone, such as --tz UTC, or --tz Etc/GMT-1 for UTC+1.",
            )
        return Times(np.append(first, NO_TIME)[index], np.append(second, NO_TIME)[index])

    def _parse(self, cells: pa.Array, refuse: Callable[[BoolArray, str], None]) -> tuple[IntArray, BoolArray]:
        """Microseconds, and whether they are on the wall clock and not yet UTC."""
        if pa.types.is_timestamp(cells.type):
            return _micros(cells, cells.type.tz), np.full(len(cells), cells.type.tz is None)
        text = cells.cast(pa.string())
        for zone in ("UTC", None):
            try:
                if not pc.any(pc.utf8_is_digit(text[:1])).as_py():
                    return _micros(text.cast(pa.timestamp("us", zone)), zone), np.full(
                        len(cells), zone is None
                    )
            except pa.ArrowInvalid:
                continue  # not plain ISO 8601 of this sort
        text = _tidy(text)
        times, is_local = np.full(len(text), NO_TIME), np.ones(len(text), bool)
        if (numeric := _mask(pc.match_substring_regex(text, _NUMBER))).any():
            digits = pc.replace_substring(text.filter(numeric), ",", ".")
            whole = pc.all(pc.match_substring_regex(digits, r"^[0-8]?\d{1,18}$")).as_py()
            times[numeric], is_local[numeric] = _from_number(
                digits.cast("int64" if whole else "double").to_numpy()
            )
        parts = pc.extract_regex(text, STAMP)
        if (spelled := _mask(parts.is_valid())).any():
            fields = _Fields(parts.filter(spelled))

            def refuse_spelled(which: BoolArray, cause: str) -> None:
                refuse(np.isin(np.arange(len(text)), np.flatnonzero(spelled)[which]), cause)

            if self.order is None and fields.is_open.any():
                self.order = fields.order() or self._order_from_whole_column()
                if self.order is None:
                    refuse_spelled(fields.is_open, fields.doubt())
            times[spelled], is_local[spelled] = fields.times(self.order)
        return times, is_local

    def _order_from_whole_column(self) -> DateOrder | None:
        for cells in self._whole_column():
            parts = pc.extract_regex(_tidy(pc.unique(cells).cast(pa.string())), STAMP).drop_null()
            if len(parts) and (order := _Fields(parts).order()):
                return order
        return None


class _Fields:
    """Times taken apart by `STAMP`. The date's three fields are a, b and c."""

    def __init__(self, parts: pa.StructArray) -> None:
        self.parts = parts
        self.a, self.b, self.c = (self._each(name, _number_or_month) for name in "abc")
        self.year_first = self._each("a", lambda text: text.isdigit() and len(text) == 4) > 0
        self.month_first, self.month_second = (self._each(name, str.isalpha) > 0 for name in "ab")
        self.is_open = ~(self.year_first | self.month_first | self.month_second)

    def _each(self, field: str, convert: Callable[[str], int]) -> IntArray:
        encoded = pc.dictionary_encode(self.parts.field(field))
        converted = np.array([convert(text) for text in encoded.dictionary.to_pylist()], np.int64)
        return converted[encoded.indices.to_numpy()]

    def _year_could_lead(self) -> bool:
        """In 24-05-06, 24-05-07 it is the last field that counts the days."""
        a, c = self.a[self.is_open], self.c[self.is_open]
        return bool(
            c.max() <= 31 and (len(set(c)) > len(set(a)) or self.parts.field("dash")[0].as_py() == "-")
        )

    def order(self) -> DateOrder | None:
        if not self.is_open.any() or self._year_could_lead():
            return None
        if (self.a[self.is_open] > 12).any():
            return DateOrder.DAY_FIRST
        return DateOrder.MONTH_FIRST if (self.b[self.is_open] > 12).any() else None

    def doubt(self) -> str:
        if self._year_could_lead():
            return "could begin with the day, the month or the year. Pass --dayfirst, --monthfirst or --yearfirst."
        a, b = self.a[self.is_open][0], self.b[self.is_open][0]
        return f"could be day {a} of month {b}, or day {b} of month {a}. Pass --dayfirst or --monthfirst."

    def times(self, order: DateOrder | None) -> tuple[IntArray, BoolArray]:
        year_first = self.year_first | (self.is_open & (order is DateOrder.YEAR_FIRST))
        month_first = self.month_first | (self.is_open & (order is DateOrder.MONTH_FIRST))
        year = np.where(year_first, self.a, self.c)
        year += np.select([year >= 100, year < 70], [0, 2000], 1900)
        month = np.where(month_first, self.a, self.b)
        day = np.select([year_first, month_first], [self.c, self.b], self.a)
        months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
        dates = months.astype("M8[D]") + (day - 1)
        hour, minute, second = (
            self._each(name, lambda text: int(text or 0)) for name in ("hour", "minute", "second")
        )
        half = self._each("half", lambda text: {"a": 0, "p": 12}.get(text[:1], -1))
        clock = np.where(half < 0, hour, hour % 12 + half) * HOUR + minute * MINUTE + second * SECOND
        clock += (
            pc.utf8_slice_codeunits(pc.utf8_rpad(self.parts.field("fraction"), 6, "0"), 0, 6)
            .cast("int64")
            .to_numpy()
        )
        zone = self._each("zone", lambda text: _ZONE_HOURS.get(text, 99) if text else 0)
        valid = (month >= 1) & (month <= 12) & (dates.astype("M8[M]") == months) & (zone != 99)
        valid &= (minute < 60) & (second < 60) & (clock <= DAY)
        times = dates.astype(np.int64) * DAY + clock - zone * HOUR - self._each("offset", _offset)
        return np.where(valid, times, NO_TIME), self._each("zone", len) + self._each("offset", len) == 0


def _number_or_month(text: str) -> int:
    return int(text) if text.isdigit() else MONTHS.get(text[:4], MONTHS.get(text[:3], 0))


def _tidy(text: pa.Array) -> pa.Array:
    text = pc.utf8_lower(pc.utf8_trim(text, ' \t"\u00a0'))
    for pattern, replacement in _REWRITES:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _mask(flags: pa.Array) -> BoolArray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def _micros(times: pa.Array, zone: str | None) -> IntArray:
    return times.cast(pa.timestamp("us", zone), safe=False).cast(pa.int64()).fill_null(NO_TIME).to_numpy()


def _from_number(numbers: np.ndarray) -> tuple[IntArray, BoolArray]:
    """The size tells the unit: only one of them puts the time between 1980 and 2096."""
    times = np.full(len(numbers), NO_TIME)
    for scale in (1, 10**3, 10**6, 10**9):
        fits = (numbers >= 3.2e8 * scale) & (numbers < 4e9 * scale)
        whole, part = np.divmod(numbers[fits], scale)
        times[fits] = whole.astype(np.int64) * SECOND + np.rint(part * (SECOND / scale)).astype(np.int64)
    is_day_number = (numbers >= 29_000) & (numbers < 72_000)
    # A spreadsheet counts days from 30 December 1899, in too few digits for more than whole seconds.
    times[is_day_number] = (
        np.rint((numbers[is_day_number] - DAY_NUMBER_OF_1970) * 86_400).astype(np.int64) * SECOND
    )
    return times, is_day_number
