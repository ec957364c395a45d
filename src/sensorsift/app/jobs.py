"""Long work beside the server, with progress and cancel.

A job runs in a spawned process, so that it cannot stall other users' pages. A small one would take longer to
spawn than to do, and runs in a thread.
"""

import logging
import multiprocessing
import pickle
from collections.abc import Callable, Hashable
from multiprocessing.synchronize import Event as SharedEvent
from threading import BoundedSemaphore, Event, Lock, Thread
from typing import Any

from cachetools import LRUCache

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import SensorsiftError
from sensorsift.store.database import now

Work = Callable[..., Any]
"""A workflow that takes a snapshot first and a `Progress` last."""

_SPAWN = multiprocessing.get_context("spawn")
_processes = BoundedSemaphore(2)


class Cancelled(SensorsiftError):
    pass


class Job:
    def __init__(self, snapshot: Snapshot, work: Work, arguments: tuple[Any, ...], *, small: bool) -> None:
        self.edition, self.state, self.started = snapshot.edition, snapshot.state, now()
        self.doing: str = "Starting"
        self.share: float | None = None
        self.result: Any = None
        self.error: SensorsiftError | None = None
        self.done = Event()
        self._stop = _SPAWN.Event()
        if small:
            Thread(
                target=_run, args=[lambda: snapshot, work, arguments, self._stop, self._receive], daemon=True
            ).start()
        else:
            Thread(
                target=self._supervise, args=[pickle.dumps(snapshot), work, arguments], daemon=True
            ).start()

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
        with _processes:
            ours, theirs = _SPAWN.Pipe(duplex=False)
            process = _SPAWN.Process(
                target=_in_process, args=(place, work, arguments, self._stop, theirs), daemon=True
            )
            process.start()
            theirs.close()
            try:
                while not self.done.is_set():
                    self._receive(ours.recv())
            except EOFError:
                self._receive(
                    {"error": SensorsiftError("The work ended early. The computer may be out of memory.")}
                )
            process.join()


def _in_process(place: bytes, work: Work, arguments: tuple[Any, ...], stop: SharedEvent, pipe: Any) -> None:
    turn = Lock()

    def send(message: dict[str, Any]) -> None:
        with turn:
            pipe.send(message)

    _run(lambda: pickle.loads(place), work, arguments, stop, send)


def _run(
    snapshot: Callable[[], Snapshot],
    work: Work,
    arguments: tuple[Any, ...],
    stop: SharedEvent,
    send: Callable[[dict[str, Any]], None],
) -> None:
    def progress(doing: str, share: float | None) -> None:
        if stop.is_set():
            raise Cancelled("Cancelled.")
        send({"doing": doing, "share": share})

    try:
        send({"result": work(snapshot(), *arguments, progress)})
    except SensorsiftError as error:
        send({"error": SensorsiftError(str(error))})
    except Exception:
        logging.getLogger("sensorsift").exception("A job failed.")
        send({"error": SensorsiftError("That failed. The server's log says why.")})


_jobs: LRUCache[Hashable, Job] = LRUCache(32)
_turn = Lock()


def start(
    key: Hashable,
    snapshot: Snapshot,
    work: Work,
    *arguments: Any,
    small: bool,
    again: bool = False,
    keep: int = 0,
) -> Job:
    """The job with this key, started if there is none since the last import or decision.

    With `again`, a finished one starts anew if it failed, or if it is older than `keep` and live readings have come.
    Those never stop one that runs, or it might never finish.
    """
    with _turn:
        job = _jobs.get(key)
        if job is None or job.edition != snapshot.edition or (again and job.is_spent(snapshot, keep)):
            if job:
                job.cancel()
            job = _jobs[key] = Job(snapshot, work, arguments, small=small)
        return job


def find(key: Hashable) -> Job | None:
    with _turn:
        return _jobs.get(key)


def cancel(key: Hashable) -> None:
    if job := find(key):
        job.cancel()
