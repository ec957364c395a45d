"""Stretches of time behind a trace: events, and any other bands."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from zoneinfo import ZoneInfo

from sensorsift.components.graph import text
from sensorsift.plant.events import Event
from sensorsift.plant.time import Period

EVENT_COLOUR = "#9c6ade"
FLAGS = 60
COLUMNS = 800


def bands(
    spans: Iterable[tuple[int, int]], colour: str, opacity: float, *, outline: float = 0
) -> dict[str, Any]:
    """One shape for them all, which Plotly draws far faster than a shape each."""
    path = "".join(f"M{start / 1000},0V1H{end / 1000}V0Z" for start, end in spans)
    style = {"fillcolor": colour, "opacity": opacity, "line": {"width": outline, "color": colour}}
    return {"type": "path", "path": path, "yref": "paper", "layer": "below", "fillrule": "nonzero", **style}


def event_marks(
    events: Sequence[Event], period: Period, zone: ZoneInfo
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Shapes and flags. Events that lie too close to tell apart share them."""
    column, crowds = max(period.length // COLUMNS, 1), defaultdict(list)
    spans = {}
    for event in events:
        start, end = max(event.time, period.start), min(event.until, period.end)
        spans[start // column, end // column] = start, end
        crowds[(start - period.start) * FLAGS // period.length].append(event)
    flags = [
        {
            "x": max(crowd[0].time, period.start) / 1000,
            "y": 1,
            "yref": "paper",
            "xanchor": "left",
            "yanchor": "top",
            "showarrow": False,
            "font": {"size": 11},
            "text": "⚑" + (f" {text(crowd[0].kind[:20])}" if len(crowds) <= 6 else ""),
            "hovertext": "<br>".join(
                [text(event.describe(zone)[:160]) for event in crowd[:8]]
                + [f"and {len(crowd) - 8} more"] * (len(crowd) > 8)
            ),
        }
        for crowd in crowds.values()
    ]
    return [bands(spans.values(), EVENT_COLOUR, 0.25, outline=2)] if spans else [], flags
