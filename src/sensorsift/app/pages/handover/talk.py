"""Notes, actions, questions and the acknowledgement on /handover."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, html, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sensorsift.app import access
from sensorsift.app.pages.handover.report import MOMENT, report_of
from sensorsift.app.pages.wiring import CHANGED, changed, on_click, snapshot, who
from sensorsift.app.workflows.remarking import Shift, say, shift_at
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.errors import BadInput, unknown
from sensorsift.plant.handovers import Remark, Said
from sensorsift.store import accounts

STAMP, REFERS = ("handover-talk-stamp", "data"), ("handover-refers", "data")


@callback(
    Output("handover-state", "children"),
    Output("handover-step", "children"),
    Output("handover-remarks", "children"),
    Output(*STAMP),
    Input(*MOMENT),
    Input("handover-poll", "n_intervals"),
    Input(*CHANGED),
    State(*STAMP),
)
def show_talk(moment: int | None, _: object, __: object, before: list[Any] | None) -> tuple[Any, ...]:
    """It looks every few seconds, so that two people see each other's words."""
    if moment is None:
        raise PreventUpdate
    shift = shift_at(plant := snapshot(), moment)
    stamp = [shift.period.start, bool(shift.signed), [remark.id for remark in shift.remarks]]
    if stamp == before:
        raise PreventUpdate
    if not shift.signed:
        state, step = "Draft", ui.asking("Sign", "Signing freezes the report.", {"sign": "now"}, main=True)
    elif acknowledged := shift.standing(Said.ACKNOWLEDGEMENT):
        state, step = f"Signed by {shift.signed.who}, acknowledged by {acknowledged[0].who}", None
    else:
        state, step = (
            f"Signed by {shift.signed.who}, not yet acknowledged",
            ui.button("Acknowledge", {"acknowledge": "now"}, main=True),
        )
    open_items = [
        remark for kind in (Said.QUESTION, Said.ACTION, Said.NOTE) for remark in shift.standing(kind)
    ]
    items = [_item(plant, shift, remark) for remark in open_items]
    return (
        state,
        step,
        html.Ol(items, className="trail") if items else html.Small("No notes or open actions yet."),
        stamp,
    )


def _item(plant: Snapshot, shift: Shift, remark: Remark) -> Component:
    labels = {
        Said.ACTION: ["Close"],
        Said.QUESTION: ["Answer"],
        Said.NOTE: [] if shift.signed else ["Edit", "Remove"],
    }
    buttons = [
        html.Button(label, id={"remark": remark.id, "do": label}, className="count")
        for label in labels[remark.kind]
    ]
    return html.Li([shift.describe(remark, plant.zone), html.Div(buttons, className="counts")])


@callback(Input("handover-kind", "value"), Input(*STAMP), Input(*REFERS), State(*MOMENT))
def fit_form(kind: str, _: object, refers: list[Any] | None, moment: int | None) -> None:
    if moment is None:
        raise PreventUpdate
    shift = shift_at(plant := snapshot(), moment)
    kind, choices = refers[0] if refers else kind, []
    if kind == Said.ACTION:
        choices = [account.name for account in accounts.accounts(plant.db)]
    elif kind == Said.QUESTION:
        summary = report_of(plant, shift).summary
        choices = [own["sensors"][0] for own in summary["findings"]] + [
            own["sensor"] for own in summary["trends"]
        ]
        choices += [remark.text[:60] for own in (Said.ACTION, Said.NOTE) for remark in shift.standing(own)]
    label = (
        "Addendum"
        if kind == Said.NOTE and shift.signed
        else "Edit the note"
        if kind == Said.NOTE and refers
        else kind.title()
    )
    subject = {"label": "Owner" if kind == Said.ACTION else "About", "data": list(dict.fromkeys(choices))}
    set_props(
        "handover-subject", subject | {"display": "block" if kind in (Said.ACTION, Said.QUESTION) else "none"}
    )
    set_props("handover-text", {"label": label})


@callback(Output(*REFERS), Input("handover-kind", "value"), Input(*MOMENT))
def forget_reference(*_: object) -> None:
    return None


@on_click(
    "handover-add",
    State("handover-kind", "value"),
    State("handover-text", "value"),
    State("handover-subject", "value"),
    State(*REFERS),
    State(*MOMENT),
)
def add(kind: str, text: str, subject: str | None, refers: list[Any] | None, moment: int) -> None:
    kind, other = refers or (kind, None)
    if kind not in (written := (Said.NOTE, Said.ACTION, Said.QUESTION, Said.ANSWER)):
        raise unknown("kind", kind, written)
    say(
        snapshot(),
        moment,
        Said(kind),
        who(),
        text,
        (subject or "") * (kind in (Said.ACTION, Said.QUESTION)),
        other,
    )
    for name in ("text", "subject"):
        set_props(f"handover-{name}", {"value": ""})
    set_props(REFERS[0], {"data": None})
    changed()


@on_click({"remark": ALL, "do": ALL}, State(*MOMENT))
def act_on_remark(moment: int) -> None:
    plant, remark_id, deed = snapshot(), ctx.triggered_id["remark"], ctx.triggered_id["do"]
    if deed in ("Close", "Remove"):
        say(plant, moment, Said.CLOSING, who(), refers_to=remark_id)
        return changed()
    if deed == "Edit" and (remark := shift_at(plant, moment).find(remark_id)):
        set_props("handover-text", {"value": remark.text})
    return set_props(REFERS[0], {"data": [Said.NOTE if deed == "Edit" else Said.ANSWER, remark_id]})


@on_click({"acknowledge": ALL}, State(*MOMENT))
def acknowledge(moment: int) -> None:
    plant = snapshot()
    if access.is_logged_in() and (signed := shift_at(plant, moment).signed) and signed.who == who():
        raise BadInput("You signed this handover. The engineer who takes over acknowledges it.")
    say(plant, moment, Said.ACKNOWLEDGEMENT, who())
    changed()
