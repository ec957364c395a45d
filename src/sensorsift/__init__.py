"""Triage hundreds of plant sensors in the browser. In a notebook, start with `sensorsift.connect()`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sensorsift.app.notebook import Plant


def connect(db: str | None = None, tz: str | None = None) -> "Plant":
    """Open a store, as `--db` and `--tz` do."""
    from sensorsift.app.notebook import Plant  # slow to import, and no command needs it

    return Plant(db, tz)
