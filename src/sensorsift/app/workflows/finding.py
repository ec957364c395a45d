"""Rank what is odd in a period, group by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sensorsift.analytics.findings import lapses
from sensorsift.analytics.findings.inspection import NO_SPIKES, SPIKE, Inspection, inspect
from sensorsift.analytics.findings.limits import with_limits
from sensorsift.analytics.findings.peers import FEWEST_PEERS
from sensorsift.analytics.findings.results import Finding, Verdict
from sensorsift.analytics.findings.wording import Frame
from sensorsift.analytics.grid.results import Status
from sensorsift.analytics.spacing import LEAD_IN
from sensorsift.app.workflows import running
from sensorsift.app.workflows.fleet import is_compared
from sensorsift.app.workflows.gridding import lay_out
from sensorsift.app.workflows.judging import LONE_SPIKE, Evidence, gather, is_habit
from sensorsift.app.workflows.logbook import is_out_of_service
from sensorsift.app.workflows.selecting import (
    NoReadings,
    by_group,
    no_readings,
    select_period,
    select_sensors,
)
from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, MINUTE, Period, show_time

LOOK_BACK = 7 * DAY
PEERS_TO_LOOK_BACK = 40
PEERS_AT_ONCE = 1200
# A finding's start is an estimate, so it may lie this far outside an event and still fall within it.
AROUND_AN_EVENT = 20 * MINUTE


@dataclass(frozen=True)
class Survey:
    period: Period
    """Of the largest group. A slower group's can be longer."""
    findings: list[Finding]
    """The most urgent first."""
    statuses: dict[str, Status]
    set_aside: dict[str, str]
    """Why a sensor was not judged, other than by its status."""
    spacing: int
    """How often the sensors usually log."""


@remembered
def survey(snapshot: Snapshot, selection: Selection, *, thorough: bool = False) -> Survey:
    """A fault that was there from the period's start is traced back to its own start.

    A `thorough` survey does that for all sensors, and so keeps a step in view after it has left the period.
    """
    sensors = [running.placed(snapshot)[sensor.name] for sensor in select_sensors(snapshot, selection)]
    selection = replace(selection, end=select_period(snapshot, sensors, selection, DAY, step=1).end)
    result = _survey(snapshot, sensors, selection)
    if not result.findings and set(result.statuses.values()) <= {Status.NO_DATA}:
        raise no_readings(snapshot, sensors, result.period)
    start = result.period.start
    old = [
        f
        for f in result.findings
        if f.verdict is not Verdict.FEED
        and f.until is None
        and start - result.spacing <= f.since < start + result.period.length // 6
    ]
    wanted = (
        sensors if thorough else _with_peers(sensors, {name for finding in old for name in finding.sensors})
    )
    longer = Period(result.period.end - LOOK_BACK, start)
    findings = result.findings
    if wanted and longer.length > 0 and snapshot.extents(wanted, longer):
        earlier = _survey(
            snapshot, wanted, replace(selection, start=longer.start, last="", step=None)
        ).findings
        earlier = [
            f for f in earlier if f.verdict is not Verdict.FEED and f.until is None and f.since < start
        ]
        findings = [
            next((_carried(now, then) for then in earlier if then.is_same_as(now)), now)
            if now.until is None
            else now
            for now in findings
        ]
        findings += [
            then for then in earlier if thorough and not any(then.is_same_as(now) for now in findings)
        ]
    findings = [_with_event(snapshot, finding) for finding in findings]
    return replace(result, findings=sorted(findings, key=lambda finding: (-finding.score, finding.sensors)))


def _carried(now: Finding, then: Finding) -> Finding:
    """The longer view knows the start, unless the shorter one sees something graver."""
    return then if then.score >= now.score - 12 and then.past_limit >= now.past_limit else now


def _with_peers(sensors: Sequence[Sensor], names: set[str]) -> list[Sensor]:
    """Those named, their neighbours, and some whole assets of their groups to compare them with."""
    wanted = []
    for members in by_group(sensors).values():
        if assets := {sensor.asset for sensor in members if sensor.name in names}:
            assets |= {sensor.asset for sensor in members[: 2 * PEERS_TO_LOOK_BACK]}
            wanted += [
                s
                for row, s in enumerate(members)
                if s.asset in assets and (s.asset or s.name in names or row < PEERS_TO_LOOK_BACK)
            ]
    return wanted


def _survey(snapshot: Snapshot, sensors: Sequence[Sensor], selection: Selection) -> Survey:
    period = select_period(snapshot, sensors, selection, DAY)
    set_aside = {s.name: f"Its kind is {s.kind}" for s in sensors if not is_compared(s, selection)}
    limited = [s for s in sensors if s.name in set_aside and (s.low is not None or s.high is not None)]
    set_aside |= {s.name: "Out of service" for s in sensors if is_out_of_service(snapshot, s, period)}
    judged = by_group([sensor for sensor in sensors if sensor.name not in set_aside])
    batches = [batch for members in judged.values() for batch in _batches(members)]
    groups = list(snapshot.spread(partial(_gather, selection=selection, period=period), batches))
    frame = groups[0].frame if groups else Frame(period, period.start, MINUTE, snapshot.zone)
    habit = partial(is_habit, snapshot)
    everyone = [own for group in groups for own in group.inspections]
    crowds = lapses.shared_lapses(everyone)
    findings = list(
        lapses.feed_findings(crowds, sum(own.newest is not None for own in everyone), frame, habit)
    )
    shared = {(own.sensor.name, lapse.start) for crowd in crowds for own, lapse in crowd}
    for group in groups:
        findings += _of_single_sensors(group, shared, habit)
    others = [
        inspect(s, readings, period)
        for s, readings in zip(limited, snapshot.read(limited, period), strict=True)
        if set_aside[s.name] != "Out of service"
    ]
    statuses = {name: status for group in groups for name, status in group.statuses.items()} | dict.fromkeys(
        set_aside, Status.EXCLUDED
    )
    unjudged = {
        name: "Stopped, or too few readings to judge its course"
        for group in groups
        for name in group.unjudged
    }
    spacing = int(np.median([own.spacing for own in everyone if own.spacing] or [MINUTE]))
    return Survey(
        frame.period,
        with_limits(lapses.with_bursts_joined(findings, len(everyone), spacing), everyone + others, frame),
        statuses,
        set_aside | unjudged,
        spacing,
    )


def _batches(members: list[Sensor]) -> list[list[Sensor]]:
    """Of about equal size and whole assets. So many peers tell as much as all would, in far less memory."""
    count = -(-len(members) // PEERS_AT_ONCE)
    batches: list[list[Sensor]] = [[] for _ in range(count)]
    places: dict[str, int] = {}
    for row, sensor in enumerate(members):
        batches[places.setdefault(sensor.asset or sensor.name, row * count // len(members))].append(sensor)
    return list(filter(None, batches))


def _gather(snapshot: Snapshot, sensors: list[Sensor], selection: Selection, period: Period) -> Evidence:
    try:
        return gather(snapshot, sensors, lay_out(snapshot, sensors, selection))
    except NoReadings:
        stored = snapshot.read(sensors, period, lead_in=LEAD_IN)
        inspections = [
            inspect(sensor, readings, period) for sensor, readings in zip(sensors, stored, strict=True)
        ]
        frame = Frame(period, period.start, MINUTE, snapshot.zone)
        return Evidence(frame, inspections, {sensor.name: Status.NO_DATA for sensor in sensors})


def _of_single_sensors(
    group: Evidence, shared: set[tuple[str, int]], habit: lapses.IsHabit
) -> Iterator[Finding]:
    """Each sensor is in one finding at most: as stuck or pinned, else by its course, else by lesser lapses."""
    together = lapses.shared_spikes(group.inspections)

    def by_itself(own: Inspection) -> Inspection:
        if not own.lapses and own.sensor.name not in together:
            return own
        spikes = NO_SPIKES if own.sensor.name in together else own.spikes
        return replace(
            own,
            lapses=[lapse for lapse in own.lapses if (own.sensor.name, lapse.start) not in shared],
            spikes=spikes,
        )

    inspections = [by_itself(own) for own in group.inspections]
    live = [
        own
        for own in inspections
        if group.statuses[own.sensor.name] is Status.ANALYSED and own.sensor.name not in group.usual
    ]
    usual = (
        lapses.usual_among_peers(live, group.frame)
        if len(live) >= FEWEST_PEERS
        else np.array([0, 0, 0, np.inf, LONE_SPIKE * SPIKE])
    )
    candidates = (own for own in inspections if own.lapses or len(own.spikes.times))
    found = {
        own.sensor.name: lapses.own_finding(own, group.usual.get(own.sensor.name, usual), group.frame, habit)
        for own in candidates
    }
    for movement in group.movements:
        own = found.get(movement.sensors[0]) if len(movement.sensors) == 1 else None
        is_lesser = (
            own and own.kind in ("spikes", "dropouts") and movement.kind not in ("excursion", "offset")
        )
        if not own or (
            is_lesser and movement.strength > (2 * own.strength if movement.kind == "step" else 1.4)
        ):
            is_vague = movement.verdict is Verdict.UNCLEAR and len(movement.sensors) > 1
            found |= {
                name: None
                for name in movement.sensors
                if (other := found.get(name)) and other.kind not in ("stuck", "range") and not is_vague
            }
            yield replace(
                movement,
                sensors=tuple(name for name in movement.sensors if not found.get(name)) or movement.sensors,
            )
    yield from filter(None, found.values())


def _with_event(snapshot: Snapshot, finding: Finding) -> Finding:
    if not snapshot.events:
        return finding
    around = Period(finding.since - AROUND_AN_EVENT, finding.since + AROUND_AN_EVENT)
    sensors = [running.placed(snapshot)[name] for name in finding.sensors]
    owners = [set(snapshot.events_of(sensor, around)) for sensor in (sensors[0], sensors[-1])]
    event = min(owners[0] & owners[1], key=lambda event: abs(event.time - finding.since), default=None)
    if event is None:
        return finding
    words = f"the {event.kind}{' on ' + event.asset if event.asset else ''} of {show_time(event.time, snapshot.zone)}"
    return replace(finding, event=event.kind, reason=f"{finding.reason} It falls within {words}.")
