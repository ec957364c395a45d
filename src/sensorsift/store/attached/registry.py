"""Which tables are attached."""

import re
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from sensorsift.store import catalog
from sensorsift.store.database import Database, now
from sensorsift.store.schema import attachment
from sensorsift.store.settings import next_version


@dataclass(frozen=True)
class Attachment:
    name: str
    address: str
    """Without a password."""
    table: str
    time: str
    tag: str
    value: str
    zone: str
    """Of times that carry no offset."""
    quality: str = ""
    good: tuple[str, ...] = ()
    """The quality column's values that mean a usable reading."""

    @property
    def password_variable(self) -> str:
        return f"SENSORSIFT_PASSWORD_{re.sub(r'[^A-Z0-9]', '_', self.name.upper())}"


def attachments(db: Database) -> dict[str, Attachment]:
    with db.reading() as connection:
        saved = connection.scalars(sa.select(attachment.c.settings).order_by(attachment.c.name))
        return {own["name"]: Attachment(**own | {"good": tuple(own["good"])}) for own in saved}


def replace(db: Database, name: str, new: Attachment | None, changes: catalog.Changes, who: str) -> None:
    catalog.reserve_ids(db, changes)
    with db.writing() as connection:
        next_version(connection)
        connection.execute(attachment.delete().where(attachment.c.name == name))
        if new:
            connection.execute(
                attachment.insert(), {"name": name, "settings": asdict(new), "who": who, "at": now()}
            )
        catalog.apply(connection, changes)
