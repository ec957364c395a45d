"""The chosen sensor on /trends: its settings and its trend."""

from dataclasses import replace
from typing import Any, NamedTuple

from dash import ALL, Input, Output, State, callback, ctx, html, set_props
from dash.exceptions import PreventUpdate

from sensorsift.analytics.traces.thinning import thin
from sensorsift.app.pages import event_form
from sensorsift.app.pages.trends.ranking import ranking_if_ready
from sensorsift.app.pages.wiring import (
    CHANGED,
    FRESH,
    changed,
    go,
    in_browser,
    on_click,
    on_look,
    show_controls,
    snapshot,
    tell,
    who,
    zoomed,
)
from sensorsift.app.workflows import conditions, trend_words
from sensorsift.app.workflows.traces import read_traces
from sensorsift.app.workflows.trending import Outcome, find_trend, pinned
from sensorsift.app.workflows.tuning import PARAMETERS, Tuning, save_tuning, settled
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.components import links
from sensorsift.components.graph import Figure
from sensorsift.components.trend import trend_figure
from sensorsift.errors import BadInput
from sensorsift.plant.events import MAINTENANCE
from sensorsift.plant.readings import Readings
from sensorsift.plant.selection import Query, Selection, every, first
from sensorsift.plant.sensors import NONE, Kind, Sensor
from sensorsift.plant.time import ALL_TIME, show_duration
from sensorsift.plant.units import show_value

# The address, with the sensor that is in view. None while there is nothing to show.
PANEL = ("trends-panel", "data")
VIEWS = ("trend", "conditions", "forecast")
POINTS = {"robust": "Steady running, compensated", "published": "Steady windows"}


class Chosen(NamedTuple):
    """The arguments of `find_conditions` and `find_trend`."""

    plant: Snapshot
    sensor: Sensor
    selection: Selection
    asked: Tuning


def chosen(query: Query | None, view: str = "") -> Chosen:
    if query is None or (view and first(query, "view", "trend") != view):
        raise PreventUpdate
    plant = snapshot()
    selection = pinned(plant, Selection.parse(query, plant.zone))
    return Chosen(plant, plant.sensor(first(query, "sensor")), selection, Tuning.parse(query))


@callback(
    Output(*PANEL),
    Output("trends-notice", "children"),
    *(Output(f"trends-{view}", "hidden") for view in VIEWS),
    Input("trends-query", "data"),
    Input("trends-leader", "data"),
    Input(*CHANGED),
    Input(*FRESH),
)
def open_panel(query: Query | None, leader: list[Any] | None, *_: object) -> tuple[Any, ...]:
    if query is None or (ctx.triggered_id == FRESH[0] and first(query, "view") == "forecast"):
        raise PreventUpdate
    name, view = first(query, "sensor") or (leader and leader[0]), first(query, "view", "trend")
    view = view if view in VIEWS else "trend"
    query, found = {**query, "sensor": [name or ""], "view": [view]}, None
    try:
        if not name:
            raise BadInput(leader[1] if leader else "Choose a sensor, or wait for the most urgent one.")
        found = conditions.find_conditions(*chosen(query))
    except BadInput as error:
        return None, ui.notice(str(error)), *[True] * len(VIEWS)
    finally:
        show_controls(_controls(snapshot(), query, found), "panel")
    set_props("trends-home", {"href": links.to_traces([name], found.subject.period)})
    set_props("trends-table", {"selectedRows": {"ids": [name]}})
    return query, None, *(view != own for own in VIEWS)


def _controls(plant: Snapshot, query: Query, found: conditions.Conditions | None) -> ui.Shown:
    names = list(plant.by_name)
    others = list(dict.fromkeys([NONE, *names]))
    shown: ui.Shown = {
        "sensor": {"value": first(query, "sensor") or None, "data": names},
        "view": {"value": first(query, "view", "trend")},
        "method": {"value": found.subject.tuning.method if found else first(query, "method", "robust")},
        "driver": {"value": first(query, "driver") or None, "data": others},
        "covariate": {"value": every(query, "covariate"), "data": others},
        **{name: {"value": first(query, name)} for name in ("window", "eta3", "rated")},
    }
    if found:
        subject = found.subject
        in_use = {
            "driver": subject.driver.name if subject.driver else NONE,
            "covariate": ", ".join(covariate.name for covariate in subject.covariates) or NONE,
            "window": show_duration(subject.window),
            "eta3": f"{found.segments.thresholds.eta3:.2f}",
            "rated": show_value(subject.rated) if subject.rated else "",
        }
        for name, text in in_use.items():
            shown[name]["placeholder"] = "" if shown[name]["value"] else text
    return shown


def _outcome(query: Query) -> Outcome:
    """With the table's allowance for many tests, so that the two agree."""
    choice = chosen(query, "trend")
    outcome, ranking = find_trend(*choice), ranking_if_ready(query)
    listed = ranking and next((o for o in ranking.outcomes if o.sensor == choice.sensor), None)
    is_alike = (
        listed and listed.subject and outcome.subject and listed.subject.tuning == outcome.subject.tuning
    )
    if not (listed and listed.trend and outcome.trend and is_alike):
        return outcome
    # By the factor, since the table may be from before the newest readings.
    return replace(
        outcome, q=min(outcome.q * listed.q / listed.trend.test.p, 1) if listed.trend.test.p else outcome.q
    )


@callback(
    Output("trends-headline", "children"),
    Output("trends-removed", "children"),
    Output("trends-statistics", "children"),
    Output("trends-graph", "figure"),
    Input(*PANEL),
    Input("trends-zoom", "data"),
)
def show_trend(query: Query, zoom: list[float] | None) -> tuple[str, str, html.Dl, Figure]:
    plant, sensor, selection, _ = chosen(query, "trend")
    outcome, period = _outcome(query), zoomed(zoom, conditions.own_period(plant, sensor, selection))
    raw, used = read_traces(plant, [sensor], period)[0], None
    if sensor.kind is Kind.COUNTER:  # the trend is of its rises
        raw = replace(
            thin(sensor, conditions.signal_of(plant, sensor, period), period, ALL_TIME.length),
            events=raw.events,
        )
    if outcome.points and outcome.method in POINTS:
        tested = Readings.good(outcome.points.times, outcome.points.values).within(period)
        used = thin(sensor, tested, period, ALL_TIME.length, 400)
    return (
        trend_words.headline(outcome, plant.zone),
        trend_words.what_was_removed(outcome, plant.zone),
        ui.facts(trend_words.statistics(outcome)),
        trend_figure(
            raw,
            used,
            POINTS.get("published" if trend_words.lacks_driver(outcome) else outcome.method, ""),
            outcome.trend,
            period,
            plant.zone,
            matters=outcome.is_trending,
        ),
    )


@on_look("trends-why", State(*PANEL))
def explain_suggestion(query: Query) -> None:
    plant, sensor, *_ = choice = chosen(query)
    subject = conditions.find_conditions(*choice).subject
    ranked = conditions.candidates(
        plant, sensor, subject.period, conditions.signal_of(plant, sensor, subject.period), explain=True
    )
    uses = {subject.driver: "driver"} | dict.fromkeys(subject.covariates, "covariate")
    rows = [
        (
            html.A(c.sensor.name, href=links.to_traces([c.sensor.name], subject.period)),
            c.role,
            f"{c.r:.2f}",
            "" if c.loading is None else f"{c.loading:.2f}",
            uses.get(c.sensor, ""),
        )
        for c in ranked
    ]
    about = html.P(
        "Only load-like sensors can be drivers, and only ambient and cooling-water temperatures covariates; units "
        "and descriptions in the catalog tell which. Siblings are left out, since their wear would hide this one's. "
        "The factor loading is on the factor that carries this sensor."
    )
    listing = ui.plain_table(("Sensor", "Looks like", "Correlation", "Factor loading", "In use as"), rows)
    set_props("trends-candidates", {"children": [listing if rows else html.B("No sensor qualifies."), about]})
    set_props("trends-why-dialog", {"opened": True})


@on_click({"save": ALL}, State(*PANEL))
def save(query: Query) -> None:
    plant, sensor, _, asked = choice = chosen(query)
    scope, tuning = ctx.triggered_id["save"], Tuning()
    if scope != "forget":
        driver = conditions.find_conditions(*choice).subject.driver
        tuning = replace(settled(plant, sensor, asked), driver=asked.driver, covariates=asked.covariates)
        tuning = replace(tuning, driver=driver.name) if asked.rated and driver else tuning
    save_tuning(plant, sensor, tuning, who(), for_group=scope == "group")
    tell(
        {"sensor": f"Saved for {sensor.name}.", "group": f"Saved for {sensor.peer_group}."}.get(
            scope, "Forgotten. Driver and covariates stand in the catalog."
        )
    )
    go({name: values for name, values in query.items() if name not in PARAMETERS})
    changed()


@on_click("trends-maintenance", State(*PANEL))
def offer_maintenance(query: Query) -> None:
    """At the date of a step, if there is one."""
    choice = chosen(query)
    trend = find_trend(*choice).trend
    time = (trend and trend.since) or conditions.own_period(*choice[:3]).end
    go(
        query
    )  # names the sensor in the address, so that it stays in view when it is no longer the most urgent
    event_form.offer(choice.plant, [choice.sensor], MAINTENANCE, time)


in_browser(
    "graphs.zoom",
    Output("trends-zoom", "data"),
    Input("trends-graph", "relayoutData"),
    Input("trends-query", "data"),
)
