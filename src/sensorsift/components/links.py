"""Addresses that lead from a sensor to the other pages."""

from urllib.parse import urlencode

from dash import dcc

from sensorsift.plant.time import Period, iso


def to_traces(names: list[str] | tuple[str, ...], period: Period | None = None) -> str:
    edges = {"from": iso(period.start), "to": iso(period.end)} if period else {}
    return f"/traces?{urlencode({'sensors': names, **edges}, doseq=True)}"


def to_trend(name: str) -> str:
    return f"/trends?{urlencode({'sensor': name})}"


def about(name: str, period: Period) -> list[dcc.Link]:
    return [
        dcc.Link("Open this sensor", href=to_traces([name], period)),
        dcc.Link("Its trend", href=to_trend(name)),
    ]
