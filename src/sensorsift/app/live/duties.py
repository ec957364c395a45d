"""Work that is done over and over, each in a thread of its own, so that none waits for another."""

import logging
import time
from collections.abc import Callable
from threading import Event, Thread

from sensorsift.errors import SensorsiftError

log = logging.getLogger("sensorsift")
RETRY_SECONDS = 2


class Duties:
    def __init__(self) -> None:
        self.stopping = Event()
        self.problems: dict[str, str] = {}
        """By duty, for as long as it fails."""

    def start(self, name: str, work: Callable[[], object], seconds: float, *, share: float = 1) -> None:
        """Every so many seconds, and less often if it would take more than this share of the time."""
        Thread(target=self._repeat, args=(name, work, seconds, share), name=name, daemon=True).start()

    def report(self, name: str, problem: str | None) -> None:
        if problem != self.problems.get(name):
            log.warning(problem or f"{name} works again.")
        if problem:
            self.problems[name] = problem
        else:
            self.problems.pop(name, None)

    def _repeat(self, name: str, work: Callable[[], object], seconds: float, share: float) -> None:
        is_first = True  # it compiles and fills the caches, which says nothing of later runs
        while not self.stopping.is_set():
            started, problem = time.monotonic(), None
            try:
                work()
            except SensorsiftError as error:
                problem = f"{name}: {error}"
            except Exception:
                problem = f"{name} failed. The watcher's log says why."
                if problem != self.problems.get(name):
                    log.exception(name)
            self.report(name, problem)
            taken = time.monotonic() - started
            rest = max(seconds - taken, 0 if is_first else taken / share - taken)
            is_first = is_first and taken < 1
            self.stopping.wait(RETRY_SECONDS + taken * (share < 1) if problem else rest)
