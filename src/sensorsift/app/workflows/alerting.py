"""Which findings are worth waking someone for."""

import html

from sensorsift.analytics.findings.results import URGENT
from sensorsift.app.workflows.overview import State, Surveys, overview
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.time import iso, show_time
from sensorsift.store import alerts
from sensorsift.store.alerts import Alert


def _chat(text: str) -> str:
    """Chat services read mentions and links between angle brackets."""
    return html.escape(text, quote=False)


def note_urgent(snapshot: Snapshot, surveys: Surveys) -> None:
    found = []
    for state, own in overview(snapshot, surveys).items:
        finding = own.finding
        if state is not State.CLEARED and own.score >= URGENT:
            ids = [snapshot.sensor(name).id for name in finding.sensors]
            body = {
                "text": _chat(f"{finding.sensors[0]}, {finding.kind}: {finding.reason}"),
                "finding": own.as_json(),
            }
            found.append(Alert(finding.family, ids, finding.since, finding.until or surveys.end, body))
    alerts.note(snapshot.db, found)


def note_silence(snapshot: Snapshot, end: int) -> None:
    """No survey sees a feed that has stopped altogether, since each ends at the newest reading."""
    reason = f"No readings have come since {show_time(end, snapshot.zone)}."
    finding = {"sensors": [], "verdict": "feed", "kind": "stale", "since": iso(end), "reason": reason}
    alerts.note(
        snapshot.db,
        [Alert("silence", [0], end + alerts.SAME_WITHIN, end, {"text": reason, "finding": finding})],
    )
