"""Open a store, bring its schema up to date, and hand out transactions."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from sensorsift.errors import BadInput, NotAllowed, StoreUnavailable
from sensorsift.store import schema

MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.stem for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
_TURN = 0x51F7
# Set while a viewer's request is served, so that a forgotten check of the role lets no change through.
READ_ONLY = ContextVar("read_only", default=False)


def now() -> int:
    return time.time_ns() // 1000


def parse_address(address: str) -> sa.URL:
    """`sqlite:///file` or `postgresql://...`. The error does not repeat it, since it may hold a password."""
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("none")
    if url.get_backend_name() in ("postgresql", "postgres") and "@" not in (url.host or ""):
        return url.set(drivername="postgresql+psycopg2")
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:"):
        raise BadInput(
            "A database is named as sqlite:///plant.db or postgresql://user@host/name. Write @ in a password as %40."
        )
    return url.set(database=str(Path(str(url.database)).absolute()))


def make_engine(url: sa.URL) -> sa.Engine:
    if url.drivername == "sqlite":
        return sa.create_engine(url, max_overflow=30, connect_args={"timeout": 60, "isolation_level": None})
    # Without keepalives, a server that vanishes from the network would be waited for for hours.
    waits = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
    waits = {name: value for name, value in waits.items() if name not in url.query}
    return sa.create_engine(url, pool_pre_ping=True, max_overflow=30, connect_args=waits)


def public_name(engine: sa.Engine) -> str:
    """The address without its password or options, for messages."""
    url = engine.url
    return str(sa.URL.create(url.get_backend_name(), url.username, None, url.host, url.port, url.database))


@contextmanager
def connected(engine: sa.Engine) -> Iterator[sa.Connection]:
    try:
        with engine.connect() as connection:
            yield connection
    except sa.exc.DBAPIError as error:
        if isinstance(error, sa.exc.IntegrityError | sa.exc.DataError):
            raise
        cause = str(error.orig).strip().partition("\n")[0]
        raise StoreUnavailable(f"The database {public_name(engine)} cannot be used: {cause}") from error


class Database:
    def __init__(self, address: str) -> None:
        self.engine = make_engine(parse_address(address))
        self.address = self.engine.url.render_as_string(hide_password=False)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        if self.is_sqlite:
            sa.event.listen(self.engine, "connect", _prepare_sqlite)
        self._migrate()

    @property
    def name(self) -> str:
        return public_name(self.engine)

    def reading(self) -> AbstractContextManager[sa.Connection]:
        return connected(self.engine)

    @contextmanager
    def writing(self, *, alone: bool = False) -> Iterator[sa.Connection]:
        """Those that write `alone` take turns, also on PostgreSQL."""
        if READ_ONLY.get():
            raise NotAllowed("A viewer can look, and change nothing.")
        with self.reading() as connection, connection.begin():
            if self.is_sqlite:  # take the write lock first: a reader that turns writer is refused, not queued
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif alone:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_TURN)))
            yield connection

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return (sqlite if self.is_sqlite else postgresql).insert(table)

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        with self.reading() as connection:
            exists = sa.inspect(connection).has_table(schema.VERSION_TABLE)
            revision = connection.scalar(sa.text(f"SELECT * FROM {schema.VERSION_TABLE}")) if exists else None
        if revision == REVISIONS[-1]:
            return
        if revision and revision not in REVISIONS:
            raise BadInput(
                f"{self.name} was written by a later sensorsift (schema {revision}). Upgrade to open it."
            )
        from alembic import command, config  # slow to import, and rarely needed

        settings = config.Config()
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.writing(alone=True) as connection:
            settings.attributes["connection"] = connection
            command.upgrade(settings, "head")


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    # Changing the journal mode does not wait for a lock, so two processes that create one store take turns.
    for attempts_left in reversed(range(100)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except connection.OperationalError as error:
            if not attempts_left or error.sqlite_errorname != "SQLITE_BUSY":
                raise
            time.sleep(0.05)
