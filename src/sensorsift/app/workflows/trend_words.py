"""A trend in the engineer's terms."""

import math
from typing import Any
from zoneinfo import ZoneInfo

from sensorsift.analytics.trend.results import Direction, Shape, Trend
from sensorsift.app.workflows.trending import Outcome
from sensorsift.plant.sensors import Kind
from sensorsift.plant.time import DAY, iso, show_date, show_length
from sensorsift.plant.units import show_value

MONTH = 30.44
FURTHEST = 3650


def _unit(outcome: Outcome) -> str:
    return (
        f"{outcome.sensor.unit} per hour".strip()
        if outcome.sensor.kind is Kind.COUNTER
        else outcome.sensor.unit
    )


def rate(outcome: Outcome, trend: Trend) -> str:
    """As a size, per month or per day: 0.8 °C a month (0.6 to 1)."""
    days, word = (MONTH, "month") if trend.end - trend.start >= 14 * DAY else (1, "day")
    sign = -1 if trend.change < 0 else 1
    low, high = sorted(sign * days * edge for edge in trend.slope[1:])
    size = show_value(abs(trend.slope.per_day) * days, _unit(outcome), 2)
    return f"{size} a {word} ({show_value(low, digits=2)} to {show_value(high, digits=2)})"


def time_to_limit(outcome: Outcome) -> str:
    if outcome.days_to_limit is None or outcome.limit is None or outcome.days_to_limit[0] > FURTHEST:
        return ""
    (soonest, latest), limit = outcome.days_to_limit, show_value(outcome.limit, outcome.sensor.unit, 4)
    if not latest:
        return f"is past its limit of {limit}"
    size, word = (365.25, "years") if soonest > 730 else (MONTH, "months") if soonest > 60 else (1, "days")
    if latest > FURTHEST:
        return f"reaches {limit} in {math.floor(soonest / size)} {word} or more"
    return f"reaches {limit} in {math.floor(soonest / size)} to {math.ceil(latest / size)} {word}"


def headline(outcome: Outcome, zone: ZoneInfo) -> str:
    trend, unit = outcome.trend, _unit(outcome)
    if trend is None:
        return f"Cannot tell. {outcome.why_unknown}"
    has_load = outcome.method == "robust" and outcome.subject and outcome.subject.driver
    scope = (" at equal load" if has_load else "") + (f" while {outcome.mode}" if outcome.mode else "")
    change = show_value(abs(trend.change), unit, 2)
    if not outcome.is_trending:
        small = abs(trend.change) < outcome.least_change
        why = (
            f"less than the {show_value(outcome.least_change, unit, 2)} that would matter"
            if small
            else "which chance could explain"
        )
        return f"No trend{scope}: it moved {change} in {show_length(trend.end - trend.start)}, {why}."
    if trend.shape is Shape.STEP and trend.since:
        way = "up" if outcome.verdict is Direction.RISING else "down"
        text = f"A step {way} of {change}{scope} around {show_date(trend.since, zone)}"
    else:
        since = f" since {show_date(trend.since, zone)}" if trend.since else ""
        text = f"{outcome.verdict.title()} {rate(outcome, trend)}{scope}{since}"
    return "; ".join(filter(None, [text, time_to_limit(outcome)])) + "."


def lacks_driver(outcome: Outcome) -> bool:
    return outcome.method == "robust" and not (
        outcome.is_cause or (outcome.subject and outcome.subject.driver)
    )


def short(outcome: Outcome) -> str:
    """For a table."""
    trend = outcome.trend
    if trend is None:
        return "Cannot tell"
    if not outcome.is_trending:
        return "No trend" + ", load not removed" * lacks_driver(outcome)
    arrow = "↑" if outcome.verdict is Direction.RISING else "↓"
    if trend.shape is Shape.STEP:
        return f"{arrow} Step of {show_value(abs(trend.change), _unit(outcome), 2)}"
    return f"{arrow} {rate(outcome, trend).rpartition(' (')[0]}"


def what_was_removed(outcome: Outcome, zone: ZoneInfo) -> str:
    subject = outcome.subject
    restart = (
        f" Counted from the maintenance of {show_date(outcome.restarted, zone)}." if outcome.restarted else ""
    )
    if outcome.trend is None:
        return restart.strip()
    if subject is None or outcome.method != "robust":
        return f"Load and season were not removed: the {outcome.method} method leaves them in.{restart}"
    load = (
        f"Load was removed with {subject.driver.name}."
        if subject.driver
        else "Load was not removed: it has no driver."
    )
    names = " and ".join(covariate.name for covariate in subject.covariates)
    season = f"Season was removed with {names}." if names else "Season was not removed: it has no covariate."
    advice = " If it follows a load, name that as its driver: small wear shows only then." * lacks_driver(
        outcome
    )
    return f"{load} {season}{advice}{restart}"


def as_json(outcome: Outcome, zone: ZoneInfo) -> dict[str, Any]:
    trend, subject = outcome.trend, outcome.subject
    names = ("slope_per_day", "slope_low", "slope_high", "s", "variance", "p", "q", "change")
    numbers = (*trend.slope, *trend.test, outcome.q, trend.change) if trend else [None] * len(names)
    return {
        "sensor": outcome.sensor.name,
        "verdict": outcome.verdict,
        **dict(zip(names, numbers, strict=True)),
        "points": trend.count if trend else 0,
        "reason": f"{headline(outcome, zone)} {what_was_removed(outcome, zone)}".strip(),
        "method": outcome.method,
        "shape": trend.shape if trend and outcome.is_trending else None,
        "since": iso(trend.since) if trend and trend.since and outcome.is_trending else None,
        "days_to_limit": outcome.days_to_limit,
        "driver": subject.driver.name if subject and subject.driver else None,
        "covariates": [covariate.name for covariate in subject.covariates] if subject else [],
    }


def statistics(outcome: Outcome) -> dict[str, str]:
    trend, unit = outcome.trend, _unit(outcome)
    if trend is None:
        return {}
    slope, low, high = (show_value(number) for number in trend.slope)
    shown = {
        "Points": f"{trend.count:,}",
        "Sen's slope": f"{slope} {unit} a day (95%: {low} to {high})",
        "Mann-Kendall S": f"{trend.test.s:,}",
        "Variance of S": show_value(trend.test.variance),
        "p": f"{trend.test.p:.2g}",
        "p among all tested (q)": f"{outcome.q:.2g}",
        "Scatter left": show_value(trend.scatter, unit, 2),
    }
    if trend.blocks:
        shown["Least change that matters"] = show_value(outcome.least_change, unit, 2)
        shown["Autocorrelation"] = f"{trend.autocorrelation:.2f} between {trend.blocks} blocks"
    if outcome.stationary is not None:
        shown["Stationary windows (ADF)"] = f"{outcome.stationary:.0%}"
    return shown
