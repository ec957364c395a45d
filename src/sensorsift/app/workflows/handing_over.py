"""Write a shift's report from its readings and its decisions, and freeze it when it is signed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from sensorsift.analytics.findings.wording import listing
from sensorsift.app.workflows import evidence, trend_words
from sensorsift.app.workflows.coverage import coverage
from sensorsift.app.workflows.overview import (
    Overview,
    State,
    Surveys,
    overview,
    take_surveys,
    trends_that_matter,
)
from sensorsift.app.workflows.remarking import Shift, shift_at
from sensorsift.app.workflows.running import placed
from sensorsift.app.workflows.selecting import NoReadings, by_group, newest_before
from sensorsift.app.workflows.trending import Outcome
from sensorsift.app.workflows.workspace import Progress, Snapshot
from sensorsift.components.documents import render
from sensorsift.errors import BadInput
from sensorsift.plant.handovers import Said, Signed
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import DAY, HOUR, MINUTE, Period, iso, show_time
from sensorsift.store import decisions, handovers, rounds
from sensorsift.store.database import now

# Signed reports hold this mark, so it never changes.
AFTER_SIGNING = "<!--after signing-->"
LEADING, PICTURED, LISTED = 6, 60, 300
NAMED = 12
LATE = 30 * MINUTE


@dataclass(frozen=True)
class Facts:
    """What the readings say of a shift. It takes the time, and nothing that people write changes it."""

    seen: Period
    """The shift, or as much of it as has passed."""
    newest: int | None
    shares: dict[str, float]
    surveys: Surveys | None
    trends: list[tuple[State, Outcome]]


def passed_part(shift: Period) -> Period:
    """Up to a round time, so that a draft is not worked out anew for every look at it."""
    if shift.start > now():
        raise BadInput("That shift has not begun yet.")
    return Period(shift.start, min(shift.end, -(-now() // (5 * MINUTE)) * 5 * MINUTE + 1))


def gather_facts(snapshot: Snapshot, seen: Period, progress: Progress) -> Facts:
    newest, surveys, trends = newest_before(snapshot, snapshot.sensors, seen.end), None, []
    end = newest + 1 if newest and seen.end - newest < LATE and newest >= seen.start else seen.end
    shares = [own.share for own in coverage(snapshot, snapshot.sensors, Period(seen.start, end))]
    with suppress(NoReadings):
        surveys = take_surveys(snapshot, end, seen.start, progress) if newest else None
        trends = trends_that_matter(snapshot, end, seen.start, progress) if newest else []
    return Facts(seen, newest, dict(zip(snapshot.by_name, shares, strict=True)), surveys, trends)


@dataclass(frozen=True)
class Report:
    html: str
    summary: dict[str, Any]
    words: str = ""


def signed_report(snapshot: Snapshot, shift: Shift, signed: Signed) -> Report:
    """As it was frozen, with whatever was said since in a block of its own."""
    rows = [shift.describe(remark, snapshot.zone) for remark in shift.later]
    later = render("after_signing.html", rows=rows) if rows else ""
    return Report(signed.html.replace(AFTER_SIGNING, later, 1), signed.summary)


def sign(snapshot: Snapshot, moment: int, facts: Facts, who: str) -> None:
    shift, at = shift_at(snapshot, moment), now()
    report = draft(snapshot, shift, facts, (who, at))
    remark_ids = [remark.id for remark in shift.remarks]
    frozen = Signed(
        shift.period.start, shift.period.end, who, at, report.summary, remark_ids, report.words, report.html
    )
    if shift.signed or not handovers.sign(snapshot.db, frozen):
        raise BadInput("This handover is signed already. Add to it with an addendum.")


def draft(snapshot: Snapshot, shift: Shift, facts: Facts, signer: tuple[str, int] | None = None) -> Report:
    zone, period = snapshot.zone, shift.period
    view = overview(snapshot, facts.surveys) if facts.surveys else None
    lines = evidence.lines_of(snapshot, view, facts.trends) if view else []
    pictured = [
        (line, evidence.picture_of(snapshot, line) if rank < PICTURED else "")
        for rank, line in enumerate(lines[:LISTED])
    ]
    has_data = any(facts.shares.values())
    unwatched = view.unwatched if view else {"No data": list(snapshot.by_name)}
    talk = [remark for remark in shift.remarks if remark.kind in (Said.QUESTION, Said.ANSWER)]
    closings = [
        remark
        for remark in shift.remarks
        if remark.kind is Said.CLOSING
        and (other := shift.find(remark.refers_to))
        and other.kind is Said.ACTION
    ]
    texts = {
        "actions": [shift.describe(remark, zone) for remark in shift.standing(Said.ACTION)],
        "notes": [shift.describe(remark, zone) for remark in shift.standing(Said.NOTE) + talk],
        "closed": [shift.describe(remark, zone) for remark in closings],
        "unwatched": [
            f"{why} ({len(names):,}): {listing(names, NAMED)}" for why, names in unwatched.items() if names
        ],
        "exclusions": list(_exclusions(snapshot, view)) if view else [],
        "decisions": list(_decisions(snapshot, period)),
        "events": [event.describe(zone) for event in snapshot.events if event.touches(period)][:LISTED],
    }
    watched = len(snapshot.sensors) - sum(map(len, unwatched.values())) if has_data else 0
    mean_share = float(np.mean([*facts.shares.values()] or [0]))
    html = render(
        "handover.html",
        shift=period.describe(zone),
        hours=f"{period.length / HOUR:g}",
        signature=f"Signed by {signer[0]}, {show_time(signer[1], zone)}" if signer else "DRAFT, not signed",
        alarm=_alarm(snapshot, facts),
        is_blind=not has_data,
        gist=f"Findings and trends: {evidence.tally(lines)}. "
        f"Sensors watched: {watched:,} of {len(snapshot.sensors):,}. Data coverage: {_percent(mean_share)}.",
        leading=pictured[:LEADING],
        rest=pictured[LEADING:],
        left_out=len(lines) - len(pictured),
        coverage=[
            (group, f"{len(shares):,}", _percent(float(np.mean(shares))), f"{shares.count(0):,}")
            for group, members in by_group(snapshot.sensors).items()
            for shares in [[facts.shares[sensor.name] for sensor in members]]
        ],
        **texts,
    )
    summary = {
        "start": iso(period.start),
        "end": iso(period.end),
        "hours": period.length / HOUR,
        "signed_by": signer and signer[0],
        "has_data": has_data,
        "coverage": mean_share,
        "findings": [line.reviewed.as_json() | {"state": line.state} for line in lines if line.reviewed],
        "trends": [
            {"sensor": own.sensor.name, "state": state, "reason": trend_words.headline(own, zone)}
            for state, own in facts.trends
        ],
    }
    named = {name for line in lines for name in line.sensors} | set(view.excluded if view else ())
    words = [
        *named,
        *(placed(snapshot)[name].asset for name in named),
        *(f"{line.label} {line.reason}" for line in lines),
    ]
    words += [text for section, own in texts.items() if section != "unwatched" for text in own]
    return Report(html, summary, "\n".join([*words, signer[0] if signer else ""]).casefold())


def _percent(share: float) -> str:
    return f"{int(100 * share)}%"


def _alarm(snapshot: Snapshot, facts: Facts) -> str:
    last = f" The last reading is from {show_time(facts.newest, snapshot.zone)}." if facts.newest else ""
    if not any(facts.shares.values()):
        return f"This shift has no data, so nothing was watched.{last}"
    patience = max(3 * facts.surveys.now.spacing if facts.surveys else 0, LATE)
    if facts.newest and facts.seen.end - facts.newest > patience:
        return f"The data stops before the shift does, and nothing was watched after that.{last}"
    return "Under half of this shift's data is there." if np.mean([*facts.shares.values()]) < 0.5 else ""


def _exclusions(snapshot: Snapshot, view: Overview) -> Iterator[str]:
    """Those made together share a line. The soonest to expire come first."""
    together: dict[tuple[int, str, str], list[str]] = {}
    for name, entry in view.excluded.items():
        together.setdefault((entry.until, entry.who, entry.note), []).append(name)
    for (until, who, note), names in sorted(together.items()):
        soon = "ABOUT TO EXPIRE: " * (until - view.surveys.end < DAY)
        why = f"{who}: {note}" if note else who
        yield f"{soon}{listing(names, LISTED)}, until {show_time(until, snapshot.zone)} ({why})"
    if view.recovered:
        yield f"Looking healthy again: {listing(view.recovered, LISTED)}"


def _decisions(snapshot: Snapshot, period: Period) -> Iterator[str]:
    """Those made during the shift, and those made later about a view that ends in it."""

    def said(what: str, who: str, at: int, note: str) -> str:
        return f"{what} ({who}, {show_time(at, snapshot.zone)}){': ' + note if note else ''}"

    for entry in rounds.made_since(snapshot.db, period.start):
        end = Selection.parse(entry.selection, snapshot.zone).end or 0
        if entry.at < period.end or period.start < end <= period.end:
            what = f"Round on {entry.selection['group'][0]} excluded {listing(list(entry.excluded), LISTED)}"
            yield said(what + ", since undone" * entry.undone, entry.who, entry.at, entry.note)
    for review in decisions.reviews(snapshot.db):
        if period.start <= review.at < period.end or period.start < review.seen <= period.end:
            names = [snapshot.by_id[id_].name for id_ in review.sensor_ids if id_ in snapshot.by_id]
            yield said(
                f"{listing(names or ['A former sensor'])}: {review.summary}",
                review.who,
                review.at,
                review.note,
            )
