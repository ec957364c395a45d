"""Make, change and check accounts. Passwords are kept as Argon2 hashes."""

import secrets
from functools import cache

import argon2

from sensorsift.errors import BadInput, unknown
from sensorsift.plant.accounts import Access, Account
from sensorsift.store import accounts
from sensorsift.store.database import Database

SHORTEST_PASSWORD, LONGEST_PASSWORD, LONGEST_NAME = 8, 1000, 100
FIRST_ACCOUNT = "sensorsift user add NAME --role admin"

_hasher = argon2.PasswordHasher()


def _hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise BadInput(f"A password has from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters.")
    return _hasher.hash(password)


def _find(db: Database, name: str) -> Account | None:
    return next(
        (own for own in accounts.accounts(db) if own.name.casefold() == name.strip().casefold()), None
    )


def account_named(db: Database, name: str) -> Account:
    if not (found := _find(db, name)):
        raise unknown("account", name, [own.name for own in accounts.accounts(db)])
    return found


def add_account(db: Database, name: str, role: Access, password: str) -> None:
    name = name.strip()
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise BadInput(f"An account needs a name of at most {LONGEST_NAME} printable characters.")
    if _find(db, name) or not accounts.add(db, Account(name, role, _hash(password), secrets.token_hex(16))):
        raise BadInput(f"There is an account {name} already. `sensorsift user change` changes it.")


def change_account(db: Database, name: str, role: Access | None, password: str | None) -> None:
    """It ends the account's logins, also where nothing else changes."""
    changes = ({"role": role.value} if role else {}) | (
        {} if password is None else {"password_hash": _hash(password)}
    )
    accounts.change(db, account_named(db, name).name, token=secrets.token_hex(16), **changes)


def remove_account(db: Database, name: str) -> None:
    """Its decisions keep its name."""
    accounts.remove(db, account_named(db, name).name)


@cache
def _decoy() -> str:
    return _hasher.hash(secrets.token_hex(16))


def check_login(db: Database, name: str, password: str) -> Account | None:
    """An unknown name takes as long as a wrong password, so that names cannot be found by timing."""
    found = _find(db, name)
    try:
        _hasher.verify(found.password_hash if found else _decoy(), password[: LONGEST_PASSWORD + 1])
    except argon2.exceptions.VerificationError:
        return None
    return found
