"""Where the results on / come from: a watcher, else jobs of the server's own."""

from dataclasses import dataclass
from threading import Lock

from cachetools import LRUCache

from sensorsift.app import jobs
from sensorsift.app.pages.wiring import snapshot
from sensorsift.app.workflows import overview as workflow
from sensorsift.app.workflows import refreshing
from sensorsift.app.workflows.overview import Overview, State, Surveys
from sensorsift.app.workflows.selecting import is_small
from sensorsift.app.workflows.trending import Outcome
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput
from sensorsift.plant.time import HOUR, MINUTE
from sensorsift.store import watching
from sensorsift.store.database import now

# How far a watcher's results may lie behind the newest reading.
FINDINGS_BEHIND, TRENDS_BEHIND = 10 * MINUTE, 3 * HOUR

_viewed: LRUCache[str, Surveys] = LRUCache(32)
_turn = Lock()


@dataclass
class Results:
    surveys: Surveys | None = None
    trends: list[tuple[State, Outcome]] | None = None
    job: jobs.Job | None = None
    """The one for the first of those that no watcher has."""


def results_at(plant: Snapshot, at: int | None, *, again: bool) -> Results:
    """Now, unless `at` is given. The findings come first, and then the trends."""
    end, found = workflow.end_of_data(plant, (now() if at is None else at) + 1), Results()
    change, small = workflow.shift_change_before(plant, end), is_small(plant)
    if at is None and any(pulse.is_alive for pulse in watching.pulses(plant.db)):
        surveys, trends = refreshing.SURVEYS.load(plant), refreshing.TRENDS.load(plant)
        found.surveys = surveys if surveys and end - surveys.end < FINDINGS_BEHIND else None
        found.trends = (
            trends.outcomes
            if trends and trends.shift_change == change and end - trends.end < TRENDS_BEHIND
            else None
        )
    if found.surveys is None:
        found.job = jobs.start(
            ("surveys", at),
            plant,
            workflow.take_surveys,
            end,
            change,
            small=small,
            again=again,
            keep=0 if small else MINUTE,
        )
        if not found.job.wait(0.5) or found.job.error:
            return found
        found.surveys = found.job.result
    if found.trends is None:
        found.job = jobs.start(
            ("trends", at, change),
            plant,
            workflow.trends_that_matter,
            end,
            change,
            small=small,
            again=again,
            keep=HOUR,
        )
        found.job.wait(0.3)
        found.trends = found.job.result
    return found


def remember(plant: Snapshot, surveys: Surveys) -> str:
    """A name for the surveys that a page shows, so that a review is of the finding as the user saw it."""
    with _turn:
        _viewed[view := f"{plant.edition} {surveys.end}"] = surveys
    return view


def viewed(view: str | None) -> tuple[Snapshot, Overview]:
    with _turn:
        surveys = _viewed.get(view or "")
    if surveys is None:
        raise BadInput("This view is out of date. Load the page again.")
    plant = snapshot()
    return plant, workflow.overview(plant, surveys)
