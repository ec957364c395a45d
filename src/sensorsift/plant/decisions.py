"""What engineers decided, with who and when."""

from dataclasses import dataclass
from typing import Any

from sensorsift.errors import BadInput

LONGEST_NOTE = 2000


def checked_note(note: str) -> str:
    if len(note) > LONGEST_NOTE or "\0" in note:
        raise BadInput(f"A note is plain text of at most {LONGEST_NOTE:,} characters.")
    return note.strip()


@dataclass(frozen=True)
class Round:
    """One fit of the plane. `excluded` names the sensors that left since the parent round."""

    id: int
    parent_id: int | None
    selection: dict[str, Any]
    excluded: tuple[str, ...]
    note: str
    who: str
    at: int
    undone: bool

    @property
    def query(self) -> dict[str, Any]:
        """The parameters of the address that shows this round."""
        return {**self.selection, "round": [str(self.id)]}


@dataclass(frozen=True)
class Deed:
    """A line in a sensor's history."""

    at: int
    who: str
    what: str
    note: str = ""
    round: Round | None = None
