"""Which analysis is due."""

from contextlib import suppress

from sensorsift.app.workflows import alerting, refreshing
from sensorsift.app.workflows.feeding import settle_kinds
from sensorsift.app.workflows.overview import Surveys
from sensorsift.app.workflows.selecting import EmptyStore, NoReadings
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.store.database import now


class Analyses:
    def __init__(self, workspace: Workspace, trends_every: int, *, alerts: bool) -> None:
        self._workspace, self._trends_every, self._alerts = workspace, trends_every, alerts
        self._surveys: Surveys | None = None
        self._surveyed = self._sorted = self._trended = self._edition = ""
        self._arrived = self._trended_at = 0

    def findings(self) -> None:
        if self._workspace.snapshot().state != self._surveyed:
            settle_kinds(self._workspace.snapshot())
            snapshot, before = self._workspace.snapshot(), self._surveys
            with suppress(EmptyStore, NoReadings):
                surveys = self._surveys = refreshing.refresh_findings(snapshot)
                self._arrived = self._arrived if before and before.end == surveys.end else now()
                if self._alerts:
                    alerting.note_urgent(snapshot, surveys)
            self._surveyed = snapshot.state
        # By the time since anything came, so that a replay of old readings is no silence.
        if self._alerts and self._surveys and now() - self._arrived > self._surveys.stale_after:
            alerting.note_silence(self._workspace.snapshot(), self._surveys.end)

    def trends(self) -> None:
        """Conditions as windows close. Trends on their schedule, and after an import or a decision."""
        snapshot = self._workspace.snapshot()
        is_late = snapshot.state != self._trended and now() - self._trended_at >= self._trends_every
        is_due = is_late or snapshot.edition != self._edition
        if is_due or snapshot.state != self._sorted:
            refreshing.refresh_conditions(snapshot, everything=is_due)
            self._sorted = snapshot.state
        if is_due:
            with suppress(EmptyStore, NoReadings):
                refreshing.refresh_trends(snapshot)
                self._trended_at = now()
            self._trended, self._edition = snapshot.state, snapshot.edition
