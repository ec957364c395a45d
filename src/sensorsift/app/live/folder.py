"""Take in the files that are dropped in a folder."""

import sys
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from sensorsift.app.live.duties import log
from sensorsift.app.workflows.importing import Request, import_files
from sensorsift.app.workflows.workspace import Workspace, silently
from sensorsift.errors import BadInput, SensorsiftError, StoreUnavailable
from sensorsift.store import watching

# Seconds without a change: before a whole-looking file is read, before any is, and before one that was read is moved.
SETTLED, PATIENCE, LINGER = 1.5, 30, 600
UNFINISHED = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".swp", "~")
BINARY = (".gz", ".zip", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods")


@dataclass
class Seen:
    stamp: tuple[int, int]
    """Time of change, and size."""
    since: float
    is_stored: bool = False
    has_failed: bool = False


class Folder:
    """A stored file lingers, and is read again if it grows. Reading a file twice changes nothing."""

    def __init__(self, workspace: Workspace, path: Path, request: Request) -> None:
        self._workspace, self.path, self._request = workspace, path.absolute(), replace(request, live=True)
        self._seen: dict[Path, Seen] = {}
        try:
            for name in ("done", "rejected"):
                (path / name).mkdir(exist_ok=True)
        except OSError as error:
            raise BadInput(
                f"{path} cannot be watched: {error.strerror}. Name a folder that may be written to."
            ) from error

    def take_in(self) -> None:
        try:
            self._look()
            open_files = None
            for path, seen in sorted(self._seen.items(), key=lambda item: (item[1].stamp[0], item[0])):
                quiet = time.monotonic() - seen.since
                if seen.is_stored and quiet >= LINGER:
                    self._move(path, seen, "done")
                elif not seen.is_stored and quiet >= (PATIENCE if seen.has_failed else SETTLED):
                    open_files = _open_for_writing() if open_files is None else open_files
                    if quiet >= PATIENCE or (str(path.resolve()) not in open_files and _ends_well(path)):
                        self._read(path, seen, is_last_try=quiet >= PATIENCE)
        except OSError as error:
            raise SensorsiftError(
                f"{error.filename or self.path} cannot be used: {error.strerror}."
            ) from error

    def _look(self) -> None:
        found = {}
        for path in self.path.iterdir():
            if not (path.name.startswith((".", "~$")) or path.name.lower().endswith(UNFINISHED)) and (
                stamp := _stamp(path)
            ):
                before = self._seen.get(path)
                found[path] = before if before and before.stamp == stamp else Seen(stamp, time.monotonic())
        self._seen = found

    def _read(self, path: Path, seen: Seen, *, is_last_try: bool) -> None:
        if _stamp(path) != seen.stamp:
            return
        try:
            summary = import_files(
                self._workspace.snapshot(),
                replace(self._request, paths=[path]),
                self._workspace.user,
                silently,
            )
        except StoreUnavailable:
            raise
        except Exception as error:
            # The start of a workbook, or a header alone, may be a file that is still on its way.
            seen.has_failed = True
            if is_last_try or (path.suffix.lower() not in BINARY and _has_rows(path)):
                self._reject(
                    path, seen, str(error) if isinstance(error, BadInput) else f"It cannot be read: {error!r}"
                )
        else:
            seen.is_stored = True
            log.info(f"{path.name!r}: {summary.new:,} new readings, {summary.replaced:,} replaced.")

    def _reject(self, path: Path, seen: Seen, reason: str) -> None:
        watching.set_aside(self._workspace.db, [watching.Reject(path.name, reason)])
        if moved := self._move(path, seen, "rejected"):
            moved.with_name(f"{moved.name}.reason.txt").write_text(reason + "\n", "utf-8", "replace")
            log.warning(f"Set aside {path.name!r}: {reason!r}")

    def _move(self, path: Path, seen: Seen, folder: str) -> Path | None:
        target = self.path / folder / path.name
        target.parent.mkdir(exist_ok=True)
        if target.exists():
            target = target.with_name(f"{time.time_ns()} {path.name}")
        return path.rename(target) if _stamp(path) == seen.stamp else None


def _stamp(path: Path) -> tuple[int, int] | None:
    """None for all but a file."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return (status.st_mtime_ns, status.st_size) if path.is_file() else None
    return None


def _ends_well(path: Path) -> bool:
    """Text that stops within a line may stop within a number."""
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2, 0))
        return path.suffix.lower() in BINARY or file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
    return False


def _has_rows(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(10**6).strip().count(b"\n") > 0


def _open_for_writing() -> set[str]:
    """By the programs that Linux lets us see. Windows refuses to open such a file."""
    if sys.platform != "linux":
        return set()
    processes = psutil.process_iter(["open_files"])
    return {
        file.path for process in processes for file in process.info["open_files"] or () if file.mode != "r"
    }
