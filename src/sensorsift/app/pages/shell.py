"""The frame around every page, and the choice of page by address."""

from collections.abc import Callable

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, dcc, html, set_props
from dash.development.base_component import Component

from sensorsift.analytics.compiled import COMPILING, is_compiling
from sensorsift.app import access
from sensorsift.app.pages import data, event_form, handover, health, overview, prepare, traces, trends, triage
from sensorsift.app.pages.wiring import FRESH, in_browser, snapshot, tell, who
from sensorsift.components.controls import notice
from sensorsift.errors import StoreUnavailable

PAGES: dict[str, tuple[str, Callable[[], Component]]] = {
    "/": ("Overview", overview.layout),
    "/triage": ("Triage", triage.layout),
    "/trends": ("Trends", trends.layout),
    "/traces": ("Traces", traces.layout),
    "/health": ("Health", health.layout),
    "/handover": ("Handover", handover.layout),
    "/data": ("Data", data.layout),
    "/prepare": ("Prepare", prepare.layout),
}
THEME = {
    "primaryColor": "blue",
    "primaryShade": 8,
    "defaultRadius": "sm",
    "fontFamily": "system-ui, sans-serif",
}


def layout() -> Component:
    links = [dcc.Link(title, href=path, id={"page": path}) for path, (title, _) in PAGES.items()]
    scheme = dmc.ColorSchemeToggle(
        lightIcon="☾", darkIcon="☀", variant="default", **{"aria-label": "Light or dark"}
    )
    return dmc.MantineProvider(
        [
            dcc.Location("address", refresh=False),
            dcc.Store("path"),
            *(dcc.Store(name) for name in ("changed", "fresh", "poll", "state")),
            dcc.Interval("clock", 5000),
            *(dcc.Store({"shown": by}) for by in ("page", "panel")),
            event_form.layout(),
            dcc.Download("download"),
            dcc.Store("fetch"),
            dmc.NotificationContainer(id="messages", position="bottom-center"),
            html.Header(
                [html.H1("sensorsift"), html.Nav(links), html.Div(id="visitor"), scheme], className="masthead"
            ),
            html.Main(id="page"),
        ],
        theme=THEME,
        defaultColorScheme="auto",
    )


@callback(Output("page", "children"), Input("path", "data"))
def show_page(path: str) -> Component:
    path = path.rstrip("/") or "/"
    if access.is_logged_in():
        leave = html.Form(
            [f"{who()} ({access.visitor().role}) ", html.Button("Log out", className="count")],
            action="/logout",
            method="post",
        )
        set_props("visitor", {"children": leave})
    if path not in PAGES:
        return notice("There is no such page. Choose one above.")
    try:
        current = snapshot()
        set_props("state", {"data": current.state})
        if path not in ("/data", "/prepare") and not current.sensors:
            if path != "/":
                tell(f"{PAGES[path][0]} has nothing to show until there are readings. Import some here.")
            set_props("address", {"pathname": "/data", "search": ""})
            return html.Div()
        return PAGES[path][1]()
    except StoreUnavailable as error:
        return notice(str(error), html.A("Try again", href=""))


@callback(Input("poll", "data"), State("state", "data"), prevent_initial_call=True)
def notice_news(_: object, known: str | None) -> None:
    if is_compiling():
        tell(COMPILING)
    try:
        state = snapshot().state
    except StoreUnavailable:
        state = "away"
    if state != known:
        set_props("state", {"data": state})
        set_props(FRESH[0], {"data": state})


in_browser("live.poll", Output("poll", "data"), Input("clock", "n_intervals"), prevent_initial_call=True)
in_browser("address.path", Output("path", "data"), Input("address", "pathname"))
in_browser("address.answer", Input({"shown": ALL}, "data"))
in_browser("address.change", Input({"param": ALL}, "value"), Input({"flag": ALL}, "checked"))
in_browser("address.fetch", Input("fetch", "data"))
in_browser(
    "following.links", Output({"page": ALL}, "href"), Input("address", "search"), Input("address", "pathname")
)
