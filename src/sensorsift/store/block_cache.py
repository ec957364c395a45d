"""Payloads that were read before, so that a repeated analysis fetches only what is new."""

from collections.abc import Sequence
from threading import Lock
from typing import Any

import sqlalchemy as sa

from sensorsift.store.blocks import WHOLE_BLOCK
from sensorsift.store.schema import block

OVERHEAD = 400
KEYS_AT_ONCE = 200
_LENGTH = sa.func.length(block.c.payload)
# A payload ends with its checksum, so a block that compaction rewrites gets another key.
_KEY = (
    block.c.last_time,
    block.c.sensor_id,
    _LENGTH,
    sa.func.substr(block.c.payload, _LENGTH - 3, type_=sa.LargeBinary),
)
# Smaller blocks are soon compacted away, and come with the first query.
_IS_WHOLE = block.c["count"] >= WHOLE_BLOCK


class BlockCache:
    """When it is full, the oldest readings go. Going by last use would keep nothing of a scan that is too long."""

    def __init__(self, most_bytes: int) -> None:
        self._most, self._size, self._turn = most_bytes, 0, Lock()
        self._payloads: dict[tuple[Any, ...], bytes] = {}
        self.fetched = 0
        """The bytes of all payloads that had to come from the database."""

    def rows(
        self, connection: sa.Connection, query: sa.Select[*tuple[Any, ...]], given: dict[str, Any]
    ) -> Sequence[Any] | None:
        """The rows of a query of blocks whose last column is the payload. None if one was rewritten meanwhile."""
        *others, _ = query.selected_columns
        listing = query.with_only_columns(*others, *_KEY, sa.case((~_IS_WHOLE, block.c.payload)))
        width, rows = len(others), connection.execute(listing, given).all()
        keys = [tuple(row[width:-1]) for row in rows]
        known = {key: row[-1] or self._payloads.get(key) for key, row in zip(keys, rows, strict=True)}
        self.fetched += sum(len(row[-1] or b"") for row in rows)
        missing = [key for key, payload in known.items() if payload is None]
        for first in range(0, len(missing), KEYS_AT_ONCE):
            times, sensors, *_ = map(set, zip(*missing[first : first + KEYS_AT_ONCE], strict=True))
            fetch = sa.select(*_KEY, block.c.payload).where(
                block.c.sensor_id.in_(sensors), block.c.last_time.in_(times), _IS_WHOLE
            )
            self._keep(new := {tuple(row[:-1]): row[-1] for row in connection.execute(fetch)})
            known |= new
        whole = [(*row[:width], known[key]) for key, row in zip(keys, rows, strict=True)]
        return whole if all(row[-1] for row in whole) else None

    def _keep(self, payloads: dict[tuple[Any, ...], bytes]) -> None:
        with self._turn:
            self.fetched += sum(map(len, payloads.values()))
            self._size += sum(
                len(own) + OVERHEAD for key, own in payloads.items() if key not in self._payloads
            )
            self._payloads |= payloads
            for key in sorted(self._payloads) if self._size > self._most else ():
                self._size -= len(self._payloads.pop(key)) + OVERHEAD
                if self._size < 0.8 * self._most:
                    break
