"""What every page's callbacks use: the store, the address, and functions that run in the browser."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import dash
import flask
import pandas as pd
from dash import ctx, dcc
from dash.exceptions import PreventUpdate

from sensorsift.app import access, transfers
from sensorsift.app.jobs import Job
from sensorsift.app.workflows.selecting import by_group
from sensorsift.app.workflows.workspace import Snapshot, Workspace
from sensorsift.components.controls import Shown
from sensorsift.components.table import download
from sensorsift.plant.accounts import Access
from sensorsift.plant.selection import Query, every
from sensorsift.plant.sensors import assets_of
from sensorsift.plant.time import ALL_TIME, SECOND, Period

Action = Callable[..., None]

SELECTION = ("sensors", "group", "asset", "from", "to", "last", "step")
CHANGED = ("changed", "data")
# It changes when the store has, by live readings or by another user. A page redraws, and keeps zoom and selection.
FRESH = ("fresh", "data")


def workspace() -> Workspace:
    return flask.current_app.extensions["sensorsift"]


def who() -> str:
    return access.visitor().name


def snapshot() -> Snapshot:
    return workspace().recent()


def in_browser(function: str, *dependencies: Any, **options: Any) -> None:
    """Wire up `script.function` from the assets."""
    dash.clientside_callback(dash.ClientsideFunction(*function.split(".")), *dependencies, **options)


def on_click(
    button: str | dict[str, Any], *states: dash.State, role: Access = Access.ENGINEER
) -> Callable[[Action], Action]:
    """Run an action with the states' values. Dash also calls back when a button appears, which is no click.

    An action needs an engineer, unless it says otherwise.
    """

    def register(action: Action) -> Action:
        running = [(dash.Output(button, "loading"), True, False)] if isinstance(button, str) else None

        @dash.callback(dash.Input(button, "n_clicks"), *states, prevent_initial_call=True, running=running)
        def clicked(_: object, *values: Any) -> None:
            if not any(trigger["value"] for trigger in ctx.triggered):
                raise PreventUpdate
            access.require(role)
            action(*values)

        return action

    return register


on_look = partial(on_click, role=Access.VIEWER)
"""For an action that changes nothing."""


def watch(id_: str, *parameters: str) -> list[dcc.Store]:
    """Stores for a layout. The first holds these parameters of the address, and changes only when they do."""
    names = f"{id_}-names"
    address = dash.Input("address", "search")
    in_browser(
        "address.part", dash.Output(id_, "data"), address, dash.Input(names, "data"), dash.State(id_, "data")
    )
    return [dcc.Store(id_), dcc.Store(names, data=parameters)]


def search(query: Query) -> str:
    return f"?{urlencode(query, doseq=True)}"


def go(query: Query) -> None:
    dash.set_props("address", {"search": search(query)})


def show_controls(shown: Shown, by: str = "page") -> None:
    """Callbacks that answer together would overwrite each other, so each names itself as `page` or `panel`."""
    dash.set_props({"shown": by}, {"data": shown})


def changed() -> None:
    """Say that the store has changed, to the callbacks that take `CHANGED` as an input."""
    dash.set_props("changed", {"data": time.time()})


def send_csv(name: str, table: pd.DataFrame) -> None:
    dash.set_props("download", {"data": download(name, list(table), table.to_numpy().tolist())})


def send_file(path: Path) -> None:
    """One from `transfers.new_path`. It streams from disk, where `dcc.Download` would hold it in memory."""
    dash.set_props("fetch", {"data": transfers.link_to(path)})


def tell(message: str, *, failed: bool = False) -> None:
    """A passing message, from any callback."""
    toast = {
        "action": "show",
        "message": message,
        "color": "red" if failed else "blue",
        "autoClose": not failed and 5000,
    }
    dash.set_props("messages", {"sendNotifications": [toast]})


def zoomed(zoom: list[float] | None, whole: Period) -> Period:
    """The range that a graph's time axis shows."""
    if not zoom:
        return whole
    start, end = (min(max(round(edge * 1000), ALL_TIME.start), ALL_TIME.end) for edge in sorted(zoom))
    return Period(start, max(end, start + SECOND // 100))


def job_key(name: str, query: Query, *, without: str = "") -> str:
    """For the job that an address asks for."""
    return name + search({key: query[key] for key in sorted(query) if key != without})


def follow(id_: str, job: Job | None) -> bool:
    """Show a job's progress in `controls.job_status`, whose tick calls back until it is done. Is it?"""
    done = job is None or job.wait(0.3)
    dash.set_props(f"{id_}-job", {"hidden": done})
    dash.set_props(f"{id_}-tick", {"disabled": done})
    if job and not done:
        dash.set_props(f"{id_}-doing", {"children": job.doing})
        dash.set_props(f"{id_}-bar", {"value": 100 * (1 if job.share is None else job.share)})
    return done


def show_scope(plant: Snapshot, query: Query, group: str) -> Shown:
    """What the controls for group and assets are to show."""
    groups = by_group(plant.sensors)
    assets = assets_of(groups.get(group, plant.sensors))
    return {
        "group": {
            "value": group or None,
            "data": [{"value": g, "label": f"{g} ({len(groups[g]):,})"} for g in groups],
        },
        "asset": {
            "value": every(query, "asset"),
            "data": assets,
            "disabled": not assets,
        },
    }
