"""Who may do what."""

from dataclasses import dataclass, field
from enum import StrEnum


class Access(StrEnum):
    """A role. Each may do all that those before it may."""

    VIEWER = "viewer"
    ENGINEER = "engineer"
    ADMIN = "admin"

    def covers(self, other: "Access") -> bool:
        return list(Access).index(self) >= list(Access).index(other)


@dataclass(frozen=True)
class Account:
    name: str
    role: Access
    password_hash: str = field(default="", repr=False)
    token: str = field(default="", repr=False)
