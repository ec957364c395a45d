"""The tab of /prepare that generates samples: its source, its job and its report."""

from typing import Any

from dash import Input, Output, State, callback, set_props
from dash.exceptions import PreventUpdate

from sensorsift.analytics.generation.results import Generated, Method, Mix, Options
from sensorsift.app import jobs, transfers
from sensorsift.app.pages.prepare.tabs import is_generating
from sensorsift.app.pages.wiring import follow, on_click, on_look, send_file, show_controls, snapshot
from sensorsift.app.workflows.episodes import confirmed_findings
from sensorsift.app.workflows.generating import Findings, TableFile, generate
from sensorsift.components import controls as ui
from sensorsift.components.generation import correlations_figure, distances_figure, samples_figure
from sensorsift.components.graph import Figure
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query, first
from sensorsift.store.files.options import DecimalMark

QUERY, FILES, STARTED, DONE = ((f"generate-{name}", "data") for name in ("query", "files", "started", "done"))
FIELDS = ("count", "method", "seed", "label", "target", "mix", "steps", "decimal", "findings", "channels")


def _wants_episodes(query: Query) -> bool:
    return first(query, "source") == "episodes"


@callback(
    [
        Output(id_, "hidden")
        for id_ in ("prepare-recipes", "prepare-generate", "generate-table", "generate-episodes")
    ],
    Input(*QUERY),
)
def choose_tab(query: Query | None) -> list[bool]:
    generating, episodes = is_generating(query or {}), _wants_episodes(query or {})
    shown = {"view": "generate" if generating else "recipes", "source": "episodes" if episodes else "table"}
    show_controls({name: {"value": value} for name, value in shown.items()}, by="panel")
    if generating and episodes:
        plant = snapshot()
        found = [
            {"value": str(own.number), "label": own.describe(plant)} for own in confirmed_findings(plant)
        ]
        hint = "All" if found else "None yet: confirm one on the overview"
        set_props("generate-findings", {"data": found[::-1], "placeholder": hint})
        set_props("generate-channels", {"data": list(plant.by_name)})
    return [generating, not generating, episodes, not episodes]


def _table(tokens: list[str] | None, decimal: str | None) -> TableFile:
    if not tokens or len(tokens) > 1:
        raise BadInput("Drop one table of samples first.")
    return TableFile(transfers.path_of(tokens[0]), decimal=DecimalMark(decimal) if decimal else None)


def _show_message(message: str) -> None:
    set_props("generate-message", {"children": ui.notice(message), "hidden": False})
    set_props("generate-report", {"hidden": True})


@callback(Input(*FILES), Input("generate-decimal", "value"), prevent_initial_call=True)
def offer_columns(tokens: list[str] | None, decimal: str | None) -> None:
    if not tokens:
        raise PreventUpdate
    try:
        table = _table(tokens, decimal).read()
    except BadInput as error:
        return _show_message(str(error))
    for name, columns in (("label", table), ("target", table.select_dtypes("number"))):
        set_props(f"generate-{name}", {"data": list(filter(None, columns)), "value": None})
    return _show_message(
        f"{len(table):,} rows of {table.shape[1]} columns. Name any label or target, and generate."
    )


@on_click(
    "generate-go",
    State(*QUERY),
    State(*FILES),
    State(*STARTED),
    *(State(f"generate-{n}", "value") for n in FIELDS),
)
def start(query: Query, tokens: list[str] | None, earlier: str | None, *values: Any) -> None:
    given = dict(zip(FIELDS, values, strict=True))
    source: TableFile | Findings
    if _wants_episodes(query):
        source, named = Findings(tuple(map(int, given["findings"] or ())), tuple(given["channels"] or ())), {}
    else:
        source, named = (
            _table(tokens, given["decimal"]),
            {key: given[key] or "" for key in ("label", "target")},
        )
    method, mix = Method(given["method"]), Mix(given["mix"])
    options = Options(given["count"], method, given["seed"], mix=mix, training_steps=given["steps"], **named)
    jobs.cancel(earlier)
    path = transfers.new_path("synthetic.csv")
    jobs.start(path.parent.name, snapshot(), generate, source, options, path, True, small=False)
    _show_message("Working. The report will stand here.")
    set_props("generate-started", {"data": path.parent.name})


@on_click("generate-cancel", State(*STARTED))
def cancel(token: str) -> None:
    jobs.cancel(token)


@callback(Input(*STARTED), Input("generate-tick", "n_intervals"), prevent_initial_call=True)
def follow_job(token: str | None, _: object) -> None:
    if token and (job := jobs.find(token)) and follow("generate", job):
        if job.error:
            _show_message(str(job.error))
        else:
            _show_report(job.result)
            set_props("generate-done", {"data": token})


def _show_report(result: Generated) -> None:
    evidence = result.evidence
    columns = [{"value": str(place), "label": name} for place, name in enumerate(evidence.columns)]
    shown: ui.Shown = {
        "message": {"hidden": True},
        "report": {"hidden": False},
        "headline": {"children": f"{len(result.rows):,} synthetic rows"},
        "figures": {"children": [ui.facts(result.figures()), *ui.notes(result.notes)]},
        "across": {"data": columns, "value": "0", "display": "none" if evidence.episode_length else "block"},
        "up": {"data": columns, "value": "0" if evidence.episode_length else columns[:2][-1]["value"]},
        "distances": {"figure": distances_figure(evidence)},
        "correlations": {"figure": correlations_figure(evidence)},
    }
    for name, props in shown.items():
        set_props(f"generate-{name}", props)


@callback(
    Output("generate-samples", "figure"),
    Input(*DONE),
    Input("generate-across", "value"),
    Input("generate-up", "value"),
    prevent_initial_call=True,
)
def show_samples(token: str | None, across: str | None, up: str | None) -> Figure:
    if not (token and across and up and (job := jobs.find(token)) and job.result):
        raise PreventUpdate
    last = len(job.result.evidence.columns) - 1
    return samples_figure(job.result.evidence, min(int(across), last), min(int(up), last))


@on_look("generate-download", State(*DONE))
def download(token: str) -> None:
    send_file(transfers.path_of(token))
