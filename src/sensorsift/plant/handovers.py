"""What people write for a handover, and a signed one."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Said(StrEnum):
    NOTE = "note"
    ACTION = "action"
    CLOSING = "closing"
    """Of an action, or of a note that is taken back."""
    QUESTION = "question"
    ANSWER = "answer"
    ACKNOWLEDGEMENT = "acknowledgement"


@dataclass(frozen=True)
class Remark:
    id: int
    shift: int
    """Its start."""
    kind: Said
    text: str
    subject: str
    """An action's owner, or the item that a question is about."""
    refers_to: int | None
    who: str
    at: int


@dataclass(frozen=True)
class Signed:
    start: int
    end: int
    who: str
    at: int
    summary: dict[str, Any]
    remark_ids: list[int]
    words: str
    """In lower case, to search in."""
    html: str
