"""Refresh the analyses on a schedule, in a process of its own, so that they never hold up the readings."""

import logging
import multiprocessing
import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sensorsift.app.live.duties import Duties, log
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.errors import SensorsiftError
from sensorsift.plant.time import HOUR, MINUTE, SECOND
from sensorsift.store.block_cache import BlockCache

# Of one core, for findings and again for trends.
SHARE = 0.15


@dataclass(frozen=True)
class Schedule:
    findings: int = MINUTE
    trends: int = HOUR
    cache_bytes: int = 300 * 10**6
    alerts: bool = False


class Refresher:
    """The watcher's end of that process."""

    def __init__(self, workspace: Workspace, schedule: Schedule) -> None:
        self._arguments = (workspace.db.address, workspace.chosen_zone, schedule)
        self._process: Any = None
        self._problems: list[str] = []

    def keep_running(self) -> None:
        if self._process is None:
            spawn = multiprocessing.get_context("spawn")
            self._pipe, theirs = spawn.Pipe(duplex=False)
            self._process = spawn.Process(target=_refresh, args=(*self._arguments, theirs), daemon=True)
            self._process.start()
            theirs.close()
        try:
            while self._pipe.poll():
                self._problems = self._pipe.recv()
        except (EOFError, OSError):
            self._process.join()
            self._process, self._problems = (
                None,
                ["They ended early, perhaps out of memory, and start again."],
            )
        if self._problems:
            raise SensorsiftError(" ".join(self._problems))


def _refresh(address: str, zone: str | None, schedule: Schedule, pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    log.setLevel(logging.ERROR)  # the watcher logs the problems that it is sent
    if hasattr(os, "nice"):
        os.nice(5)
    from sensorsift.app.live.analyses import Analyses  # slow to import, and the watcher has no need of it

    parent, duties = multiprocessing.parent_process(), Duties()
    with suppress(SensorsiftError, BrokenPipeError):
        analyses = Analyses(
            Workspace(address, zone, cache=BlockCache(schedule.cache_bytes)),
            schedule.trends,
            alerts=schedule.alerts,
        )
        duties.start("Findings", analyses.findings, schedule.findings / SECOND, share=SHARE)
        duties.start("Trends", analyses.trends, min(schedule.findings, schedule.trends) / SECOND, share=SHARE)
        while parent and parent.is_alive():
            pipe.send(list(duties.problems.values()))
            parent.join(1)
    os._exit(0)  # without waiting for an analysis
