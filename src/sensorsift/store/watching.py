"""What a watcher keeps beside the readings: its pulse, its latest results, and what it set aside."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from sensorsift.plant.time import SECOND
from sensorsift.store.database import Database, now
from sensorsift.store.schema import reject, result, watcher

SILENT_AFTER = 30 * SECOND
KEPT_REJECTS = 10_000
KEPT_BYTES = 100_000


class Pulse(NamedTuple):
    name: str
    at: int
    stopped: bool
    problems: list[str]

    @property
    def is_alive(self) -> bool:
        return not self.stopped and now() - self.at < SILENT_AFTER


def beat(db: Database, name: str, problems: list[str], *, stopped: bool = False) -> None:
    _put(db, watcher, name, stopped=stopped, problems=problems)


def pulses(db: Database) -> list[Pulse]:
    """The latest first."""
    with db.reading() as connection:
        return [Pulse(*row) for row in connection.execute(sa.select(watcher).order_by(watcher.c.at.desc()))]


def save_result(db: Database, name: str, edition: str, content: str) -> None:
    _put(db, result, name, edition=edition, content=content)


def result_of(db: Database, name: str, edition: str) -> str | None:
    with db.reading() as connection:
        return connection.scalar(sa.select(result.c.content).filter_by(name=name, edition=edition))


def remember(db: Database, name: str, content: Any) -> None:
    """What a feed must know after a restart."""
    _put(db, result, name, edition="", content=json.dumps(content))


def recall(db: Database, name: str) -> Any:
    return json.loads(result_of(db, name, "") or "null")


def _put(db: Database, table: sa.Table, name: str, **values: object) -> None:
    values["at"] = now()
    with db.writing() as connection:
        connection.execute(
            db.insert(table)
            .values(name=name, **values)
            .on_conflict_do_update(index_elements=["name"], set_=values)
        )


class Reject(NamedTuple):
    source: str
    reason: str
    content: bytes = b""
    at: int = 0


def set_aside(db: Database, rejects: Sequence[Reject]) -> None:
    def storable(text: str) -> str:
        return text[:1000].encode(errors="replace").decode().replace("\0", "?")

    rows = [
        {
            "source": storable(own.source),
            "reason": storable(own.reason),
            "content": own.content[:KEPT_BYTES],
            "at": now(),
        }
        for own in rejects
    ]
    with db.writing() as connection:
        connection.execute(reject.insert(), rows)
        newest = sa.select(sa.func.max(reject.c.id)).scalar_subquery()
        connection.execute(reject.delete().where(reject.c.id <= newest - KEPT_REJECTS))


def rejects(db: Database, since: int, most: int) -> tuple[int, list[Reject]]:
    """Their count, and the latest of them."""
    latest = sa.select(*reject.c[Reject._fields]).where(reject.c.at >= since).order_by(reject.c.id.desc())
    with db.reading() as connection:
        count = connection.execute(sa.select(sa.func.count()).where(reject.c.at >= since)).scalar_one()
        return count, [Reject(*row) for row in connection.execute(latest.limit(most))]
