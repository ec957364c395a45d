"""Remarks and signed reports. No row is ever changed, so two people at once can lose nothing."""

from collections.abc import Sequence
from dataclasses import asdict

import sqlalchemy as sa

from sensorsift.plant.handovers import Remark, Said, Signed
from sensorsift.plant.time import Period
from sensorsift.store.database import Database
from sensorsift.store.schema import handover, remark


def add_remark(db: Database, new: Remark) -> None:
    with db.writing() as connection:
        connection.execute(
            remark.insert(), {name: value for name, value in asdict(new).items() if name != "id"}
        )


def _remarks(db: Database, which: sa.ColumnElement[bool]) -> list[Remark]:
    with db.reading() as connection:
        rows = connection.execute(sa.select(remark).where(which).order_by(remark.c.id))
        return [Remark(id_, shift, Said(kind), *rest) for id_, shift, kind, *rest in rows]


def remarks_of(db: Database, shift: Period) -> list[Remark]:
    return _remarks(db, (remark.c.shift >= shift.start) & (remark.c.shift < shift.end))


def actions_open_at(db: Database, shift: Period) -> list[Remark]:
    """Those of earlier shifts that no earlier shift closed."""
    closing = remark.alias()
    closed = sa.select(closing.c.refers_to).where(
        closing.c.kind == Said.CLOSING, closing.c.shift < shift.start
    )
    return _remarks(
        db, (remark.c.kind == Said.ACTION) & (remark.c.shift < shift.start) & remark.c.id.not_in(closed)
    )


def sign(db: Database, report: Signed) -> bool:
    """False if someone else was first."""
    with db.writing() as connection:
        statement = (
            db.insert(handover).values(asdict(report)).on_conflict_do_nothing().returning(handover.c.who)
        )
        return connection.scalar(statement) is not None


def signed_at(db: Database, moment: int) -> Signed | None:
    query = (
        sa.select(handover).where(handover.c.start <= moment, handover.c.end > moment).order_by(handover.c.at)
    )
    with db.reading() as connection:
        row = connection.execute(query).first()
    return Signed(*row) if row else None


def search(
    db: Database, terms: Sequence[Sequence[str]], count: int, *, unacknowledged: bool = False
) -> list[tuple[Period, str, bool]]:
    """Shift, signer and whether acknowledged, newest first. Each term must occur, in one of its spellings."""
    of_it = (remark.c.shift >= handover.c.start) & (remark.c.shift < handover.c.end)
    is_acknowledged = sa.exists().where(of_it, remark.c.kind == Said.ACKNOWLEDGEMENT)
    query = (
        sa.select(*handover.c["start", "end", "who"], is_acknowledged)
        .order_by(handover.c.start.desc())
        .limit(count)
    )
    for spellings in terms:
        in_report = (handover.c.words.contains(word.casefold(), autoescape=True) for word in spellings)
        in_remarks = (
            sa.exists().where(of_it, remark.c.text.icontains(word, autoescape=True)) for word in spellings
        )
        query = query.where(sa.or_(*in_report, *in_remarks))
    with db.reading() as connection:
        rows = connection.execute(query.where(~is_acknowledged) if unacknowledged else query)
        return [(Period(row[0], row[1]), row[2], bool(row[3])) for row in rows]
