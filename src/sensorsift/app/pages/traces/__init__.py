"""/traces: any sensors together, and one sensor's home."""

from sensorsift.app.pages.traces import home, plots  # noqa: F401 (importing registers callbacks)
from sensorsift.app.pages.traces.layout import layout

__all__ = ["layout"]
