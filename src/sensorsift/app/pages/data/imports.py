"""Preview, import and undo on /data."""

from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from sensorsift.app import access, jobs, transfers
from sensorsift.app.pages.wiring import (
    CHANGED,
    changed,
    follow,
    on_click,
    snapshot,
    tell,
    who,
)
from sensorsift.app.workflows.importing import Request, Summary, import_files, undo_import
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.plant.accounts import Access
from sensorsift.plant.time import HOUR, parse_zone, show_time
from sensorsift.plant.units import show_value
from sensorsift.store.batches import history
from sensorsift.store.files.options import DateOrder, DecimalMark, QualityCodes, ReadOptions

SMALL_BYTES = 20 * 10**6
FILES, STARTED, OPTIONS = ("data-files", "data"), ("data-started", "data"), ({"reading": ALL}, "value")


def _request(tokens: list[str], controls: list[dict[str, Any]]) -> Request:
    given = {control["id"]["reading"]: (control.get("value") or "").strip() for control in controls}
    options = ReadOptions(
        parse_zone(given["zone"]),
        tuple(filter(None, map(str.strip, given["keys"].split(",")))),
        DateOrder(given["order"]) if given["order"] else None,
        DecimalMark(given["decimal"]) if given["decimal"] else None,
        QualityCodes(given["quality"]) if given["quality"] else None,
        given["encoding"] or None,
        given["sheet"] or None,
        bool(given["repeats"]),
    )
    return Request(
        tuple(map(transfers.path_of, tokens)), options, given["unit"], given["group"], dry_run=True
    )


def _start(key: object, plant: Snapshot, request: Request, *, again: bool) -> jobs.Job:
    access.require(Access.ENGINEER)
    small = sum(path.stat().st_size for path in request.paths) < SMALL_BYTES
    return jobs.start(
        key,
        plant,
        import_files,
        request,
        who(),
        small=small,
        again=again,
        keep=HOUR,
        stores=not request.dry_run,
    )


@callback(
    Output("data-message", "children"),
    Output("data-preview", "hidden"),
    Input(*OPTIONS),
    Input(*FILES),
    Input(*STARTED),
    Input("data-tick", "n_intervals"),
)
def follow_files(
    _: object, tokens: list[str] | None, started: list[str] | None, __: object
) -> tuple[Any, bool]:
    """The preview is the import itself, as a dry run."""
    plant = snapshot()
    if not tokens:
        set_props("data-tick", {"disabled": True})
        empty = "The store is empty. Drop an export from your historian to begin, or try `sensorsift demo`."
        return no_update if started else None if plant.sensors else html.P(empty), True
    job = jobs.find(tuple(tokens)) if started == tokens else None
    if not (is_storing := job is not None):
        request = _request(tokens, ctx.inputs_list[0])
        job = _start(request, plant, request, again=ctx.triggered_id != "data-tick")
    assert job
    if not follow("data", job):
        return None, True
    if job.error:
        if is_storing:
            tell(f"Nothing was stored. {job.error}", failed=True)
            set_props("data-started", {"data": None})
        return ui.notice(str(job.error), html.Small("The options that it names are on the left.")), True
    if is_storing:
        return _finish(tokens, job.result), True
    _show_preview(job.result, plant, request.options.zone)
    return ui.notes(job.result.notes), False


def _show_preview(summary: Summary, plant: Snapshot, zone: ZoneInfo) -> None:
    rows = [
        {
            "sensor": name,
            "unit": sensor.unit,
            "kind": sensor.kind,
            "known": "yes" if name in plant.by_name else "new",
            "sample": "; ".join(
                "bad" if value != value else show_value(value, digits=6)
                for value in summary.samples[name].values
            ),
            **summary.counts[name],
        }
        for name, sensor in summary.sensors.items()
    ]
    set_props("data-sensors", {"rowData": rows})
    set_props("data-summary", {"children": ui.facts(dict(summary.describe(zone)) | {"zone": zone.key})})


def _finish(tokens: list[str], summary: Summary) -> Component:
    for token in tokens:
        transfers.discard(token)
    set_props("data-files", {"data": None})
    set_props("data-sending", {"children": ""})
    changed()
    done = f"Imported {len(summary.sensors):,} sensors: {summary.new:,} new readings, {summary.replaced:,} replaced."
    return ui.notice(
        done,
        dcc.Link("Triage them", href="/triage"),
        html.Span(" or "),
        dcc.Link("check the catalog", href="?view=catalog"),
    )


@on_click("data-go", State(*OPTIONS), State(*FILES))
def store(_: object, tokens: list[str]) -> None:
    _start(
        tuple(tokens), snapshot(), replace(_request(tokens, ctx.states_list[0]), dry_run=False), again=True
    )
    set_props("data-started", {"data": tokens})


@on_click("data-cancel", State(*OPTIONS), State(*FILES))
def cancel(_: object, tokens: list[str]) -> None:
    for key in (tuple(tokens), _request(tokens, ctx.states_list[0])):
        jobs.cancel(key)


@callback(Output("data-history", "children"), Input(*CHANGED))
def show_history(_: object) -> Component:
    plant = snapshot()
    rows = [
        (
            show_time(entry.at, plant.zone),
            entry.who,
            entry.source[:200],
            f"{entry.summary['sensors']:,}",
            f"{entry.summary['readings']:,}",
            "undone" if entry.undone else ui.asking("Undo", "Take this import back?", {"undo": entry.id}),
        )
        for entry in history(plant.db, 100)
    ]
    rows += [
        ("attached", "", f"{own.name}: {own.table} at {own.address}", "", "", "")
        for own in plant.attachments.values()
    ]
    return (
        ui.plain_table(("When", "Who", "Files", "Sensors", "Readings", ""), rows)
        if rows
        else html.Small("None yet.")
    )


@on_click({"undo": ALL})
def undo() -> None:
    undo_import(snapshot(), ctx.triggered_id["undo"], who())
    tell("Undone. What it had replaced shows again.")
    changed()
