"""/prepare: recipes for clean, aligned data, and new samples of rare faults."""

from sensorsift.app.pages.prepare import editing, generating, showing  # noqa: F401 (importing registers their callbacks)
from sensorsift.app.pages.prepare.layout import layout

__all__ = ["layout"]
