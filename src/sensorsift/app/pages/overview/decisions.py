"""What an engineer decides on /."""

from dash import ALL, State, ctx, set_props

from sensorsift.app.pages.overview.callbacks import VIEW
from sensorsift.app.pages.overview.results import viewed
from sensorsift.app.pages.wiring import changed, on_click, on_look, who
from sensorsift.app.workflows import reviewing
from sensorsift.app.workflows.excluding import USUAL_LENGTH, exclude
from sensorsift.app.workflows.overview import Overview
from sensorsift.errors import BadInput
from sensorsift.plant.time import DAY, show_time


def _subject(result: Overview, button: dict[str, str]) -> reviewing.Reviewed:
    for _, own in result.items:
        if (own.finding.sensors[0], own.finding.kind) == (button["review"], button["kind"]):
            return own
    raise BadInput("That finding has changed meanwhile. Look at it again.")


@on_click({"review": ALL, "since": ALL, "kind": ALL}, State(*VIEW))
def open_review(view: str) -> None:
    own = _subject(viewed(view)[1], ctx.triggered_id)
    set_props("overview-subject", {"data": dict(ctx.triggered_id)})
    set_props("overview-review", {"opened": True, "title": f"Confirm or overrule: {own.finding.sensors[0]}"})
    set_props("overview-reason", {"children": own.finding.reason})
    set_props("overview-verdict", {"value": own.review.verdict if own.review else own.verdict})
    set_props("overview-note", {"value": ""})
    set_props("overview-exclude", {"checked": False})


@on_click(
    "overview-save",
    State("overview-subject", "data"),
    State("overview-verdict", "value"),
    State("overview-note", "value"),
    State("overview-exclude", "checked"),
    State(*VIEW),
)
def save_review(button: dict[str, str], verdict: str, note: str, excluding: bool, view: str) -> None:
    plant, result = viewed(view)
    finding, end, name = _subject(result, button).finding, result.surveys.end, who()
    reviewing.review(plant, finding, end, verdict, note, name)
    if excluding:
        exclude(plant, finding.sensors, end - 1, USUAL_LENGTH, note, name)
    set_props("overview-review", {"opened": False})
    changed()


@on_click({"recovered": ALL, "days": ALL}, State(*VIEW))
def settle_recovered(view: str) -> None:
    plant, result = viewed(view)
    length = min(max(int(ctx.triggered_id["days"]) * DAY, 0), USUAL_LENGTH)
    exclude(plant, [ctx.triggered_id["recovered"]], result.surveys.end - 1, length, "", who())
    changed()


@on_look({"unwatched": ALL}, State(*VIEW))
def list_unwatched(view: str) -> None:
    plant, result = viewed(view)
    reason, rows = ctx.triggered_id["unwatched"], []
    for name in result.unwatched.get(reason, ()):
        entry = result.excluded.get(name)
        why = (
            f"Until {show_time(entry.until, plant.zone)}, by {entry.who}. {entry.note}"
            if entry
            else plant.sensor(name).description
        )
        rows.append({"sensor": name, "asset": plant.sensor(name).asset, "why": why})
    set_props("overview-dialog", {"opened": True, "title": reason})
    set_props("overview-list", {"rowData": rows})
