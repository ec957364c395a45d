"""/prepare: recipes for clean, aligned data."""

from sensorsift.app.pages.prepare import editing, showing  # noqa: F401 (importing registers their callbacks)
from sensorsift.app.pages.prepare.layout import layout

__all__ = ["layout"]
