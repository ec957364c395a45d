"""Findings together with what engineers decided about them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sensorsift.analytics.findings.results import HEALTH, Finding, Verdict
from sensorsift.app.workflows.excluding import in_force
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import unknown
from sensorsift.plant.decisions import NO_FAULT, Review, StandingExclusion, checked_note
from sensorsift.plant.time import iso
from sensorsift.store import decisions
from sensorsift.store.database import now

VERDICTS = (*(verdict.value for verdict in Verdict), NO_FAULT)


@dataclass(frozen=True)
class Reviewed:
    finding: Finding
    """As it was found."""
    review: Review | None

    @property
    def is_dismissed(self) -> bool:
        """A crossed limit cannot be."""
        return bool(self.review and self.review.verdict == NO_FAULT and not self.finding.past_limit)

    @property
    def verdict(self) -> Verdict:
        return (
            Verdict(self.review.verdict)
            if self.review and self.review.verdict != NO_FAULT
            else self.finding.verdict
        )

    @property
    def score(self) -> float:
        return 0.0 if self.is_dismissed else replace(self.finding, verdict=self.verdict).score

    def as_json(self) -> dict[str, Any]:
        finding, review = self.finding, self.review
        return {
            "sensors": finding.sensors,
            "verdict": self.verdict,
            "kind": finding.kind,
            "since": iso(finding.since),
            "until": None if finding.until is None else iso(finding.until),
            "score": self.score,
            "reason": finding.reason,
            "event": finding.event or None,
            "review": review
            and {"verdict": review.verdict, "note": review.note, "who": review.who, "at": iso(review.at)},
        }


def is_muted(finding: Finding, excluded: dict[str, StandingExclusion]) -> bool:
    """An exclusion silences a sensor's own faults, but no crossed limit and nothing that the process does."""
    return (
        finding.verdict is not Verdict.PROCESS
        and not finding.past_limit
        and set(finding.sensors) <= excluded.keys()
    )


def with_reviews(snapshot: Snapshot, findings: Sequence[Finding], end: int) -> list[Reviewed]:
    """The most urgent first. A review holds for as long as the fault that it was given for goes on."""
    by_sensor = defaultdict(list)
    for review in decisions.reviews(snapshot.db):
        for id_ in review.sensor_ids if review.seen <= end else ():
            by_sensor[id_].append(review)

    def latest(finding: Finding) -> Review | None:
        ids = [id_ for name in finding.sensors for id_ in snapshot.ids_of(snapshot.sensor(name))]
        fitting = [
            review
            for id_ in ids
            for review in by_sensor.get(id_, ())
            if finding.since <= review.seen
            and review.since <= (finding.until or end)
            and (review.found == Verdict.FEED) == (finding.verdict is Verdict.FEED)
            and (review.kind == HEALTH) == (finding.kind == HEALTH)
            # What was said of one bad sensor does not cover the hot spot that it turns out to be part of.
            and (finding.verdict is not Verdict.PROCESS or review.found == Verdict.PROCESS)
        ]
        return max(fitting, key=lambda review: review.at, default=None)

    return sorted((Reviewed(finding, latest(finding)) for finding in findings), key=lambda own: -own.score)


def to_list(snapshot: Snapshot, findings: Iterable[Finding], end: int) -> list[Reviewed]:
    """Those that no exclusion silences, with their reviews."""
    excluded = in_force(snapshot, end)
    return with_reviews(snapshot, [finding for finding in findings if not is_muted(finding, excluded)], end)


def review(snapshot: Snapshot, finding: Finding, seen: int, verdict: str, note: str, who: str) -> None:
    if verdict not in VERDICTS:
        raise unknown("verdict", verdict, VERDICTS)
    ids = tuple(snapshot.sensor(name).id for name in finding.sensors)
    entry = Review(
        ids,
        finding.since,
        seen,
        finding.verdict.value,
        finding.kind,
        verdict,
        finding.reason,
        checked_note(note),
        who,
        now(),
    )
    decisions.add_review(snapshot.db, entry)
