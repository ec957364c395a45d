"""Controls that are bound to a parameter of the address, and the frames that pages are built from."""

from typing import Any
from zoneinfo import ZoneInfo

import dash_mantine_components as dmc
from dash import html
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
    pickers = [
        dmc.DateTimePicker(
            id=bound(name),
            label=name.title(),
            size="xs",
            w=138,
            valueFormat="D MMM YYYY HH:mm",
            debounce=True,
        )
        for name in ("from", "to")
    ]
    return [choice("last", "Period", choices), *pickers]


def show_period(period: Period | None, last: str, zone: ZoneInfo) -> Shown:
    shown: Shown = {"last": {"value": last}}
    for name, time in (("from", period.start), ("to", period.end)) if period else ():
        moment = to_datetime(time).astimezone(zone)
        shown[name] = {"value": f"{moment:%Y-%m-%d %H:%M:%S}", "label": f"{name.title()} ({moment:%Z})"}
    return shown


def folded(label: str, *controls: Component) -> dmc.Popover:
    """Expert settings."""
    target = dmc.PopoverTarget(dmc.Button(label, variant="default", size="xs"))
    return dmc.Popover(
        [target, dmc.PopoverDropdown(dmc.Stack(controls, gap="xs"))], shadow="md", trapFocus=True
    )


def button(label: str, id_: str | dict[str, str], *, main: bool = False, **settings: Any) -> dmc.Button:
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
