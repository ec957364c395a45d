"""The plant at one moment, beside the last change of shift. It uses no reading from after that moment."""

from collections import defaultdict
from dataclasses import dataclass, replace
from enum import StrEnum

from sensorsift.analytics.findings.results import Finding, Verdict
from sensorsift.analytics.grid.results import Status
from sensorsift.app.workflows.excluding import in_force
from sensorsift.app.workflows.finding import Survey, survey
from sensorsift.app.workflows.fleet import is_compared
from sensorsift.app.workflows.health import health_findings
from sensorsift.app.workflows.reviewing import Reviewed, to_list
from sensorsift.app.workflows.selecting import NoReadings, newest_before
from sensorsift.app.workflows.trending import Outcome, examine, rank_trends
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Progress, Snapshot
from sensorsift.plant.decisions import StandingExclusion
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import ALL_TIME, DAY, HOUR, MINUTE, Period, show_time

# What changes within less time than this is for the findings, and no wear.
SHORTEST_TREND = 7 * DAY
# An excluded sensor has to behave for so long before the page asks about it.
PROBATION = 8 * HOUR


class State(StrEnum):
    NEW = "new"
    OPEN = "still open"
    CLEARED = "cleared"


@dataclass(frozen=True)
class Surveys:
    """What the readings alone say. It takes the time, and no decision changes it."""

    end: int
    """Just after the newest reading."""
    shift_change: int
    now: Survey
    before: list[Finding]

    @property
    def stale_after(self) -> int:
        return max(3 * self.now.spacing, 30 * MINUTE)


def shift_change_before(snapshot: Snapshot, end: int) -> int:
    """One that is not an hour old would make the whole night's news look old to the shift that comes in."""
    return snapshot.shifts.last(end - HOUR).end


def end_of_data(snapshot: Snapshot, moment: int) -> int:
    newest = newest_before(snapshot, snapshot.sensors, moment)
    if newest is None:
        raise NoReadings(
            f"There are no readings from before {show_time(moment, snapshot.zone)}, so nothing is being watched."
        )
    return newest + 1


def take_surveys(snapshot: Snapshot, end: int, change: int, progress: Progress) -> Surveys:
    progress("Looking for findings", 0.1)
    now = survey(snapshot, Selection(end=end), thorough=True)
    progress("Comparing with the last shift", 0.55)
    try:
        before = survey(snapshot, Selection(end=change), thorough=True).findings
    except NoReadings:
        before = []
    now = replace(now, findings=now.findings + health_findings(snapshot, end))
    return Surveys(end, change, now, before + health_findings(snapshot, change))


@dataclass(frozen=True)
class Overview:
    surveys: Surveys
    items: list[tuple[State, Reviewed]]
    """The most urgent first, and the cleared ones last."""
    excluded: dict[str, StandingExclusion]
    recovered: list[str]
    """Excluded sensors that look healthy again."""
    unwatched: dict[str, list[str]]
    """By the reason."""

    def is_stale(self, moment: int) -> bool:
        return moment - self.surveys.end > self.surveys.stale_after


def overview(snapshot: Snapshot, surveys: Surveys) -> Overview:
    now, change, excluded = surveys.now, surveys.shift_change, in_force(snapshot, surveys.end)
    earlier = [finding for finding in surveys.before if finding.until is None]
    states: dict[Finding, State] = {}
    for finding in now.findings:
        then = next((other for other in earlier if other.is_same_as(finding)), None)
        if then:
            states[replace(finding, since=min(finding.since, then.since))] = (
                State.OPEN if finding.until is None else State.CLEARED
            )
        elif finding.until is None or finding.until > change:
            states[finding] = State.NEW
    silent = {
        name
        for finding in now.findings
        if finding.verdict is Verdict.FEED and finding.until is None
        for name in finding.sensors
    }
    for then in earlier:
        if not any(then.is_same_as(finding) for finding in now.findings):
            # Without readings nobody can say that it has cleared.
            seen = all(
                now.statuses[name] is Status.ANALYSED and name not in silent for name in then.sensors[:1]
            )
            states[replace(then, until=surveys.end) if seen else then] = State.CLEARED if seen else State.OPEN
    listed = to_list(snapshot, states, surveys.end)
    items = sorted(((states[own.finding], own) for own in listed), key=lambda item: item[0] is State.CLEARED)
    troubled = {name for finding in now.findings for name in finding.sensors}
    recovered = [
        name
        for name, entry in excluded.items()
        if now.statuses[name] is Status.ANALYSED
        and name not in troubled
        and name not in now.set_aside
        and surveys.end - entry.start >= PROBATION
    ]
    return Overview(surveys, items, excluded, recovered, _unwatched(now, excluded))


def _unwatched(now: Survey, excluded: dict[str, StandingExclusion]) -> dict[str, list[str]]:
    words = {Status.NO_DATA: "No data", Status.BAD_QUALITY: "Bad quality", Status.CONSTANT: "Constant"}
    found = defaultdict(list)
    for name, status in now.statuses.items():
        if reason := "Excluded" if name in excluded else now.set_aside.get(name) or words.get(status):
            found[reason].append(name)
    return dict(found)


def trends_that_matter(
    snapshot: Snapshot, end: int, change: int, progress: Progress
) -> list[tuple[State, Outcome]]:
    """Of the sensors with enough history, without those of loads and weather."""
    extents = snapshot.extents(snapshot.sensors, Period(ALL_TIME.start, end))
    names = tuple(
        s.name
        for s in snapshot.sensors
        if is_compared(s, Selection()) and s.id in extents and end - extents[s.id].first >= SHORTEST_TREND
    )
    if not names:
        return []
    found = []
    for outcome in rank_trends(snapshot, Selection(names, end=end), Tuning(), progress).outcomes:
        trend = outcome.trend
        # A shift changes little, so only what is near to being a trend can have been one before.
        is_near = outcome.restarted or (
            trend and trend.test.p < 0.2 and abs(trend.change) > 0.7 * outcome.least_change
        )
        if is_near and not outcome.is_cause:
            then = examine(snapshot, outcome.sensor, Selection(end=change), Tuning())
            then = replace(then, q=then.q * (outcome.q / trend.test.p if trend and trend.test.p else 1))
            if outcome.is_trending:
                found.append((State.OPEN if then.verdict is outcome.verdict else State.NEW, outcome))
            elif then.is_trending:
                found.append((State.CLEARED, outcome))
    return found
