"""/data: import files, undo an import, and edit the catalog."""

from sensorsift.app.pages.data import catalog, imports, plant  # noqa: F401 (importing registers callbacks)
from sensorsift.app.pages.data.layout import layout

__all__ = ["layout"]
