"""What /triage suggests."""

from dash import Input, Output, State, callback, set_props

from sensorsift.analytics.findings.wording import listing
from sensorsift.app.pages.triage.callbacks import QUERY, ROUND, current, next_round
from sensorsift.app.pages.wiring import on_click, on_look, snapshot
from sensorsift.app.workflows import advising
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query


@callback(
    Output("triage-suggested", "data"),
    Output("triage-suggestion", "children"),
    Output("triage-advice", "hidden"),
    Input("triage-previews", "modified_timestamp"),
    State(*QUERY),
    prevent_initial_call=True,
)
def suggest(_: int, query: Query) -> tuple[list[str], str, bool]:
    plant = snapshot()
    suggested = advising.suggested_exclusions(plant, current(plant, query))
    named = listing([f"{name} ({why})" for name, why in suggested.items()], 5) if suggested else ""
    return list(suggested), f"Suggested: {named}.", not suggested


@on_click("triage-accept", State("triage-suggested", "data"), *ROUND)
def accept(names: list[str], note: str, lasting: str, query: Query) -> None:
    next_round(names, note or "As suggested", lasting, query)


@on_look("triage-recommend", State(*QUERY))
def recommend(query: Query) -> None:
    set_props({"param": "features"}, {"value": advising.recommended_features(current(snapshot(), query))})


@on_look("triage-similar", State("triage-focus", "data"), State(*QUERY))
def find_similar(name: str | None, query: Query) -> None:
    if not name:
        raise BadInput("Point at a sensor first.")
    plant = snapshot()
    alike = advising.similar_traces(current(plant, query), name)
    rows = [
        {"sensor": other, "asset": plant.sensor(other).asset, "why": f"Correlation {r:.2f}"}
        for other, r in alike.items()
    ]
    set_props(
        "triage-modal",
        {"opened": True, "title": f"Most like {name}, beyond what all share. Click one to see its trace."},
    )
    set_props("triage-list", {"rowData": rows})
