"""A trace as a small picture that needs no script, for lists and reports."""

import base64
from collections.abc import Sequence

import numpy as np

from sensorsift.analytics.traces.results import Trace
from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.time import Period
from sensorsift.plant.units import show_value

WIDTH, HEIGHT, LABELS = 260, 50, 46


def sketch(trace: Trace, others: Sequence[Trace], period: Period, since: int | None = None) -> str:
    """An image's address. Others are drawn faintly behind it, and the time from `since` on is shaded."""
    values = np.concatenate([own.values for own in (trace, *others)])
    values = values[~np.isnan(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)

    def across(times: IntArray) -> FloatArray:
        return LABELS + np.clip((times - period.start) / period.length, 0, 1) * (WIDTH - LABELS)

    def line(own: Trace, style: str) -> str:
        up = HEIGHT - 3 - (own.values - low) / ((high - low) or 1) * (HEIGHT - 6)
        moves = np.where(np.r_[True, np.isnan(up)][: len(up)], "M", "L")
        path = "".join(
            f"{move}{x:.1f} {y:.1f}" + "h.5" * (move == "M")
            for move, x, y in zip(moves, across(own.times), up, strict=True)
            if y == y
        )
        return f'<path d="{path}" fill="none" stroke-linejoin="round" {style}/>'

    start = WIDTH if since is None else across(np.array([since]))[0]
    labels = "".join(
        f'<text x="{LABELS - 4}" y="{y}">{_label(value)}</text>'
        for value, y in ((high, 10), (low, HEIGHT - 2))
        if len(values)
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">'
        f'<rect x="{start:.1f}" width="{WIDTH - start:.1f}" height="{HEIGHT}" fill="#e8710a" opacity=".13"/>'
        + "".join(line(own, 'stroke="#868e96" stroke-width=".6" opacity=".7"') for own in others)
        + line(trace, 'stroke="#3b82c4" stroke-width="1.4"')
        + f'<g font-family="sans-serif" font-size="10" text-anchor="end" fill="#7a828a">{labels}</g></svg>'
    )
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def _label(value: float) -> str:
    """Short enough to keep its sign in view."""
    return text if len(text := show_value(value)) <= 7 else f"{value:.0e}"
