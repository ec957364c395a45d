"""A step's form, and a column before and after the step."""

from collections.abc import Mapping, Sequence
from typing import Any
from zoneinfo import ZoneInfo

import dash_mantine_components as dmc
from dash.development.base_component import Component

from sensorsift.analytics.preparation.results import Drawn, Field
from sensorsift.components.controls import OPTIONS_SHOWN
from sensorsift.components.graph import BLUE, GREEN, GREY, ORANGE, RED, Figure
from sensorsift.components.spans import bands
from sensorsift.components.trace import Lane, lanes_figure, line, points
from sensorsift.plant.time import Period


def field_input(field: Field, written: Mapping[str, Any], columns: Sequence[str], number: int) -> Component:
    value = written.get(field.name, field.default)
    several = (
        [] if value is None else [str(own) for own in (value if isinstance(value, list | tuple) else [value])]
    )
    common = {
        "id": {"field": field.name, "step": number},
        "label": field.name.replace("_", " ").capitalize(),
        "description": field.meaning + " In rows, or as 15min." * field.kind.startswith("row"),
        "size": "xs",
        "withAsterisk": field.required,
    }
    match field.kind:
        case "number" | "whole":
            return dmc.NumberInput(
                value=value, debounce=True, hideControls=True, allowDecimal=field.kind == "number", **common
            )
        case "flag" | "choice":
            choices = field.choices or ("no", "yes")
            return dmc.Select(
                value=value if field.choices else choices[value is True],
                data=choices,
                allowDeselect=False,
                **common,
            )
        case "choices":
            return dmc.MultiSelect(value=several, data=field.choices, **common)
        case "column" | "sensor":
            return dmc.Select(value=value, data=columns, searchable=True, limit=OPTIONS_SHOWN, **common)
        case "columns" | "patterns":
            return dmc.TagsInput(value=several, data=columns, limit=OPTIONS_SHOWN, splitChars=[], **common)
    return dmc.TextInput(value=", ".join(several), debounce=True, **common)


def as_written(field: Field, value: Any) -> Any:
    """What the input holds, as a recipe spells it. None if it is empty."""
    if value in (None, "", []):
        return None
    if field.kind in ("rows", "row list"):
        spans = [int(span) if span.strip().isdecimal() else span.strip() for span in value.split(",")]
        return spans if field.kind == "row list" or len(spans) > 1 else spans[0]
    return value == "yes" if field.kind == "flag" else value


def _lane(column: Drawn, when: str, colour: str, zone: ZoneInfo) -> Lane:
    sensor = column.values.sensor
    marks = line(column.values, zone, colour, name=f"{sensor.name}, {when}")
    for trace, name, marker in (
        (column.filled, "Filled", {"symbol": "circle-open", "color": ORANGE, "size": 7}),
        (column.flagged, "Flagged", {"symbol": "diamond-open", "color": RED, "size": 8}),
    ):
        if len(trace.times) and when != "before":
            marks.append(
                points(trace.times, trace.values, zone, name, sensor.unit, mode="markers", marker=marker)
            )
    return Lane(sensor.unit, marks)


def step_figure(
    before: Drawn | None,
    after: Drawn,
    synthetic: Drawn | None,
    period: Period,
    training: Period,
    zone: ZoneInfo,
) -> Figure:
    lanes = [_lane(before, "before", GREY, zone)] if before else []
    lanes.append(
        _lane(synthetic, "synthetic", ORANGE, zone)
        if synthetic
        else _lane(after, "after" if before else "as read", BLUE, zone)
    )
    return lanes_figure(lanes, period, zone, shapes=[bands([(training.start, training.end)], GREEN, 0.08)])
