"""The assets in their order, each with a strip of its sensors in theirs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import urlencode

from dash import dcc, html

from sensorsift.components.graph import ORANGE, RED
from sensorsift.plant.sensors import Sensor, natural_order

# The gravest first: a sign and a colour for each state of a sensor.
LOOKS = {
    "process": ("▲", RED),
    "feed": ("✕", "#7048e8"),
    "other finding": ("●", ORANGE),
    "not watched": ("○", "transparent"),
    "": ("", "#adb5bd"),
}


def asset_map(
    sensors: Iterable[Sensor], states: Mapping[str, str], period: Mapping[str, str], *, suggested: bool
) -> list[html.Div | html.Small]:
    """`states` holds keys of `LOOKS`. A tile leads to its asset's heat map, or a suggested one's to its traces."""
    by_asset = defaultdict(list)
    for sensor in sensors:
        by_asset[sensor.asset].append(sensor)
    tiles = []
    for asset in sorted(filter(None, by_asset), key=natural_order):
        own = [states.get(sensor.name, "") for sensor in by_asset[asset]]
        # A few unused inputs are normal. The asset counts as unwatched when none of them is watched.
        worst = next(
            (state for state in LOOKS if state in own and (state != "not watched" or "" not in own)), ""
        )
        stops = ",".join(
            f"{LOOKS[state][1]} {100 * n / len(own):.1f}% {100 * (n + 1) / len(own):.1f}%"
            for n, state in enumerate(own)
        )
        first = by_asset[asset][own.index(worst)]
        heat_map = {"view": "heat", "relative": 1, "asset": asset, "group": first.peer_group, **period}
        traces = {"sensors": [sensor.name for sensor in by_asset[asset][:24]], **period}
        tiles.append(
            dcc.Link(
                [
                    html.Span(f"{LOOKS[worst][0]} {asset}"),
                    html.I(style={"background": f"linear-gradient(90deg,{stops})"}),
                ],
                href=f"/traces?{urlencode(traces if suggested else heat_map, doseq=True)}",
                title=f"{asset}: {worst or 'no finding'}",
                className="tile" + " marked" * bool(worst),
            )
        )
    if not tiles:
        return [
            html.Small(
                [
                    "No sensor has an asset yet. ",
                    dcc.Link("Set them in the catalog.", href="/data?view=catalog"),
                ]
            )
        ]
    legend = [
        html.Span(
            [html.Span(sign, style={"color": None if colour == "transparent" else colour}), f" {state}  "]
        )
        for state, (sign, colour) in LOOKS.items()
        if state
    ]
    origin = [
        html.Small(["Guessed from the names. ", dcc.Link("Set the real ones.", href="/data?view=catalog")])
    ]
    return [html.Div(tiles, className="tiles"), html.Small(legend), *origin * suggested]
