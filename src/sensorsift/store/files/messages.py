"""Read the readings in a JSON message."""

import math
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import orjson

from sensorsift.errors import BadInput
from sensorsift.plant.readings import Quality
from sensorsift.plant.sensors import checked_name
from sensorsift.plant.time import DAY, SECOND, parse_time
from sensorsift.store.database import now
from sensorsift.store.files.options import QualityCodes, ReadOptions
from sensorsift.store.files.quality import codes_shown_by, quality_code, quality_of

MOST_BYTES = 10**7
EXAMPLE = '{"sensor": "T1", "time": "2024-05-06T14:00:00Z", "value": 1.5}'
_SPELLINGS = {"name": "sensor", "tag": "sensor", "ts": "time", "timestamp": "time"}  # a later one wins
EARLIEST = 946_684_800 * SECOND  # the year 2000


class Reading(NamedTuple):
    sensor: str
    unit: str
    time: int
    value: float
    quality: Quality


def read_message(payload: bytes, topic: str, options: ReadOptions) -> list[Reading]:
    """All of its readings, or BadInput."""
    if len(payload) > MOST_BYTES:
        raise BadInput(f"It passes the limit of {MOST_BYTES // 10**6} MB. Send smaller messages.")
    try:
        document = orjson.loads(payload.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise BadInput(f"It is not JSON: {error}.") from None
    readings = []
    for entry in document if isinstance(document, list) else [document]:
        fields = {key.lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
        fields = {name: fields[key] for key, name in _SPELLINGS.items() if key in fields} | fields
        if "time" not in fields or not ("value" in fields or isinstance(fields.get("values"), dict)):
            raise BadInput(f'It needs "time", and "value" or "values", as in {EXAMPLE}.')
        word = fields.get("quality")
        time, quality = (
            _time(fields["time"], options.zone),
            _quality("" if word is None else _shown(word).strip('"'), options.quality),
        )
        if type(owner := fields.get("sensor", topic)) not in (str, int):
            raise BadInput(f"The sensor's name is {_shown(owner)}. Write it as text.")
        prefix = f"{owner}." if "sensor" in fields else ""
        pairs = (
            {str(owner): fields["value"]}
            if "value" in fields
            else {prefix + key: own for key, own in fields["values"].items()}
        )
        for name, given in pairs.items():
            value, unit = _number(name, given), str(fields.get("unit") or "")[:100].replace("\0", "").strip()
            readings.append(
                Reading(
                    checked_name(name),
                    unit,
                    time,
                    value,
                    quality if math.isfinite(value) else Quality.BAD,
                )
            )
    return readings


def _shown(value: Any) -> str:
    return "nested" if isinstance(value, list | dict) else orjson.dumps(value).decode()[:60]


def _number(name: str, given: Any) -> float:
    try:
        return math.nan if given is None else float(given)
    except (TypeError, ValueError):
        raise BadInput(
            f"The value of {name} is {_shown(given)}. Send a number, true, false or null."
        ) from None


def _time(given: Any, zone: ZoneInfo) -> int:
    """The time of arrival would not do, since a message that is sent again would count twice."""
    if type(given) in (int, float) and 10**8 <= given < 10**20:
        unit = next((unit for unit in (SECOND, 1000, 1) if given * unit < 10**17), 0.001)
        time = round(given * unit)
    elif isinstance(given, str):
        time = parse_time(given[:60], zone)
        wall = datetime.fromisoformat(given[:60].strip())
        if not wall.tzinfo and zone.utcoffset(wall) != zone.utcoffset(wall.replace(fold=1)):
            raise BadInput(
                f"The clocks change at {given}, which leaves it open. Send times in UTC or with an offset."
            )
    else:
        raise BadInput(f"The time is {_shown(given)}. Send ISO 8601, or seconds or milliseconds since 1970.")
    if not EARLIEST <= time <= now() + DAY:
        raise BadInput(
            f"The time {_shown(given)} lies before 2000, or over a day ahead. Check the sender's clock."
        )
    return time


@lru_cache(256)
def _quality(given: str, codes: QualityCodes | None) -> Quality:
    text = given.strip().lower()
    if (code := quality_code(text)) is not None and not (codes := codes or codes_shown_by({code})):
        raise BadInput(
            f"The quality {given} is good in some systems and bad in others. "
            f"Pass --quality with one of {', '.join(QualityCodes)}."
        )
    return quality_of(text, codes)
