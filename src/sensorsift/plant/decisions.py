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


NO_FAULT = "no fault"


@dataclass(frozen=True)
class Review:
    """An engineer confirmed or overruled a finding's verdict."""

    sensor_ids: tuple[int, ...]
    since: int
    seen: int
    """The end of the period that they looked at."""
    found: str
    kind: str
    verdict: str
    reason: str
    note: str
    who: str
    at: int

    @property
    def summary(self) -> str:
        return (
            f"Confirmed as {self.verdict}"
            if self.verdict == self.found
            else f"Overruled: {self.verdict}, not {self.found}"
        )


@dataclass(frozen=True)
class StandingExclusion:
    """It holds for periods that end after `start`, up to `until`. One that lasts no time lifts the one before."""

    sensor_id: int
    start: int
    until: int
    round_id: int | None
    note: str
    who: str
    at: int
