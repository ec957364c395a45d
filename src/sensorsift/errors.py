"""Errors whose message is written for the user: it names the place, the value and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class SensorsiftError(Exception):
    """Shown without a traceback, by commands and pages alike."""


class BadInput(SensorsiftError):
    """A file, option or selection that the user can mend."""


class NotAllowed(SensorsiftError):
    """The user's role does not permit it."""


class StoreUnavailable(SensorsiftError):
    """The database cannot be reached or written just now."""


def unknown(what: str, name: str, known: Iterable[str]) -> BadInput:
    """The error for a name that does not exist, with the choices or the nearest of them."""
    choices = sorted(known)
    if 0 < len(choices) <= 20:
        return BadInput(f'There is no {what} "{name}". Choose from: {", ".join(choices)}.')
    close = get_close_matches(name, choices)
    remedy = f"Did you mean {' or '.join(close)}?" if close else "`sensorsift catalog` lists what there is."
    return BadInput(f'There is no {what} "{name}". {remedy}')


_EXTRAS = {"deep": ("jax", "equinox", "optax"), "live": ("paho",), "cluster": ("distributed",)}


def require_extra(extra: str, purpose: str) -> None:
    """Call this before importing what an optional part of the install brings."""
    if not all(map(find_spec, _EXTRAS[extra])):
        raise BadInput(
            f'{purpose} needs the extra "{extra}". In sensorsift\'s folder, run: pip install ".[{extra}]"'
        )
