"""Findings and trends as lines of a list, each with its trace."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sensorsift.analytics.findings.results import Verdict
from sensorsift.analytics.findings.wording import listing
from sensorsift.analytics.traces.thinning import thin
from sensorsift.analytics.trend.results import Shape
from sensorsift.app.workflows import trend_words
from sensorsift.app.workflows.overview import Overview, State
from sensorsift.app.workflows.reviewing import Reviewed
from sensorsift.app.workflows.running import placed
from sensorsift.app.workflows.traces import read_traces
from sensorsift.app.workflows.trending import Outcome, find_trend
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.components.sketch import sketch
from sensorsift.plant.readings import Readings
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import DAY, HOUR, Period

COLUMNS = 100
NEIGHBOURS = 2


@dataclass(frozen=True)
class Line:
    state: State
    sensors: tuple[str, ...]
    label: str
    reason: str
    score: float
    period: Period
    since: int | None
    reviewed: Reviewed | None = None
    """None for a trend."""

    @property
    def title(self) -> str:
        return listing(list(self.sensors), 2)

    @property
    def verdict_note(self) -> str:
        review = self.reviewed and self.reviewed.review
        return (
            f"{review.summary} by {review.who}{': ' + review.note if review.note else ''}" if review else ""
        )

    @property
    def counts(self) -> bool:
        return not (self.reviewed and self.reviewed.is_dismissed)


def finding_line(state: State, own: Reviewed, period: Period) -> Line:
    finding = own.finding
    start = min(period.start, finding.since - max((period.end - finding.since) // 5, HOUR))
    label = f"{own.verdict}: {finding.kind}"
    return Line(
        state,
        finding.sensors,
        label,
        finding.reason,
        own.score,
        Period(start, period.end),
        finding.since,
        own,
    )


def trend_line(snapshot: Snapshot, state: State, outcome: Outcome, end: int) -> Line:
    """It ranks with the process if it reaches its limit within a month, and else just above a bad sensor."""
    soonest = (outcome.days_to_limit or [365])[0]
    score = 80 if soonest < 30 else 55 - min(soonest, 365) / 100
    period = Period(outcome.subject.period.start if outcome.subject else end - 24 * HOUR, end)
    since = outcome.trend.since if outcome.trend else None
    return Line(
        state,
        (outcome.sensor.name,),
        "trend",
        trend_words.headline(outcome, snapshot.zone),
        score,
        period,
        since,
    )


def _joined(steps: list[Line]) -> list[Line]:
    """Three or more steps within a day are likely one cause. A step is dated only to about that."""
    crowds: list[list[Line]] = []
    for line in sorted(steps, key=lambda line: line.since or 0):
        if not crowds or (line.since or 0) - (crowds[-1][0].since or 0) > DAY:
            crowds.append([])
        crowds[-1].append(line)
    lines = []
    for crowd in crowds:
        going_on = sorted(
            (line for line in crowd if line.state is not State.CLEARED), key=lambda line: -line.score
        )
        if len(going_on) >= 3:
            first, names = going_on[0], tuple(line.sensors[0] for line in going_on)
            state = State.NEW if all(line.state is State.NEW for line in going_on) else State.OPEN
            reason = f"{len(names):,} sensors stepped within a day of each other. {names[0]}: {first.reason}"
            crowd = [
                replace(first, state=state, sensors=names, reason=reason),
                *(own for own in crowd if own.state is State.CLEARED),
            ]
        lines += crowd
    return lines


def lines_of(snapshot: Snapshot, view: Overview, trends: Sequence[tuple[State, Outcome]]) -> list[Line]:
    """The most urgent first, news ahead of its equals, and the cleared ones last."""
    lines = [finding_line(state, own, view.surveys.now.period) for state, own in view.items]
    steps = [own for _, own in trends if own.trend and own.trend.shape is Shape.STEP]
    of_trends = {own: trend_line(snapshot, state, own, view.surveys.end) for state, own in trends}
    lines += _joined([of_trends.pop(own) for own in steps]) + list(of_trends.values())
    return sorted(
        lines,
        key=lambda line: (
            line.state is State.CLEARED,
            -line.score - 10 * (line.state is State.NEW and line.counts),
        ),
    )


def tally(lines: Sequence[Line]) -> str:
    counts = Counter(line.state for line in lines if line.counts)
    return ", ".join(f"{counts[state]:,} {state}" for state in State)


def neighbours(snapshot: Snapshot, line: Line) -> list[str]:
    """A few comparable sensors that are not in the finding, from its asset if it has any."""
    if line.reviewed is None or line.reviewed.verdict is Verdict.FEED:
        return []
    sensors = placed(snapshot)
    first = sensors[line.sensors[0]]
    peers = [s for s in sensors.values() if s.peer_group == first.peer_group and s.name not in line.sensors]
    peers = sorted(peers, key=lambda sensor: sensor.asset != first.asset)[: 4 * NEIGHBOURS]
    extents = snapshot.extents(peers, line.period)
    return [s.name for s in peers if (own := extents.get(s.id)) and (own.low is None or own.low != own.high)][
        :NEIGHBOURS
    ]


@remembered
def picture_of(snapshot: Snapshot, line: Line) -> str:
    """Its first sensor's trace before its neighbours'. Of a trend, the compensated points."""
    sensor = snapshot.sensor(line.sensors[0])
    if not line.reviewed and (
        points := find_trend(snapshot, sensor, Selection(end=line.period.end), Tuning()).points
    ):
        traces = [
            thin(sensor, Readings.good(points.times, points.values), line.period, line.period.length, COLUMNS)
        ]
    else:
        traces = read_traces(
            snapshot, [sensor, *map(snapshot.sensor, neighbours(snapshot, line))], line.period, COLUMNS
        )
    return sketch(traces[0], traces[1:], line.period, line.since)
