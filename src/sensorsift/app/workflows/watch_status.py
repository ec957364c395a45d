"""How the watchers are doing, in words."""

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.time import DAY, show_time
from sensorsift.store import watching
from sensorsift.store.database import now


def watcher_lines(snapshot: Snapshot) -> list[tuple[str, bool]]:
    """Each with whether it needs attention. One that ended a day before the latest sign of life is forgotten."""
    pulses, lines = watching.pulses(snapshot.db), []
    for pulse in pulses:
        when = show_time(pulse.at, snapshot.zone)
        if pulse.is_alive:
            lines += [
                (f"The watcher is alive, on {pulse.name}.", False),
                *((own, True) for own in pulse.problems),
            ]
        elif pulse is pulses[0] or (not pulse.stopped and pulses[0].at - pulse.at < DAY):
            ended = "was stopped on" if pulse.stopped else "has been silent since"
            lines.append(
                (
                    f"The watcher on {pulse.name} {ended} {when}.",
                    True,
                )
            )
    count, latest = watching.rejects(snapshot.db, now() - DAY, 1)
    lines += [
        (f"{count:,} set aside in the last day. The latest, {own.source}: {own.reason}", True)
        for own in latest
    ]
    return lines or [("No watcher runs, so readings come only by import or from attached tables.", False)]
