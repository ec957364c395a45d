"""Long work beside the server, with progress and cancel.

A job runs in a spawned process, so that it cannot stall other users' pages. A small one would take longer to
spawn than to do, and runs in a thread.
"""

import logging
import multiprocessing
from collections.abc import Callable, Hashable
from multiprocessing.synchronize import Event as SharedEvent
from threading import BoundedSemaphore, Event, Lock, Thread
from typing import Any

from cachetools import LRUCache

from sensorsift.app.workflows.workspace import Snapshot, Workspace
from sensorsift.errors import SensorsiftError

Work = Callable[..., Any]
"""A workflow that takes a snapshot first and a `Progress` last."""

_SPAWN = multiprocessing.get_context("spawn")
_processes = BoundedSemaphore(2)


class Cancelled(SensorsiftError):
    pass


class Job:
    def __init__(self, snapshot: Snapshot, work: Work, arguments: tuple[Any, ...], *, small: bool) -> None:
        self.state = snapshot.state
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
            Thread(target=self._supervise, args=[snapshot, work, arguments], daemon=True).start()

    def cancel(self) -> None:
        self._stop.set()

    def _receive(self, message: dict[str, Any]) -> None:
        vars(self).update(message)
        if "doing" not in message:
            self.done.set()

    def _supervise(self, snapshot: Snapshot, work: Work, arguments: tuple[Any, ...]) -> None:
        with _processes:
            ours, theirs = _SPAWN.Pipe(duplex=False)
            place = (snapshot.db.address, snapshot.zone.key)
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


def _in_process(
    place: tuple[str, str], work: Work, arguments: tuple[Any, ...], stop: SharedEvent, pipe: Any
) -> None:
    turn = Lock()

    def send(message: dict[str, Any]) -> None:
        with turn:
            pipe.send(message)

    _run(lambda: Workspace(*place).snapshot(), work, arguments, stop, send)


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
    key: Hashable, snapshot: Snapshot, work: Work, *arguments: Any, small: bool, again: bool = False
) -> Job:
    """The job with this key, started if there is none.

    With `again`, one that failed or finished on older data is started anew. One that still runs is left to
    finish, or live data would restart it for ever.
    """
    with _turn:
        job = _jobs.get(key)
        if not job or (again and job.done.is_set() and (job.error or job.state != snapshot.state)):
            job = _jobs[key] = Job(snapshot, work, arguments, small=small)
        return job


def find(key: Hashable) -> Job | None:
    with _turn:
        return _jobs.get(key)


def cancel(key: Hashable) -> None:
    if job := find(key):
        job.cancel()
