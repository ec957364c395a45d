"""Train a network on one sensor: to tune its threshold, or to forecast it."""

import math
from functools import partial

from sensorsift.analytics.learning.results import Feedback, Forecast
from sensorsift.app.workflows.conditions import find_conditions, signal_of
from sensorsift.app.workflows.trending import find_trend
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Progress, Snapshot
from sensorsift.errors import BadInput, require_extra
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import show_length


def tune_eta3(
    snapshot: Snapshot, sensor: Sensor, selection: Selection, asked: Tuning, progress: Progress
) -> Feedback:
    require_extra("deep", "Threshold feedback")
    segments = find_conditions(snapshot, sensor, selection, asked).segments
    progress("Starting the network", None)
    from sensorsift.analytics.learning.feedback import tune_threshold

    signal = signal_of(snapshot, sensor, segments.period)
    return tune_threshold(signal, segments, partial(progress, "Learning steady windows"))


def forecast_sensor(
    snapshot: Snapshot, sensor: Sensor, selection: Selection, asked: Tuning, progress: Progress
) -> Forecast:
    """Of the points that its trend is tested on."""
    require_extra("deep", "A forecast")
    outcome = find_trend(snapshot, sensor, selection, asked)
    if outcome.method == "plain":
        raise BadInput("The plain method has no steady windows to forecast. Choose robust or published.")
    if outcome.points is None or outcome.trend is None:
        raise BadInput(f"{sensor.name} cannot be forecast. {outcome.why_unknown}")
    progress("Starting the network", None)
    from sensorsift.analytics.learning.forecast import forecast

    return forecast(outcome.points, partial(progress, "Training"))


def describe_feedback(feedback: Feedback) -> str:
    where = "moving" if feedback.after > feedback.before else "steady"
    moved = f"{len(feedback.moved):,} windows become {where}" if len(feedback.moved) else "No window changes"
    stuck = " At the highest threshold, too many steady windows still look odd." * (feedback.after >= 0.98)
    return f"Feedback takes eta3 from {feedback.before:.2f} to {feedback.after:.2f}. {moved}.{stuck}"


def describe_forecast(forecast: Forecast, unit: str) -> tuple[str, str]:
    """What it expects, and how well it did."""
    digits = max(0, 1 - math.floor(math.log10(forecast.error or 1)))
    value, low, high, error, naive = (
        f"{own:,.{digits}f}"
        for own in (
            forecast.values[-1],
            forecast.low[-1],
            forecast.high[-1],
            forecast.error,
            forecast.naive_error,
        )
    )
    unit = f" {unit}" * bool(unit)
    worse = " The naive one did better here, so rely on the interval alone." * (
        forecast.naive_error < forecast.error
    )
    return (
        f"In {show_length(len(forecast.times) * forecast.step)}: {value}{unit}, likely {low} to {high}.",
        f"On the last quarter, which it had not seen, its error was {error}{unit}. "
        f"Repeating the last value gave {naive}{unit}.{worse}",
    )
