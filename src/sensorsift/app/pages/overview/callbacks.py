"""What / shows."""

from collections import Counter
from typing import Any

from dash import Input, Output, State, callback, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sensorsift.analytics.conditions.results import CONDITIONS
from sensorsift.analytics.findings.results import HEALTH, URGENT, Verdict
from sensorsift.app.pages.overview.results import remember, results_at
from sensorsift.app.pages.wiring import CHANGED, FRESH, follow, on_look, search, show_controls, snapshot
from sensorsift.app.workflows import evidence, refreshing
from sensorsift.app.workflows import overview as workflow
from sensorsift.app.workflows.evidence import Line
from sensorsift.app.workflows.overview import Overview
from sensorsift.app.workflows.overview import State as Since
from sensorsift.app.workflows.remarking import unacknowledged
from sensorsift.app.workflows.running import placed
from sensorsift.app.workflows.watch_status import watcher_lines
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.components import links
from sensorsift.components.asset_map import asset_map
from sensorsift.errors import SensorsiftError, StoreUnavailable
from sensorsift.plant.selection import Query, first
from sensorsift.plant.time import iso, parse_time, show_length, show_time
from sensorsift.store.database import now

# The name of the surveys that are on the page.
VIEW = ("overview-view", "data")
LEADING, MOST_LINES = 10, 200


def _at(plant: Snapshot, query: Query) -> int | None:
    return parse_time(first(query, "at"), plant.zone) if first(query, "at") else None


@callback(
    Output(*VIEW),
    Input("overview-query", "data"),
    Input("overview-tick", "n_intervals"),
    Input("overview-clock", "n_intervals"),
    Input(*CHANGED),
    Input(*FRESH),
    State(*VIEW),
)
def show_overview(query: Query | None, *inputs: Any) -> Any:
    if query is None:
        raise PreventUpdate
    is_tick = ctx.triggered_id == "overview-tick"
    show_controls({"at": {"value": first(query, "at") or None}})
    try:
        plant = snapshot()
        at = _at(plant, query)
        found, moment = results_at(plant, at, again=not is_tick), now() if at is None else at
        follow("overview", found.job)
        if found.surveys is None and found.job and found.job.error:
            raise found.job.error
        error = found.job and found.job.error
        if found.surveys is None or (found.trends is None and not error):
            set_props("overview-tick", {"disabled": False})
            if found.surveys is None or (is_tick and inputs[-1] == remember(plant, found.surveys)):
                return no_update
        result = workflow.overview(plant, found.surveys)
    except SensorsiftError as failure:
        warning = html.B(f"⚠ {failure}", className="attention")
        _show(fresh=warning, counts="Nothing can be said.", lines=None, map=None, unwatched=None, asks=None)
        return None
    lines = evidence.lines_of(plant, result, found.trends or ())
    pending = f" Trends are unknown: {error}" if error else " Trends are still to come."
    _show(
        fresh=_freshness(plant, result, moment),
        counts=_counts(plant, result, lines, moment) + pending * (found.trends is None),
        lines=_lines(plant, lines, query),
        map=_map(plant, result, lines, moment),
        unwatched=_unwatched(result),
        asks=_asks(result),
    )
    return remember(plant, found.surveys)


def _show(**parts: Any) -> None:
    for name, children in parts.items():
        set_props(f"overview-{name}", {"children": children})


def _freshness(plant: Snapshot, result: Overview, moment: int) -> Component:
    end, statuses = result.surveys.end, result.surveys.now.statuses
    newest, age = show_time(end, plant.zone), show_length(max(moment - end, 0))
    watched = f"{len(statuses) - sum(map(len, result.unwatched.values())):,} of {len(statuses):,} sensors are watched."
    if result.is_stale(moment):
        return html.B(
            f"⚠ No readings for {age}. All below is as of {newest}, and says nothing of the time since.",
            className="attention",
        )
    return html.Span([html.B("The data is current. "), f"The newest reading is from {newest}. {watched}"])


def _counts(plant: Snapshot, result: Overview, lines: list[Line], moment: int) -> str:
    since = show_time(result.surveys.shift_change, plant.zone)
    return f"{'Out of date. ' * result.is_stale(moment)}Since {since}: {evidence.tally(lines)}."


def _lines(plant: Snapshot, lines: list[Line], query: Query) -> list[Component]:
    shown = lines[: MOST_LINES if "all" in query else LEADING]
    rows: list[Component] = [_line(plant, line) for line in shown]
    if len(lines) > len(shown):
        rest = f"{len(lines) - len(shown):,} more"
        rows.append(
            html.Small(f"`sensorsift findings` lists {rest}.")
            if "all" in query
            else dcc.Link(f"Show {rest}", href=search({**query, "all": ["1"]}))
        )
    return rows or [ui.notice("No findings among the sensors that are watched.")]


def _line(plant: Snapshot, line: Line) -> Component:
    own = line.reviewed
    plot = (
        links.to_traces([*line.sensors[:8], *evidence.neighbours(plant, line)], line.period)
        if own
        else links.to_trend(line.sensors[0])
    )
    words = [
        dcc.Link(html.B(line.title), href=links.to_traces(line.sensors[:8], line.period)),
        html.Span(f" {line.label}", className="attention" if line.score >= URGENT else ""),
        html.Div(line.reason),
        html.Small(line.verdict_note),
    ]
    button = (
        ui.button(
            "Review", {"review": line.sensors[0], "since": str(own.finding.since), "kind": own.finding.kind}
        )
        if own
        else None
    )
    picture = html.Img(src=evidence.picture_of(plant, line), alt=f"The trace of {line.sensors[0]}")
    return html.Div(
        [
            html.Span(line.state, className=f"state {line.state.name.lower()}"),
            html.Div(words),
            dcc.Link(picture, href=plot),
            button,
        ],
        className="line",
    )


def _map(plant: Snapshot, result: Overview, lines: list[Line], moment: int) -> list[Any]:
    blind = (
        placed(plant)
        if result.is_stale(moment)
        else [name for names in result.unwatched.values() for name in names]
    )
    states = dict.fromkeys(blind, "not watched")
    for line in sorted(lines, key=lambda line: line.score):
        if line.state is not Since.CLEARED and line.score:
            verdict = line.reviewed and line.reviewed.verdict
            is_health = line.reviewed and line.reviewed.finding.kind == HEALTH
            states |= dict.fromkeys(
                line.sensors[: 1 if is_health else None],
                str(verdict) if verdict in (Verdict.PROCESS, Verdict.FEED) else "other finding",
            )
    period = result.surveys.now.period
    return asset_map(
        placed(plant).values(),
        states,
        {"from": iso(period.start), "to": iso(period.end)},
        suggested=not plant.assets,
    )


def _unwatched(result: Overview) -> list[Component]:
    buttons = [
        html.Button(
            [html.B(f"{len(names):,}"), f" {reason.lower()}"], id={"unwatched": reason}, className="count"
        )
        for reason, names in result.unwatched.items()
    ]
    return [*buttons] or [html.Small("Every sensor is watched.")]


def _asks(result: Overview) -> Component | None:
    rows = [
        ui.card_head(
            dcc.Link(name, href=links.to_traces([name])),
            ui.button("Take back", {"recovered": name, "days": "0"}),
            ui.button("Keep out", {"recovered": name, "days": "7"}),
        )
        for name in result.recovered[:5]
    ]
    return (
        ui.card(html.H2(f"Excluded, and looking healthy again ({len(result.recovered)})"), *rows)
        if rows
        else None
    )


@on_look("overview-cancel", State("overview-query", "data"))
def cancel(query: Query) -> None:
    plant = snapshot()
    if job := results_at(plant, _at(plant, query), again=False).job:
        job.cancel()


@callback(Output("overview-watcher", "children"), Input("overview-pulse", "n_intervals"))
def show_watcher(_: object) -> list[Component]:
    try:
        plant = snapshot()
        lines, windows = watcher_lines(plant), refreshing.CONDITIONS.load(plant) or {}
    except StoreUnavailable as error:
        lines, windows = [(str(error), True)], {}
    rows: list[Component] = [
        html.Div("⚠ " * wrong + line, className="attention" * wrong) for line, wrong in lines
    ]
    counts = Counter(
        CONDITIONS.get(own.condition, own.condition).lower() for own in windows.values() if own.condition
    )
    tally = ", ".join(f"{count:,} {condition}" for condition, count in counts.most_common())
    return rows + [html.Small(f"The sensors' latest windows: {tally}.")] * bool(tally)


@callback(Output("overview-handovers", "children"), Input("overview-clock", "n_intervals"))
def show_handovers(_: object) -> Component | None:
    plant = snapshot()
    rows = [
        dcc.Link(
            f"{period.describe(plant.zone)}, signed by {signer}", href=f"/handover?at={iso(period.start)}"
        )
        for period, signer, _ in unacknowledged(plant)
    ]
    return ui.card(html.H2("⚠ Handover not yet acknowledged", className="attention"), *rows) if rows else None
