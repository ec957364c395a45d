"""The report on /handover: showing, signing, downloading and finding it."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sensorsift.app import jobs
from sensorsift.app.pages.wiring import (
    CHANGED,
    FRESH,
    changed,
    follow,
    on_click,
    on_look,
    show_controls,
    snapshot,
    tell,
    who,
)
from sensorsift.app.workflows import handing_over, remarking
from sensorsift.app.workflows.handing_over import Report
from sensorsift.app.workflows.remarking import Shift, shift_at
from sensorsift.app.workflows.selecting import is_small
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.errors import BadInput, SensorsiftError
from sensorsift.plant.selection import Query, first
from sensorsift.plant.time import MINUTE, iso, parse_time, to_datetime
from sensorsift.store.database import now

# A time within the shift that is in view.
MOMENT = ("handover-moment", "data")
# The shift that has just ended is the one being handed over.
GRACE = 45 * MINUTE


def _to(moment: int, title: str) -> dcc.Link:
    return dcc.Link(title, href=f"/handover?at={iso(moment)}")


@callback(Output(*MOMENT), Output("handover-nearby", "children"), Input("handover-query", "data"))
def choose_shift(query: Query | None) -> tuple[int, list[Component]]:
    if query is None:
        raise PreventUpdate
    plant = snapshot()
    moment = parse_time(first(query, "at"), plant.zone) if first(query, "at") else now() - GRACE
    period, newest = shift_at(plant, moment).period, max(plant.newest(plant.sensors).values(), default=moment)
    show_controls({"at": {"value": ui.picker_value(moment, plant.zone) if first(query, "at") else None}})
    nearby = [
        _to(shift_at(plant, period.start - 1).period.start, "← Earlier"),
        html.B(period.describe(plant.zone)),
    ]
    nearby += [_to(period.end, "Later →")] * (period.end <= now())
    return moment, nearby + [_to(plant.shifts.at(newest).start, "The shift of the newest reading")] * (
        newest < period.start
    )


def _job(plant: Snapshot, shift: Shift, *, again: bool = False) -> jobs.Job:
    seen = handing_over.passed_part(shift.period)
    work, small = handing_over.gather_facts, is_small(plant)
    return jobs.start(("facts", seen), plant, work, seen, small=small, again=again, keep=5 * MINUTE)


def report_of(plant: Snapshot, shift: Shift) -> Report:
    if shift.signed:
        return handing_over.signed_report(plant, shift, shift.signed)
    return handing_over.draft(plant, shift, _facts(plant, shift))


def _facts(plant: Snapshot, shift: Shift, *, again: bool = False) -> handing_over.Facts:
    job = _job(plant, shift, again=again)
    if not job.wait(20) or job.error:
        raise job.error or BadInput("The draft is being brought up to date. Try again when it shows.")
    return job.result


@callback(
    Output("handover-report", "srcDoc"),
    Output("handover-notice", "children"),
    Input(*MOMENT),
    Input("handover-tick", "n_intervals"),
    Input("handover-talk-stamp", "data"),
    Input(*CHANGED),
    Input(*FRESH),
)
def show_report(moment: int | None, *_: object) -> tuple[Any, Any]:
    if moment is None:
        raise PreventUpdate
    try:
        shift = shift_at(plant := snapshot(), moment)
        if shift.signed:
            set_props("handover-job", {"hidden": True})
            set_props("handover-tick", {"disabled": True})
        elif not follow("handover", _job(plant, shift, again=ctx.triggered_id != "handover-tick")):
            return "" if ctx.triggered_id == MOMENT[0] else no_update, None
        return report_of(plant, shift).html, None
    except SensorsiftError as error:
        return "", ui.notice(str(error))


@on_look("handover-cancel", State(*MOMENT))
def cancel(moment: int) -> None:
    _job(plant := snapshot(), shift_at(plant, moment)).cancel()


@on_click({"sign": ALL}, State(*MOMENT), State("handover-text", "value"))
def sign(moment: int, unsent: str | None) -> None:
    if unsent and unsent.strip():
        raise BadInput("What you typed is not in the report yet. Add it or clear it, and then sign.")
    plant = snapshot()
    changed()
    handing_over.sign(plant, moment, _facts(plant, shift_at(plant, moment), again=True), who())
    tell("Signed. The report will not change.")


@on_look("handover-download", State(*MOMENT))
def download(moment: int) -> None:
    shift = shift_at(plant := snapshot(), moment)
    name = f"handover-{to_datetime(shift.period.start).astimezone(plant.zone):%Y-%m-%d-%H%M}.html"
    set_props(
        "download", {"data": {"filename": name, "content": report_of(plant, shift).html, "type": "text/html"}}
    )


@on_look("handover-search-open")
def open_search() -> None:
    set_props("handover-search", {"opened": True})


@callback(
    Output("handover-found", "children"), Input("handover-words", "value"), Input("handover-search", "opened")
)
def search(words: str | None, _: object) -> Component:
    plant = snapshot()
    rows = [
        (
            html.A(period.describe(plant.zone), href=f"/handover?at={iso(period.start)}"),
            signer,
            "yes" if acknowledged else "not yet",
        )
        for period, signer, acknowledged in remarking.search(plant, words or "")
    ]
    return (
        ui.plain_table(("Shift", "Signed by", "Acknowledged"), rows)
        if rows
        else html.Small("No signed handover fits.")
    )
