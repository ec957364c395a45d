"""Controls that are bound to a parameter of the address, and the frames that pages are built from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from zoneinfo import ZoneInfo

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.plant.time import Period, to_datetime

Shown = dict[str, dict[str, Any]]
"""For each parameter, the properties that its control is to show."""

OPTIONS_SHOWN = 50


def bound(name: str) -> dict[str, str]:
    return {"param": name}


def select(name: str, label: str, width: int, **settings: Any) -> dmc.Select:
    defaults = {"searchable": True, "limit": OPTIONS_SHOWN, "allowDeselect": settings.get("clearable", False)}
    return dmc.Select(id=bound(name), label=label, w=width, size="xs", **{"data": []} | defaults | settings)


def multi_select(name: str, label: str, width: int, **settings: Any) -> dmc.MultiSelect:
    defaults = {
        "data": [],
        "searchable": True,
        "clearable": True,
        "limit": OPTIONS_SHOWN,
        "className": "one-line",
    }
    return dmc.MultiSelect(id=bound(name), label=label, w=width, size="xs", value=[], **defaults | settings)


def typed(name: str, label: str, width: int, **settings: Any) -> dmc.TextInput:
    return dmc.TextInput(id=bound(name), label=label, w=width, size="xs", debounce=True, value="", **settings)


def choice(name: str, label: str, choices: dict[str, str]) -> Component:
    data = [{"value": value, "label": title} for value, title in choices.items()]
    control = dmc.SegmentedControl(id=bound(name), data=data, value="", size="xs", **{"aria-label": label})
    return dmc.InputWrapper(html.Div(control), label=label, size="xs") if label else control


def switch(name: str, label: str) -> dmc.Switch:
    return dmc.Switch(id={"flag": name}, label=label, size="xs", checked=False)


def period_controls(choices: dict[str, str]) -> list[Component]:
    pickers = [time_picker(bound(name), name.title(), w=146, debounce=True) for name in ("from", "to")]
    return [choice("last", "Period", choices), *pickers]


def show_period(period: Period | None, last: str, zone: ZoneInfo) -> Shown:
    shown: Shown = {"last": {"value": last}}
    for name, time in (("from", period.start), ("to", period.end)) if period else ():
        label = f"{name.title()} ({to_datetime(time).astimezone(zone):%Z})"
        shown[name] = {"value": picker_value(time, zone), "label": label}
    return shown


def _as_button(look: str = "") -> dict[str, str]:
    """Mantine tells a target's wrapper whether it is open, so for a screen reader that must be the button."""
    return {"component": "button", "type": "button", "className": f"opener {look}"}


def menu(label: str, dropdown: dmc.MenuDropdown, look: str = "", **settings: Any) -> dmc.Menu:
    return dmc.Menu(
        [dmc.MenuTarget(html.Span(label), boxWrapperProps=_as_button(look)), dropdown], **settings
    )


def folded(label: str, *controls: Component) -> dmc.Popover:
    """Expert settings."""
    target = dmc.PopoverTarget(html.Span(label), boxWrapperProps=_as_button())
    return dmc.Popover(
        [target, dmc.PopoverDropdown(dmc.Stack(controls, gap="xs"))],
        shadow="md",
        trapFocus=True,
        keepMounted=True,
    )


def button(label: str, id_: str | dict[str, Any], *, main: bool = False, **settings: Any) -> dmc.Button:
    return dmc.Button(label, id=id_, size="xs", variant="filled" if main else "default", **settings)


def toolbar(*controls: Component) -> html.Div:
    return html.Div(controls, className="toolbar")


def card(*children: Any, name: str = "", **settings: Any) -> html.Section:
    return html.Section(children, className=f"card {name}", **settings)


def card_head(*children: Any) -> html.Div:
    return html.Div(children, className="card-head")


def notice(message: str, *actions: Component) -> html.Div:
    """In place of a result: what to change."""
    return html.Div([html.P(message), *actions], className="notice", role="alert")


def notes(texts: list[str]) -> list[html.P]:
    return [html.P(text, className="note") for text in texts]


def facts(shown: Mapping[str, Any]) -> html.Dl:
    return html.Dl(
        [html.Div([html.Dt(name), html.Dd(value)]) for name, value in shown.items()], className="facts"
    )


def plain_table(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> html.Table:
    """For a few rows that need no sorting."""
    head = html.Thead(html.Tr([html.Th(title) for title in header]))
    return html.Table(
        [head, html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows])], className="plain"
    )


def job_status(id_: str) -> Component:
    """Filled by `wiring.follow`."""
    bar = dmc.Progress(id=f"{id_}-bar", value=0, animated=True, flex=1, **{"aria-label": "Progress"})
    return html.Div(
        [
            html.Small(id=f"{id_}-doing"),
            bar,
            button("Cancel", f"{id_}-cancel"),
            dcc.Interval(f"{id_}-tick", 400, disabled=True),
        ],
        id=f"{id_}-job",
        className="job",
        hidden=True,
    )


def time_picker(id_: str | dict[str, str], label: str, **settings: Any) -> dmc.DateTimePicker:
    return dmc.DateTimePicker(id=id_, label=label, size="xs", valueFormat="D MMM YYYY HH:mm", **settings)


def picker_value(time: int, zone: ZoneInfo) -> str:
    return f"{to_datetime(time).astimezone(zone):%Y-%m-%d %H:%M:%S}"


def scope_controls() -> list[Component]:
    return [
        select("group", "Group", 210, placeholder="All", clearable=True),
        multi_select("asset", "Assets", 170, placeholder="All"),
    ]


def dialog(id_: str, title: str, *children: Any, **settings: Any) -> dmc.Modal:
    return dmc.Modal(
        dmc.Stack(children, gap="xs"),
        id=id_,
        title=title,
        closeButtonProps={"aria-label": "Close"},
        **settings,
    )


def asking(label: str, question: str, id_: dict[str, Any], *, main: bool = False) -> dmc.Menu:
    """A button that asks before it acts."""
    choices = dmc.MenuDropdown([dmc.MenuLabel(question), dmc.MenuItem(f"Yes, {label.lower()}", id=id_)])
    return menu(label, choices, "main" if main else "compact")
