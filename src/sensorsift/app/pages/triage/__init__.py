"""/triage: a group's sensors on the plane, round after round."""

from sensorsift.app.pages.triage import advice, callbacks  # noqa: F401 (importing registers them)
from sensorsift.app.pages.triage.layout import layout

__all__ = ["layout"]
