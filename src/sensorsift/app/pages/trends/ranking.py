"""The table of all sensors on /trends."""

from collections import Counter
from typing import Any

import pandas as pd
from dash import Input, Output, State, callback, ctx, dcc, set_props
from dash.exceptions import PreventUpdate

from sensorsift.analytics.trend.results import Direction
from sensorsift.app import jobs
from sensorsift.app.pages.wiring import (
    CHANGED,
    FRESH,
    SELECTION,
    follow,
    in_browser,
    job_key,
    on_look,
    search,
    send_csv,
    show_controls,
    show_scope,
    snapshot,
)
from sensorsift.app.workflows import trend_words
from sensorsift.app.workflows.overview import SHORTEST_TREND
from sensorsift.app.workflows.selecting import select_sensors
from sensorsift.app.workflows.trending import Ranking, rank_trends
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.components import controls as ui
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query, Selection, first
from sensorsift.plant.time import MINUTE

SCOPE = ("trends-scope", "data")
FEW_SENSORS = 30
RANKING_LASTS = 15 * MINUTE  # trends move slowly
VERDICTS = {
    Direction.RISING: "rising",
    Direction.FALLING: "falling",
    Direction.UNKNOWN: "cannot tell",
    Direction.NONE: "no trend",
}


def _key(query: Query) -> str:
    return job_key("ranking", {name: query[name] for name in (*SELECTION, "method") if name in query})


def ranking_if_ready(query: Query) -> Ranking | None:
    job = jobs.find(_key(query))
    return job.result if job else None


@callback(
    Output("trends-counts", "children"),
    Input(*SCOPE),
    Input("trends-tick", "n_intervals"),
    Input(*CHANGED),
    Input(*FRESH),
    State("trends-leader", "data"),
)
def rank(query: Query | None, *inputs: Any) -> Any:
    if query is None:
        raise PreventUpdate
    plant, is_tick = snapshot(), ctx.triggered_id == "trends-tick"
    shown = show_scope(plant, query, first(query, "group")) | {"last": {"value": first(query, "last")}}
    try:
        selection, asked = Selection.parse(query, plant.zone), Tuning.parse(query)
        small = len(select_sensors(plant, selection)) <= FEW_SENSORS
    except BadInput as error:
        show_controls(shown)
        return _no_ranking(error)
    leader, key = inputs[-1] or [None] * 3, _key(query)
    if ctx.triggered_id == FRESH[0] and not ranking_if_ready(query):
        raise PreventUpdate  # it runs, or was cancelled
    job = jobs.start(
        key, plant, rank_trends, selection, asked, small=small, again=not is_tick, keep=RANKING_LASTS
    )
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
    if leader[1:] != [job.started, key]:  # new readings leave the sensor in view
        set_props(
            "trends-leader",
            {"data": [leader[0] if leader[-1] == key else rows[0]["sensor"], job.started, key]},
        )
    counts = Counter(outcome.verdict for outcome in job.result.outcomes)
    tally = ", ".join(f"{counts[verdict]:,} {word}" for verdict, word in VERDICTS.items())
    if job.result.period.length >= 2 * SHORTEST_TREND or not (selection.start or selection.last):
        return tally
    longer = search({name: values for name, values in query.items() if name not in ("from", "to", "last")})
    return [
        f"{tally}. This period is short for trends. ",
        dcc.Link("Use the last year.", href=f"/trends{longer}"),
    ]


def _no_ranking(error: Exception) -> str:
    set_props("trends-table", {"rowData": []})
    set_props("trends-leader", {"data": [None, str(error)]})
    return str(error)


@on_look("trends-cancel", State(*SCOPE))
def cancel(query: Query) -> None:
    jobs.cancel(_key(query))


@on_look("trends-csv", State(*SCOPE))
def download(query: Query) -> None:
    plant = snapshot()
    if not (ranking := ranking_if_ready(query)):
        raise BadInput("The table is not ready yet.")
    table = pd.DataFrame([trend_words.as_json(outcome, plant.zone) for outcome in ranking.outcomes])
    send_csv(
        "trends.csv",
        table.drop(columns="days_to_limit").assign(covariates=table["covariates"].str.join("; ")),
    )


in_browser("address.toSensor", Input("trends-table", "cellClicked"), prevent_initial_call=True)
