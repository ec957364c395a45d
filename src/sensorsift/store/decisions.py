"""Reviews of findings, and exclusions that carry into later shifts. Rows are only added."""

from collections.abc import Sequence
from dataclasses import asdict, fields

import sqlalchemy as sa

from sensorsift.plant.decisions import Review, StandingExclusion
from sensorsift.store.database import Database
from sensorsift.store.schema import review, round_undo, standing


def add_review(db: Database, entry: Review) -> None:
    with db.writing() as connection:
        connection.execute(review.insert(), asdict(entry))


def reviews(db: Database) -> list[Review]:
    """Oldest first."""
    query = sa.select(*(review.c[field.name] for field in fields(Review))).order_by(review.c.id)
    with db.reading() as connection:
        return [Review(tuple(ids), *rest) for ids, *rest in connection.execute(query)]


def add_exclusions(db: Database, entries: Sequence[StandingExclusion]) -> None:
    with db.writing() as connection:
        connection.execute(standing.insert(), [asdict(entry) for entry in entries])


def exclusions(db: Database) -> list[StandingExclusion]:
    """Oldest first, without those of rounds that were undone."""
    stands = standing.c.round_id.is_(None) | standing.c.round_id.not_in(sa.select(round_undo.c.round_id))
    query = sa.select(*(standing.c[field.name] for field in fields(StandingExclusion))).where(stands)
    with db.reading() as connection:
        return [StandingExclusion(*row) for row in connection.execute(query.order_by(standing.c.id))]
