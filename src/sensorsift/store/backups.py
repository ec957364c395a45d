"""Copy a whole store. A backup is itself a SQLite store, so later releases open it through the migrations."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from sensorsift.errors import BadInput, StoreUnavailable
from sensorsift.store import schema
from sensorsift.store.database import Database, connected, make_engine
from sensorsift.store.files.writing import draft_of

ROWS_AT_ONCE = 1000


def _url(path: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(path))


def back_up(db: Database, path: Path) -> None:
    """As the store was at one moment, while others go on writing. The file appears only when it is whole."""
    if path.exists():
        raise BadInput(f"{path} exists, and a backup never overwrites. Choose another name, or remove it.")
    with draft_of(path) as draft:
        with closing(Database(_url(draft).render_as_string())) as copy:
            _copy(db, copy)
        draft.chmod(0o600)


def restore(db: Database, path: Path) -> None:
    """All or nothing, and only into a store that holds nothing."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "backup.db")  # migrating must leave the user's file as it is
        try:
            shutil.copyfile(path, draft)
            _check_whole(draft)
        except OSError as error:
            raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
        except StoreUnavailable as error:
            raise BadInput(f"{path} is not a sensorsift backup, or it is damaged.") from error
        with closing(Database(_url(draft).render_as_string())) as backup:
            _copy(backup, db)


def _check_whole(path: Path) -> None:
    engine = make_engine(_url(path))
    try:
        with connected(engine) as connection:
            connection.execute(sa.text(f"SELECT * FROM {schema.VERSION_TABLE}")).all()
            if connection.scalar(sa.text("PRAGMA quick_check")) != "ok":
                raise StoreUnavailable
    finally:
        engine.dispose()


def _copy(source: Database, target: Database) -> None:
    tables = [table for table in schema.metadata.sorted_tables if table is not schema.plant]
    with source.reading() as reader, target.writing() as writer:
        if source.is_sqlite:
            reader.exec_driver_sql("BEGIN")
        else:
            reader.execution_options(isolation_level="REPEATABLE READ")
        plant = dict(reader.execute(sa.select(schema.plant)).mappings().one())
        del plant["signing_key"]  # each store has its own, so a backup lets nobody forge a login
        # A version above both, so that a running server's caches go stale.
        above = schema.plant.c.version + plant["version"] + 1
        writer.execute(schema.plant.update().values(plant | {"version": above, "edition": above}))
        if any(writer.scalar(sa.select(sa.exists().select_from(table))) for table in tables):
            raise BadInput(
                f"{target.name} holds data, and a restore never overwrites. Name an empty store with --db."
            )
        for table in tables:
            query = sa.select(table).order_by(*table.primary_key).execution_options(yield_per=ROWS_AT_ONCE)
            for rows in reader.execute(query).mappings().partitions():
                writer.execute(table.insert(), [dict(row) for row in rows])
            if not target.is_sqlite and table.autoincrement_column is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, "id")
                writer.execute(
                    sa.select(
                        sa.func.setval(sequence, sa.func.coalesce(sa.func.max(table.c.id), 0) + 1, False)
                    )
                )
