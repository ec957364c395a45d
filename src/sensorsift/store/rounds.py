"""Triage rounds. They are only ever added; an undo is a record of its own."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from sensorsift.errors import BadInput
from sensorsift.plant.decisions import Round
from sensorsift.plant.sensors import Sensor, natural_order
from sensorsift.store.database import Database, now
from sensorsift.store.schema import exclusion, round_, round_undo, sensor

_UNDONE = round_.c.id.in_(sa.select(round_undo.c.round_id))


def add(
    db: Database,
    parent_id: int | None,
    selection: dict[str, Any],
    excluded: Sequence[Sensor],
    note: str,
    who: str,
) -> int:
    """Record the round after `parent_id`. With no parent, round one is recorded with it."""
    insert = round_.insert().values(selection=selection, who=who, at=now()).returning(round_.c.id)
    with db.writing() as connection:
        if parent_id is None:
            parent_id = connection.scalar(insert.values(note=""))
        round_id: int = connection.execute(insert.values(parent_id=parent_id, note=note)).scalar_one()
        connection.execute(exclusion.insert(), [{"round_id": round_id, "sensor_id": s.id} for s in excluded])
    return round_id


def undo(db: Database, round_ids: Sequence[int], who: str) -> None:
    rows = [{"round_id": round_id, "who": who, "at": now()} for round_id in round_ids]
    with db.writing() as connection:
        connection.execute(db.insert(round_undo).on_conflict_do_nothing(), rows)


def trail(db: Database, round_id: int) -> list[Round]:
    """From round one through this round, and on along the latest branch that was not undone."""
    with db.reading() as connection:
        rounds = _load(connection, round_.c.id == round_id) if 0 < round_id < 2**31 else []
        if not rounds:
            raise BadInput(f"There is no round {round_id} in this store. Open one from the saved rounds.")
        while rounds[0].parent_id is not None:
            rounds[:0] = _load(connection, round_.c.id == rounds[0].parent_id)
        while later := _load(connection, (round_.c.parent_id == rounds[-1].id) & ~_UNDONE):
            rounds += later
    return rounds


def latest(db: Database, count: int) -> list[Round]:
    """The last round of each of the most recent triages."""
    child = round_.alias()
    goes_on = sa.exists().where(
        child.c.parent_id == round_.c.id, child.c.id.not_in(sa.select(round_undo.c.round_id))
    )
    with db.reading() as connection:
        return _load(connection, round_.c.parent_id.is_not(None) & ~_UNDONE & ~goes_on, count)


def _load(connection: sa.Connection, where: sa.ColumnElement[bool], count: int = 1) -> list[Round]:
    query = sa.select(round_, _UNDONE.label("undone")).where(where).order_by(round_.c.id.desc()).limit(count)
    rows = connection.execute(query).mappings().all()
    names = defaultdict(list)
    excluded = sa.select(exclusion.c.round_id, sensor.c.name).join(sensor)
    for round_id, name in connection.execute(
        excluded.where(exclusion.c.round_id.in_([r["id"] for r in rows]))
    ):
        names[round_id].append(name)
    return [Round(**row, excluded=tuple(sorted(names[row["id"]], key=natural_order))) for row in rows]


def exclusions_of(db: Database, sensor_ids: Sequence[int]) -> list[Round]:
    """The rounds before which one of these sensors left, newest first."""
    left = sa.select(exclusion.c.round_id).where(exclusion.c.sensor_id.in_(sensor_ids))
    with db.reading() as connection:
        return _load(connection, round_.c.id.in_(left), 1000)


def made_since(db: Database, time: int) -> list[Round]:
    """Oldest first, without the first rounds, in which nobody decided anything."""
    with db.reading() as connection:
        return _load(connection, (round_.c.at >= time) & round_.c.parent_id.is_not(None), 5000)[::-1]
