"""The one place that makes graphs. Figures are plain dicts, which skips Plotly's slow validation."""

import html
import textwrap
from typing import Any

from dash import dcc

Figure = dict[str, Any]

# Mid tones, legible on light and dark and to the colour-blind. The style sheet colours text and grid lines.
GREY = "#868e96"
BLUE = "#3b82c4"
ORANGE = "#e8710a"
RED = "#d9434e"
GREEN = "#1f9d77"
PALETTE = (BLUE, ORANGE, GREEN, "#b565a7", "#c9a400", "#4fb3d9", RED, "#8c6d5a", "#6f6fd6", GREY)
LEGEND_ABOVE = {"orientation": "h", "y": 1, "yanchor": "bottom"}


def text(words: str) -> str:
    """Plotly reads tags and templates in titles, legends and hovers."""
    return html.escape(words, quote=False).replace("%{", "&#37;{")


def graph(
    id_: str | dict[str, str], *, tools: tuple[str, ...] = ("zoom2d", "pan2d", "resetScale2d")
) -> dcc.Graph:
    config: Any = {
        "showSendToCloud": False,
        "displaylogo": False,
        "showTips": False,
        "modeBarButtons": [list(tools)],
        "displayModeBar": "hover" if tools else False,
        "doubleClick": "reset",
    }
    return dcc.Graph(
        id_, figure=blank(), config=config, responsive=True, className="graph", clear_on_unhover=True
    )


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    defaults = {
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "system-ui, sans-serif", "size": 12},
        "margin": {"l": 56, "r": 12, "t": 10, "b": 38},
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": GREY, "activecolor": BLUE},
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#fff", "font": {"color": "#212529", "size": 12}},
    }
    return {"data": traces, "layout": defaults | layout}


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": text(title), "standoff": 6, "font": {"size": 12}},
        "zeroline": False,
        "automargin": True,
    } | settings


def blank(message: str = "") -> Figure:
    notice = {
        "text": "<br>".join(map(text, textwrap.wrap(message, 90))),
        "showarrow": False,
        "xref": "paper",
        "yref": "paper",
        "x": 0.5,
        "y": 0.5,
    }
    hidden = {"visible": False, "fixedrange": True}
    return figure([], xaxis=hidden, yaxis=hidden, annotations=[notice] if message else [])
