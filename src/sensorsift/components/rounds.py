"""The counts of a triage, its trail of rounds, and the list of saved ones."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.analytics.grid.results import Status
from sensorsift.plant.decisions import Round
from sensorsift.plant.time import show_time

STATUS_WORDS = {
    Status.ANALYSED: "analysed",
    Status.CONSTANT: "constant",
    Status.NO_DATA: "without data",
    Status.BAD_QUALITY: "bad quality",
    Status.EXCLUDED: "excluded",
}


def counts(sizes: Mapping[Status, int]) -> list[Component]:
    buttons = [
        html.Button(
            [html.B(f"{sizes[status]:,}"), f" {word}"],
            id={"count": status.value},
            className="count attention"
            if sizes[status] and status in (Status.NO_DATA, Status.BAD_QUALITY)
            else "count",
            disabled=not sizes[status],
        )
        for status, word in STATUS_WORDS.items()
    ]
    return [html.Span([html.B(f"{sum(sizes.values()):,}"), " sensors:"]), *buttons]


def link(entry: Round) -> str:
    return f"/triage?{urlencode(entry.query, doseq=True)}"


def trail(rounds: Sequence[Round], position: int, zone: ZoneInfo) -> html.Ol:
    if not rounds:
        return html.Ol(html.Li([html.B("Round 1"), " all sensors"], className="current"), className="trail")
    steps = []
    for index, entry in enumerate(rounds):
        title = dcc.Link(f"Round {index + 1}", href=link(entry))
        what = (
            f" {len(entry.excluded):,} excluded{', undone' if entry.undone else ''}"
            if index
            else " all sensors"
        )
        about = [
            html.Small(f"{entry.who}, {show_time(entry.at, zone)}"),
            html.Q(entry.note) if entry.note else None,
        ]
        children = [title, what, *(about if index else [])]
        steps.append(
            html.Li(
                children,
                className="current" if index == position else "",
                title=", ".join(entry.excluded[:30]),
            )
        )
    return html.Ol(steps, className="trail")


def saved(rounds: Sequence[Round], zone: ZoneInfo) -> list[Component]:
    return [
        dmc.MenuItem(
            [
                html.Div(
                    f"{entry.selection['group'][0]}: {entry.note or f'{len(entry.excluded):,} excluded'}"
                ),
                html.Small(f"{entry.who}, {show_time(entry.at, zone)}"),
            ],
            href=link(entry),
        )
        for entry in rounds
    ] or [dmc.MenuLabel("None yet. Each new round is saved here.")]
