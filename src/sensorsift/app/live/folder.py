"""Take in the files that are dropped in a folder."""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import psutil

from sensorsift.app.live.duties import log
from sensorsift.app.workflows.importing import Request, import_files
from sensorsift.app.workflows.workspace import Workspace, silently
from sensorsift.errors import BadInput, SensorsiftError, StoreUnavailable
from sensorsift.store import watching

# Seconds: until a whole-looking file is read, until any is, and until one that was read is moved.
SETTLED, PATIENCE, LINGER = 1.5, 30, 600
UNFINISHED = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".swp", "~")
BINARY = (".gz", ".zip", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods")


@dataclass
class Seen:
    stamp: tuple[int, int]
    """Time of change, and size."""
    changed: float
    waits_since: float | None
    """None once all of it is stored."""
    has_failed: bool = False


class Folder:
    """A stored file lingers, in case it grows. Only what it gained is stored then, or corrections would be undone."""

    def __init__(self, workspace: Workspace, path: Path, request: Request) -> None:
        self._workspace, self.path = workspace, path.absolute()
        self._request = replace(request, live=True)
        self._seen: dict[Path, Seen] = {}
        try:
            for name in ("done", "rejected"):
                (path / name).mkdir(exist_ok=True)
        except OSError as error:
            raise BadInput(
                f"{path} cannot be watched: {error.strerror}. Name a folder that may be written to."
            ) from error
        # By name, the length and the digest of what was stored of each file.
        self._stored: dict[str, list[int | str]] = watching.recall(workspace.db, f"folder {self.path}") or {}

    def take_in(self) -> None:
        """A file that cannot be opened or moved is reported, after the others have had their turn."""
        failures, open_files = [], cache(_open_for_writing)
        try:
            self._look()
        except OSError as error:
            failures.append(error)
        for path, seen in sorted(self._seen.items(), key=lambda item: (item[1].stamp[0], item[0])):
            try:
                self._attend(path, seen, open_files)
            except OSError as error:
                failures.append(error)
        if failures:
            raise SensorsiftError(
                f"{failures[0].filename or self.path} cannot be used: {failures[0].strerror}."
            )

    def _look(self) -> None:
        found, moment = {}, time.monotonic()
        for path in self.path.iterdir():
            is_unfinished = path.name.startswith((".", "~$")) or path.name.lower().endswith(UNFINISHED)
            if not is_unfinished and (stamp := _stamp(path)):
                before = self._seen.get(path)
                waits_since = before.waits_since if before and before.waits_since else moment
                found[path] = before if before and before.stamp == stamp else Seen(stamp, moment, waits_since)
        self._seen = found

    def _attend(self, path: Path, seen: Seen, open_files: Callable[[], set[str]]) -> None:
        quiet, is_text = time.monotonic() - seen.changed, path.suffix.lower() not in BINARY
        if seen.waits_since is None:
            if quiet >= LINGER:
                self._move(path, seen, "done")
        elif quiet >= PATIENCE:
            self._read_whole(path, seen, is_last_try=True)
        elif (
            quiet >= SETTLED
            and not seen.has_failed
            and _ends_well(path)
            and str(path.resolve()) not in open_files()
        ):
            self._read_whole(path, seen, is_last_try=is_text and _has_rows(path))
        elif is_text and time.monotonic() - seen.waits_since >= PATIENCE:  # a logger keeps writing to it
            seen.waits_since = time.monotonic()
            with suppress(BadInput):
                self._store(path, None)

    def _read_whole(self, path: Path, seen: Seen, *, is_last_try: bool) -> None:
        """The start of a workbook, or a header alone, may be a file that is still on its way."""
        try:
            self._store(path, seen.stamp)
            seen.waits_since = None if _stamp(path) == seen.stamp else seen.waits_since
        except (StoreUnavailable, OSError):
            raise
        except Exception as error:
            seen.has_failed = True
            if is_last_try:
                self._reject(
                    path, seen, str(error) if isinstance(error, BadInput) else f"It cannot be read: {error!r}"
                )

    def _store(self, path: Path, stamp: tuple[int, int] | None) -> None:
        """From a copy, which holds still. Without a stamp, its whole lines."""
        with tempfile.TemporaryDirectory() as here, tempfile.TemporaryDirectory() as there:
            copy, earlier = Path(shutil.copyfile(path, Path(here, path.name))), Path(there, path.name)
            if stamp is None:
                os.truncate(copy, _end_of_lines(copy))
            elif _stamp(path) != stamp:
                return
            content, before = _fingerprint(copy), self._stored.get(path.name)
            if content == before:
                return
            if before:
                os.truncate(shutil.copyfile(copy, earlier), int(before[0]))
            request = replace(
                self._request,
                paths=[copy],
                known=[earlier] if before and _fingerprint(earlier) == before else [],
            )
            summary = import_files(self._workspace.snapshot(), request, self._workspace.user, silently)
        self._remember({**self._stored, path.name: content})
        log.info(f"{path.name!r}: {summary.new:,} new readings, {summary.replaced:,} replaced.")

    def _remember(self, stored: dict[str, list[int | str]]) -> None:
        present = {path.name for path in self._seen}
        self._stored = {name: content for name, content in stored.items() if name in present}
        watching.remember(self._workspace.db, f"folder {self.path}", self._stored)

    def _reject(self, path: Path, seen: Seen, reason: str) -> None:
        if moved := self._move(path, seen, "rejected"):
            moved.with_name(f"{moved.name}.reason.txt").write_text(reason + "\n", "utf-8", "replace")
            log.warning(f"Set aside {path.name!r}: {reason!r}")
            watching.set_aside(self._workspace.db, [watching.Reject(path.name, reason)])

    def _move(self, path: Path, seen: Seen, folder: str) -> Path | None:
        target = self.path / folder / path.name
        target.parent.mkdir(exist_ok=True)
        if target.exists():
            target = target.with_name(f"{time.time_ns()} {path.name}")
        if _stamp(path) != seen.stamp:
            return None
        self._stored.pop(path.name, None)
        return path.rename(target)


def _stamp(path: Path) -> tuple[int, int] | None:
    """None for all but a file."""
    with suppress(OSError):
        status = path.stat()
        return (status.st_mtime_ns, status.st_size) if path.is_file() else None
    return None


def _fingerprint(path: Path) -> list[int | str]:
    with path.open("rb") as file:
        return [path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest()[:16]]


def _end_of_lines(path: Path) -> int:
    """The length of its whole lines. In UTF-16 a zero follows the line feed."""
    with path.open("rb") as file:
        start = file.seek(max(path.stat().st_size - 10**7, 0))
        end = (tail := file.read()).rfind(b"\n") + 1
        return start + end + (tail[end : end + 1] == b"\0" and (start + end) % 2)


def _ends_well(path: Path) -> bool:
    """Text that stops within a line may stop within a number."""
    return path.suffix.lower() in BINARY or 0 < _end_of_lines(path) == path.stat().st_size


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
