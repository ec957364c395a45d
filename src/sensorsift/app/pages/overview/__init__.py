"""/: how fresh the data is, what has changed since the last shift, and what is not being watched."""

from sensorsift.app.pages.overview import callbacks, decisions  # noqa: F401 (importing registers them)
from sensorsift.app.pages.overview.layout import layout

__all__ = ["layout"]
