"""Results go to standard output; notes and progress go to standard error."""

import csv
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import orjson


def _printable(text: str) -> str:
    """A sensor's name must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def note(text: str) -> None:
    print(_printable(text), file=sys.stderr, flush=True)


def say(text: str) -> None:
    print(_printable(text))


def print_json(document: Any) -> None:
    """NaN and infinity become null."""
    print(orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY).decode())


def print_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(["" if cell != cell else cell for cell in row] for row in rows)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(title, overflow="fold") for title in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(_printable, row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(
        table
    )


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float | None], None]]:
    """A bar on a terminal. In a log, a line every ten seconds."""
    if not sys.stderr.isatty():
        from cachetools import TTLCache, cached

        @cached(TTLCache(1, 10), key=lambda *_: None)
        def log(text: str, share: float | None) -> None:
            if text:
                note(text if share is None else f"{text}: {share:.0%}")

        log("", None)
        yield log
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda text, share: bar.update(task, description=text, completed=share, total=share and 1)
