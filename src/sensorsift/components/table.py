"""Sortable tables, and their downloads."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import dash_ag_grid as dag

from sensorsift.plant.text import safe_cell

Column = dict[str, Any]


def table(
    id_: str, columns: Sequence[Column], *, options: dict[str, Any] | None = None, **more: Any
) -> dag.AgGrid:
    defaults = {
        "theme": {"function": "siftTheme(themeQuartz)"},
        "suppressFieldDotNotation": True,
        "animateRows": False,
    }
    return dag.AgGrid(
        id=id_,
        columnDefs=columns,
        rowData=more.pop("rowData", []),
        defaultColDef={"sortable": True, "resizable": True, "cellDataType": False},
        dashGridOptions=defaults
        | {"tooltipShowDelay": 400, "enableCellTextSelection": True}
        | (options or {}),
        className="table",
        style={"height": None},
        **more,
    )


def words(field: str, title: str, **settings: Any) -> Column:
    natural = {"function": "naturalOrder"}
    return {
        "field": field,
        "headerName": title,
        "filter": "agTextColumnFilter",
        "comparator": natural,
    } | settings


def sensors(*, beside: bool = False, **settings: Any) -> Column:
    return words(
        "sensor", "Sensor", cellRenderer="SensorLink", cellRendererParams={"beside": beside}, **settings
    )


def number(field: str, title: str, shown: str = "showNumber", **settings: Any) -> Column:
    """`shown` names a formatter in the assets' table.js."""
    formatter = {"function": f"{shown}(params.value)"}
    width = max(90, 7 * len(title) + 40)
    return {
        "field": field,
        "headerName": title,
        "type": "rightAligned",
        "valueFormatter": formatter,
        "width": width,
    } | settings


def download(name: str, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> dict[str, Any]:
    """CSV for `dcc.Download`, in which a spreadsheet runs nothing and finds the encoding."""
    content = io.StringIO()
    csv.writer(content).writerows(
        ["" if cell != cell else safe_cell(cell) for cell in row] for row in (header, *rows)
    )
    return {"filename": name, "content": "\ufeff" + content.getvalue(), "type": "text/csv"}
