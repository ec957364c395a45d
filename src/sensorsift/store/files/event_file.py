"""The event log as a table: `time` and any of end, asset, kind and note, or a bare list of times."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from sensorsift.plant.events import Event
from sensorsift.store.files.catalog_file import named_rows
from sensorsift.store.files.options import ReadOptions
from sensorsift.store.files.tables import Table, open_tables
from sensorsift.store.files.times import NO_TIME, TimeReader, looks_like_time, looks_like_time_number

COLUMNS = ("time", "end", "asset", "kind", "note")
SYNONYMS = {
    **dict.fromkeys(("t", "start", "start_time", "from", "timestamp", "datetime", "date"), "time"),
    **dict.fromkeys(("end_time", "to", "until"), "end"),
    **dict.fromkeys(("type", "event"), "kind"),
    **dict.fromkeys(("notes", "comment", "description"), "note"),
}


def read_events(path: Path, options: ReadOptions) -> list[Event]:
    table = open_tables(path, encoding=options.encoding)[0]
    rows = _bare_times(table) or named_rows(table, COLUMNS, required="time", synonyms=SYNONYMS)[1]
    texts = [cells.get(column, "") for _, cells in rows for column in ("time", "end")]
    cells, lines = (
        pa.array([text or None for text in texts], pa.string()),
        np.repeat([line for line, _ in rows], 2),
    )
    times = (
        TimeReader(table, options.zone, options.date_order, lambda: iter([cells]))
        .read(cells, lines)
        .utc.tolist()
    )
    for index, (text, time) in enumerate(zip(texts, times, strict=True)):
        if time == NO_TIME and (text or index % 2 == 0):
            raise table.refusal(lines[index], f'"{text[:60]}" is not a time. Write it as 2024-05-06 14:00.')
        if index % 2 and text and time < times[index - 1]:
            raise table.refusal(lines[index], "the event ends before it starts.")
    return [
        Event(
            time,
            None if end == NO_TIME else end,
            own.get("asset", ""),
            own.get("kind", ""),
            own.get("note", ""),
        )
        for (_, own), time, end in zip(rows, times[::2], times[1::2], strict=True)
    ]


def _bare_times(table: Table) -> list[tuple[int, dict[str, str]]]:
    """One column, under any heading or none. A space within a time can have passed for a separator."""
    if table.separator == " ":
        table.separator = "\t"
        table.head = [row._replace(cells=[" ".join(row.cells)]) for row in table.head]
    if any(sum(map(bool, row.cells)) > 1 for row in table.head):
        return []
    rows = [(row.line, {"time": "".join(row.cells)}) for row in table.rows()]
    is_time = [looks_like_time(own["time"]) or looks_like_time_number(own["time"]) for _, own in rows]
    return rows[is_time.index(True) :] if any(is_time) else []
