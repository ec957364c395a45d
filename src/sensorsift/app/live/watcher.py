"""Put the feeds, the upkeep of the store and the analyses together."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from sensorsift.app.live.duties import Duties, log
from sensorsift.app.live.folder import Folder
from sensorsift.app.live.refresher import Refresher, Schedule
from sensorsift.app.workflows.feeding import store_messages
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.errors import StoreUnavailable
from sensorsift.plant.time import HOUR, MINUTE, SECOND
from sensorsift.store import batches, watching
from sensorsift.store.compaction import compact
from sensorsift.store.files.options import ReadOptions

if TYPE_CHECKING:
    from sensorsift.app.live.broker import Broker, Settings

BEAT_SECONDS = 5


class Watcher:
    """Each `add` checks its settings. Nothing runs until `start`."""

    def __init__(self, workspace: Workspace, schedule: Schedule) -> None:
        self._workspace, self._duties, self._sources = workspace, Duties(), list[str]()
        self._broker: Broker | None = None
        self._is_started = False
        self._work: dict[str, tuple[Callable[[], object], float]] = {
            "Analyses": (Refresher(workspace, schedule).keep_running, 2),
            "Compaction": (partial(compact, workspace.db), min(schedule.findings, MINUTE) / SECOND),
            "Tidying": (partial(batches.discard_abandoned, workspace.db), 3600),
            "The pulse": (self._beat, BEAT_SECONDS),
        }

    @property
    def name(self) -> str:
        return " and ".join(self._sources) or "the store"

    def add_feed(self, source: str, take_in: Callable[[], object], seconds: float) -> None:
        self._sources.append(source)
        self._work[f"Reading {source}"] = (take_in, seconds)

    def add_folder(self, folder: Folder) -> None:
        self.add_feed(str(folder.path), folder.take_in, 0.5)

    def add_broker(self, settings: "Settings", options: ReadOptions) -> None:
        from sensorsift.app.live.broker import Broker

        def store(messages: list[tuple[str, bytes]]) -> None:
            if rejects := store_messages(
                self._workspace.snapshot(HOUR), messages, options, self._workspace.user
            ):
                log.warning(
                    f"Set aside {len(rejects):,}, such as one on {rejects[0].source!r}: {rejects[0].reason!r}"
                )

        ever = {*(watching.recall(self._workspace.db, "topics") or ()), *settings.topics}
        settings = replace(settings, former_topics=sorted(ever.difference(settings.topics)))
        self._broker = Broker(settings, partial(self._duties.report, "The broker"))
        watching.remember(self._workspace.db, "topics", sorted(ever))
        self.add_feed(self._broker.name, partial(self._broker.hand_over, store), 0)

    def add_webhook(self, url: str) -> None:
        from sensorsift.app.live import webhook

        webhook.check_url(url)
        self._work["The webhook"] = (partial(webhook.post_alerts, self._workspace.db, url), 2)

    def start(self) -> None:
        if self._broker:
            self._broker.connect()
        for name, (work, seconds) in self._work.items():
            self._duties.start(name, work, seconds)
        self._is_started = True

    def wait(self) -> None:
        """For ever, unless the broker refuses us from the start."""
        while not self._duties.stopping.wait(0.3):
            if self._broker and self._broker.refusal:
                raise self._broker.refusal

    def stop(self) -> None:
        """Work that is under way is dropped. It was not acknowledged, so it comes again."""
        self._duties.stopping.set()
        if self._broker:
            self._broker.close()
        if self._is_started:
            with suppress(StoreUnavailable):
                self._beat()

    def _beat(self) -> None:
        problems = list(self._duties.problems.values())
        watching.beat(self._workspace.db, self.name, problems, stopped=self._duties.stopping.is_set())
