"""The table of all sensors on /trends."""

from collections import Counter

import pandas as pd
from dash import Input, Output, State, callback, ctx, set_props
from dash.exceptions import PreventUpdate

from sensorsift.analytics.trend.results import Direction
from sensorsift.app import jobs
from sensorsift.app.pages.wiring import (
    CHANGED,
    follow,
    in_browser,
    on_look,
    send_csv,
    show_controls,
    show_scope,
    snapshot,
)
from sensorsift.app.workflows import trend_words
from sensorsift.app.workflows.selecting import select_sensors
from sensorsift.app.workflows.trending import Ranking, rank_trends
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query, Selection, first

SCOPE = ("trends-scope", "data")
FEW_SENSORS = 30
VERDICTS = {
    Direction.RISING: "rising",
    Direction.FALLING: "falling",
    Direction.UNKNOWN: "cannot tell",
    Direction.NONE: "no trend",
}


def _key(plant: Snapshot, query: Query) -> tuple[object, Selection, Tuning]:
    """Trends move slowly, so a ranking of attached sensors stands for up to an hour."""
    state = (plant.version, plant.zone, plant.minute // 60)
    return state, Selection.parse(query, plant.zone), Tuning.parse({"method": query.get("method", [])})


def ranking_if_ready(plant: Snapshot, query: Query) -> Ranking | None:
    job = jobs.find(_key(plant, query))
    return job.result if job else None


@callback(
    Output("trends-counts", "children"), Input(*SCOPE), Input("trends-tick", "n_intervals"), Input(*CHANGED)
)
def rank(query: Query | None, *_: object) -> str:
    if query is None:
        raise PreventUpdate
    plant, is_tick = snapshot(), ctx.triggered_id == "trends-tick"
    shown = show_scope(plant, query, first(query, "group")) | {"last": {"value": first(query, "last")}}
    try:
        key = _key(plant, query)
        small = len(select_sensors(plant, key[1])) <= FEW_SENSORS
    except BadInput as error:
        show_controls(shown)
        return _no_ranking(error)
    job = jobs.start(key, plant, rank_trends, *key[1:], small=small, again=not is_tick)
    if not is_tick:
        show_controls(shown)
    if not follow("trends", job):
        return ""
    if job.error:
        return _no_ranking(job.error)
    show_controls(shown | ui.show_period(job.result.period, first(query, "last"), plant.zone))
    rows = [
        {
            "sensor": o.sensor.name,
            "short": trend_words.short(o),
            "reason": trend_words.headline(o, plant.zone),
            "trending": o.is_trending,
        }
        for o in job.result.outcomes
    ]
    set_props("trends-table", {"rowData": rows})
    set_props("trends-leader", {"data": [rows[0]["sensor"], id(job)]})
    counts = Counter(outcome.verdict for outcome in job.result.outcomes)
    return ", ".join(f"{counts[verdict]:,} {word}" for verdict, word in VERDICTS.items())


def _no_ranking(error: Exception) -> str:
    set_props("trends-table", {"rowData": []})
    set_props("trends-leader", {"data": [None, str(error)]})
    return str(error)


@on_look("trends-cancel", State(*SCOPE))
def cancel(query: Query) -> None:
    if job := jobs.find(_key(snapshot(), query)):
        job.cancel()


@on_look("trends-csv", State(*SCOPE))
def download(query: Query) -> None:
    plant = snapshot()
    if not (ranking := ranking_if_ready(plant, query)):
        raise BadInput("The table is not ready yet.")
    table = pd.DataFrame([trend_words.as_json(outcome, plant.zone) for outcome in ranking.outcomes])
    send_csv(
        "trends.csv",
        table.drop(columns="days_to_limit").assign(covariates=table["covariates"].str.join("; ")),
    )


in_browser("address.toSensor", Input("trends-table", "cellClicked"), prevent_initial_call=True)
