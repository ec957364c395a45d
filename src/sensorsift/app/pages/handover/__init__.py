"""/handover: a shift's report, and the talk around it."""

from sensorsift.app.pages.handover import report, talk  # noqa: F401 (importing registers callbacks)
from sensorsift.app.pages.handover.layout import layout

__all__ = ["layout"]
