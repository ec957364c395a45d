"""Long work beside the server, with progress and cancel.

A job runs in a spawned process, so that it cannot stall other users' pages. A small one would take longer to
spawn than to do, and runs in a thread.
"""

import logging
import multiprocessing
import os
import pickle
from collections.abc import Callable, Hashable
from threading import BoundedSemaphore, Event, Lock, Thread
from typing import Any

from cachetools import LRUCache

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import SensorsiftError
from sensorsift.plant.time import SECOND
from sensorsift.store.database import now

Work = Callable[..., Any]
"""A workflow that takes a snapshot first and a `Progress` last."""

# A job that no page has asked about for so long gives way to one that waits.
ABANDONED_AFTER = 5 * SECOND

_SPAWN = multiprocessing.get_context("spawn")
_processes = BoundedSemaphore(3)
_running: set["Job"] = set()


class Cancelled(SensorsiftError):
    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)


class Job:
    def __init__(
        self, snapshot: Snapshot, work: Work, arguments: tuple[Any, ...], *, small: bool, stores: bool
    ) -> None:
        self.edition, self.state, self.started = snapshot.edition, snapshot.state, now()
        self.doing: str = "Starting"
        self.share: float | None = None
        self.result: Any = None
        self.error: SensorsiftError | None = None
        self.done, self._stop = Event(), Event()
        self._stores, self._asked = stores, now()
        if small:
            Thread(
                target=_run,
                args=[lambda: snapshot, work, arguments, self._stop.is_set, self._receive],
                daemon=True,
            ).start()
        else:
            Thread(
                target=self._supervise, args=[pickle.dumps(snapshot), work, arguments], daemon=True
            ).start()

    def wait(self, seconds: float) -> bool:
        """Is it done by then?"""
        self._asked = now() + int(seconds * SECOND)
        return self.done.wait(seconds)

    def cancel(self) -> None:
        self._stop.set()

    def is_spent(self, snapshot: Snapshot, keep: int) -> bool:
        is_behind = self.state != snapshot.state and now() - self.started >= keep
        return self.done.is_set() and (bool(self.error) or is_behind)

    def _receive(self, message: dict[str, Any]) -> None:
        vars(self).update(message)
        if "doing" not in message:
            self.done.set()

    def _supervise(self, place: bytes, work: Work, arguments: tuple[Any, ...]) -> None:
        while not _processes.acquire(timeout=0.5):
            self.doing = "Waiting for other work to finish"
            for job in (self, *_running.copy()):
                if not job._stores and now() - job._asked > ABANDONED_AFTER:
                    job.cancel()
            if self._stop.is_set():
                return self._receive({"error": Cancelled()})
        _running.add(self)
        try:
            return self._spawn(place, work, arguments)
        finally:
            _running.remove(self)
            _processes.release()

    def _spawn(self, place: bytes, work: Work, arguments: tuple[Any, ...]) -> None:
        """One that stores is asked to stop, so that it can tidy up. Any other is ended."""
        ours, theirs = _SPAWN.Pipe()
        process = _SPAWN.Process(target=_in_process, args=(place, work, arguments, theirs), daemon=True)
        process.start()
        theirs.close()
        try:
            while not self.done.is_set():
                if ours.poll(0.1):
                    self._receive(ours.recv())
                if self._stop.is_set() and not self.done.is_set():
                    if self._stores:
                        ours.send("stop")
                        self._stop.clear()
                    else:
                        process.kill()
                        self._receive({"error": Cancelled()})
        except (EOFError, OSError):
            self._receive(
                {"error": SensorsiftError("The work ended early. The computer may be out of memory.")}
            )
        process.join()


def _in_process(place: bytes, work: Work, arguments: tuple[Any, ...], pipe: Any) -> None:
    multiprocessing.current_process().daemon = False  # so that it may spread its work over processes
    if hasattr(os, "nice"):
        os.nice(5)
    _run(lambda: pickle.loads(place), work, arguments, pipe.poll, pipe.send)


def _run(
    snapshot: Callable[[], Snapshot],
    work: Work,
    arguments: tuple[Any, ...],
    is_stopped: Callable[[], bool],
    send: Callable[[dict[str, Any]], None],
) -> None:
    def progress(doing: str, share: float | None) -> None:
        if is_stopped():
            raise Cancelled
        send({"doing": doing, "share": share})

    try:
        send({"result": work(snapshot(), *arguments, progress)})
    except SensorsiftError as error:
        send({"error": SensorsiftError(str(error))})
    except Exception:
        logging.getLogger("sensorsift").exception("A job failed.")
        send({"error": SensorsiftError("That failed. The server's log says why.")})


_jobs: LRUCache[Hashable, Job] = LRUCache(64)
_turn = Lock()


def start(
    key: Hashable,
    snapshot: Snapshot,
    work: Work,
    *arguments: Any,
    small: bool,
    again: bool = False,
    keep: int = 0,
    stores: bool = False,
) -> Job:
    """The job with this key, started if there is none since the last import or decision.

    With `again`, a finished one starts anew if it failed, or if it is older than `keep` and live readings have come.
    Those never stop one that runs, or it might never finish. One that `stores` goes on when its page is left.
    """
    with _turn:
        job = _jobs.get(key)
        is_outdated = job and job.edition != snapshot.edition and not stores
        if job is None or is_outdated or (again and job.is_spent(snapshot, keep)):
            if job:
                job.cancel()
            job = _jobs[key] = Job(snapshot, work, arguments, small=small, stores=stores)
        return job


def find(key: Hashable) -> Job | None:
    with _turn:
        return _jobs.get(key)


def cancel(key: Hashable) -> None:
    if job := find(key):
        job.cancel()
