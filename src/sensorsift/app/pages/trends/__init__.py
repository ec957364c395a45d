"""/trends: sensors ranked by urgency, and one sensor's trend and operating conditions."""

from sensorsift.app.pages.trends import conditions, learning, ranking, trend  # noqa: F401 (importing registers callbacks)
from sensorsift.app.pages.trends.layout import layout

__all__ = ["layout"]
