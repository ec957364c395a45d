"""The chosen sensor on /trends: its forecast, and feedback on its threshold."""

from dataclasses import replace
from typing import Any

from dash import Input, Output, State, callback, ctx, no_update, set_props

from sensorsift.app import jobs
from sensorsift.app.pages.trends.trend import PANEL, chosen
from sensorsift.app.pages.wiring import changed, follow, go, job_key, on_click, on_look, tell, who
from sensorsift.app.workflows import learning
from sensorsift.app.workflows.conditions import own_period
from sensorsift.app.workflows.traces import read_traces
from sensorsift.app.workflows.tuning import save_tuning, settled
from sensorsift.components.graph import blank
from sensorsift.components.learning import forecast_figure, moved_figure, path_figure
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query


def _job(name: str, work: jobs.Work, query: Query, view: str) -> jobs.Job | None:
    """None while it runs."""
    plant, *arguments = chosen(query, view)
    is_tick = ctx.triggered_id == f"trends-{name}-tick"
    job = jobs.start(job_key(name, query), plant, work, *arguments, small=False, again=not is_tick)
    return job if follow(f"trends-{name}", job) else None


@callback(
    Output("trends-forecast-headline", "children"),
    Output("trends-forecast-about", "children"),
    Output("trends-forecast-graph", "figure"),
    Input(*PANEL),
    Input("trends-forecast-tick", "n_intervals"),
    Input("trends-forecast-again", "n_clicks"),
)
def show_forecast(query: Query, *_: object) -> tuple[Any, ...]:
    job = _job("forecast", learning.forecast_sensor, query, "forecast")
    set_props("trends-forecast-again", {"display": "block" if job and job.error else "none"})
    if not job or job.error:
        return None, None, blank(str(job.error) if job else "Training a network on this sensor.")
    plant, sensor = chosen(query)[:2]
    return *learning.describe_forecast(job.result, sensor.unit), forecast_figure(
        job.result, sensor, plant.zone
    )


@on_look("trends-feedback-open")
def open_feedback() -> None:
    set_props("trends-feedback-dialog", {"opened": True})


@callback(
    Output("trends-feedback-headline", "children"),
    Output("trends-feedback-path", "figure"),
    Output("trends-feedback-moved", "figure"),
    Output("trends-feedback-accept", "disabled"),
    Input("trends-feedback-dialog", "opened"),
    Input("trends-feedback-tick", "n_intervals"),
    State(*PANEL),
    prevent_initial_call=True,
)
def show_feedback(opened: bool, _: object, query: Query) -> tuple[Any, ...]:
    if not opened:
        set_props("trends-feedback-tick", {"disabled": True})
        return (no_update,) * 4
    job = _job("feedback", learning.tune_eta3, query, "conditions")
    if not job or job.error:
        return str(job.error) if job else "Training a network on the steady windows.", blank(), blank(), True
    plant, sensor, selection, _ = chosen(query)
    period = own_period(plant, sensor, selection)
    moved = moved_figure(job.result, read_traces(plant, [sensor], period)[0], period, plant.zone)
    return learning.describe_feedback(job.result), path_figure(job.result), moved, False


@on_click("trends-feedback-accept", State(*PANEL))
def accept(query: Query) -> None:
    job, choice = jobs.find(job_key("feedback", query)), chosen(query)
    if not job or not job.result:
        raise BadInput("That result is no longer on the server. Run the feedback again.")
    tuning = replace(settled(choice.plant, choice.sensor, choice.asked), eta3=job.result.after)
    save_tuning(
        choice.plant,
        choice.sensor,
        replace(tuning, driver=choice.asked.driver, covariates=()),
        who(),
        for_group=False,
    )
    tell(f"eta3 = {job.result.after:.2f} is saved for {choice.sensor.name}.")
    set_props("trends-feedback-dialog", {"opened": False})
    go({**query, "eta3": []})
    changed()


@on_look("trends-forecast-cancel", State(*PANEL))
def cancel_forecast(query: Query) -> None:
    jobs.cancel(job_key("forecast", query))


@on_look("trends-feedback-cancel", State(*PANEL))
def cancel_feedback(query: Query) -> None:
    jobs.cancel(job_key("feedback", query))
