"""Sensors as points on the first two principal components."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from sensorsift.analytics.features.results import Feature
from sensorsift.analytics.space.results import Outlines, Plane
from sensorsift.components.graph import GREY, PALETTE, Figure, axis, figure, text
from sensorsift.plant.sensors import natural_order
from sensorsift.plant.time import show_time

SYMBOLS = ("circle", "square", "diamond", "triangle-up")
ARROWS = 8
MOST_PATHS, NAMED_PATHS = 60, 5


def plane_figure(plane: Plane, names: pd.Index, colours: pd.Series | None, revision: str) -> Figure:
    """`colours` holds numbers or categories. A point's customdata is its place in `names`."""
    x, y = plane.scores.loc[names].to_numpy().round(4).T
    size = 8 if len(names) < 2000 else 5

    def dots(which: Any, name: str = "", **marker: Any) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "markers",
            "x": x[which].tolist(),
            "y": y[which].tolist(),
            "customdata": np.arange(len(names))[which].tolist(),
            "name": text(name),
            "showlegend": bool(name),
            "hoverinfo": "none",
            "marker": {"size": size, "opacity": 0.75, "color": GREY} | marker,
        }

    if colours is None:
        traces = [dots(slice(None))]
    elif pd.api.types.is_numeric_dtype(colours):
        values = colours[names].to_numpy(float)
        low, high = np.nan_to_num(pd.Series(values).quantile([0.02, 0.98]))
        bar = {
            "title": {"text": text(str(colours.name)), "side": "right"},
            "thickness": 10,
            "outlinewidth": 0,
        }
        scale = [[0, "#4a6fd0"], [0.5, "#b0b4b8"], [1, "#e8590c"]]
        traces = [dots(slice(None), color=values, colorscale=scale, cmin=low, cmax=high, colorbar=bar)]
    else:
        own = colours[names].to_numpy()
        categories = sorted(set(own), key=natural_order)
        codes = pd.Index(categories).get_indexer(own) % (looks := len(PALETTE) * len(SYMBOLS))
        traces = [
            dots(
                codes == code,
                (category or "no asset") if len(categories) <= looks else "",
                color=PALETTE[code % len(PALETTE)],
                symbol=SYMBOLS[code // len(PALETTE)],
            )
            for code, category in enumerate(categories[:looks])
        ]
    first, second = (
        f"PC{n} ({share:.0%} of the variance)" for n, share in enumerate(plane.explained_variance, 1)
    )
    return figure(
        traces,
        xaxis=axis(first),
        yaxis=axis(second),
        dragmode="lasso",
        showlegend=True,
        legend={"font": {"size": 11}, "y": 0.93},
        uirevision=revision,
    )


def loading_arrows(plane: Plane, features: Mapping[str, Feature]) -> list[dict[str, Any]]:
    """Annotations for the features that weigh most, scaled to lie among the points."""
    lengths = np.hypot(*plane.loadings.to_numpy().T)
    loadings = plane.loadings.iloc[np.argsort(-lengths)[:ARROWS]]
    reach = 0.7 * (plane.scores.abs().max() / loadings.abs().max().clip(lower=1e-9)).replace(0, np.nan).min()
    return [
        {
            "x": 0,
            "y": 0,
            "ax": x * reach,
            "ay": y * reach,
            "axref": "x",
            "ayref": "y",
            "text": features[name].title,
            "font": {"size": 11},
            "arrowside": "start",
            "startarrowhead": 2,
            "arrowwidth": 1,
            "arrowcolor": PALETTE[0],
        }
        for name, (x, y) in zip(loadings.index, loadings.to_numpy(), strict=True)
    ]


def outline_marks(outlines: Outlines, *, contours: bool, hull: bool) -> list[dict[str, Any]]:
    marks = [
        {
            "type": "contour",
            "x": outlines.x,
            "y": outlines.y,
            "z": outlines.density.round(3),
            "name": f"Densest {share:.0%}",
            "contours": {"start": level, "end": level, "size": 1, "coloring": "none"},
            "zorder": 1,
            "line": {"color": PALETTE[0], "width": 2.5 - 1.5 * share},
        }
        for share, level in (outlines.levels.items() if contours else ())
    ]
    if hull:
        x, y = (
            np.concatenate([outlines.hull, np.full((len(outlines.hull), 1, 2), np.nan)], axis=1)
            .reshape(-1, 2)
            .T
        )
        style = {"mode": "lines", "line": {"color": PALETTE[2], "width": 1.5}}
        marks.append({"type": "scatter", "x": x, "y": y, "name": "Alpha-hull", **style})
    return [mark | {"hoverinfo": "skip", "showlegend": True} for mark in marks]


def path_marks(paths: pd.DataFrame, zone: ZoneInfo) -> list[dict[str, Any]]:
    """The assets that moved furthest are named and coloured."""
    by_asset = dict(iter(paths.groupby("asset")))
    moved = sorted(
        by_asset, key=lambda asset: -np.hypot(*np.ptp(by_asset[asset][["pc1", "pc2"]].to_numpy(), axis=0))
    )
    marks = []
    for rank, asset in enumerate(moved[:MOST_PATHS]):
        own, colour = by_asset[asset], PALETTE[rank] if rank < NAMED_PATHS else GREY
        marks.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "x": own["pc1"].tolist(),
                "y": own["pc2"].tolist(),
                "name": text(asset),
                "showlegend": rank < NAMED_PATHS,
                "line": {"color": colour, "width": 2 if rank < NAMED_PATHS else 0.7},
                "marker": {
                    "symbol": "arrow",
                    "angleref": "previous",
                    "size": 11 if rank < NAMED_PATHS else 6,
                },
                "text": [f"{text(asset)}, up to {show_time(end, zone)}" for end in own["end"]],
                "hoverinfo": "text",
            }
        )
    return marks[::-1]
