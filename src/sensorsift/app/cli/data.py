"""Commands that move readings and the catalog in and out."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sensorsift.app.cli.commands import AsJson, command
from sensorsift.app.cli.output import note, print_csv, print_json, print_table, progress_bar, say
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import iso
from sensorsift.store.files.options import DateOrder, DecimalMark, QualityCodes, ReadOptions

if TYPE_CHECKING:
    from sensorsift.app.workflows.workspace import Workspace

DayFirst = Annotated[bool, Option("--dayfirst", help="03.04.2024 is 3 April.")]
MonthFirst = Annotated[bool, Option("--monthfirst", help="03/04/2024 is 4 March.")]
YearFirst = Annotated[bool, Option("--yearfirst", help="24-04-03 is 3 April 2024.")]
Decimal = Annotated[DecimalMark | None, Option(help="The decimal mark, where 1,234 leaves it open.")]
Keys = Annotated[list[str] | None, Option(metavar="COLUMN", help="It names a row's asset or sensor.")]
QualityOption = Annotated[QualityCodes | None, Option(help="What the numbers for quality mean.")]
Encoding = Annotated[str | None, Option(help="Such as cp1251, if not UTF-8, UTF-16 or Windows-1252.")]


def date_order(*flags: bool) -> DateOrder | None:
    chosen = [order for order, flag in zip(DateOrder, flags, strict=True) if flag]
    if len(chosen) > 1:
        raise BadInput("Pass only one of --dayfirst, --monthfirst and --yearfirst.")
    return next(iter(chosen), None)


@command("import")
def import_(
    workspace: "Workspace",
    files: Annotated[list[Path], Argument(help="CSV, text, xlsx or Parquet, also gzipped.")],
    unit: Annotated[str, Option(help="For the sensors that the files give no unit.")] = "",
    group: Annotated[str, Option(help="Put these sensors in this group.")] = "",
    key: Keys = None,
    dayfirst: DayFirst = False,
    monthfirst: MonthFirst = False,
    yearfirst: YearFirst = False,
    decimal: Decimal = None,
    quality: QualityOption = None,
    encoding: Encoding = None,
    sheet: Annotated[str | None, Option(help="One sheet of a workbook, not all.")] = None,
    keep_last: Annotated[
        bool, Option("--keep-last", help="Of two readings at one time, keep the later.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would happen, and store nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Store the readings in files: all of them or none."""
    from sensorsift.app.workflows.importing import Request, import_files

    order, zone = date_order(dayfirst, monthfirst, yearfirst), workspace.zone
    options = ReadOptions(zone, tuple(key or ()), order, decimal, quality, encoding, sheet, keep_last)
    with progress_bar() as progress:
        request = Request(files, options, unit.strip(), group.strip(), dry_run)
        summary = import_files(workspace.snapshot(), request, workspace.user, progress)
    for text in summary.notes:
        note(text)
    if as_json:
        return print_json(summary.as_json())
    rows = [*summary.describe(zone), *((f"taken as {kind}", name) for name, kind in summary.kinds.items())]
    return print_table(("Would import" if dry_run else "Imported", ""), rows)


@command("imports")
def imports(
    workspace: "Workspace",
    undo: Annotated[int | None, Option(metavar="NUMBER", help="Take this import back.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the imports, newest first, or undo one."""
    from sensorsift.store.batches import history

    if undo is not None:
        from sensorsift.app.workflows.importing import undo_import

        undo_import(workspace.snapshot(), undo, workspace.user)
    rows = [
        {
            "number": e.id,
            "at": iso(e.at),
            "who": e.who,
            "files": e.source,
            "readings": e.summary["readings"],
            "undone": e.undone,
        }
        for e in history(workspace.db)
    ]
    if as_json:
        return print_json({"imports": rows})
    return print_table(
        ("number", "at", "who", "files", "readings", "undone"), [[*map(str, row.values())] for row in rows]
    )


@command("events")
def events(
    workspace: "Workspace",
    selection: Selection,
    file: Annotated[
        Path | None, Argument(help="A table with time, end, asset, kind and note, or bare times.")
    ] = None,
    kind: Annotated[str, Option(help="For the events that the file gives none, such as trip.")] = "",
    dayfirst: DayFirst = False,
    monthfirst: MonthFirst = False,
    yearfirst: YearFirst = False,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Print the event log as CSV, or add to it from a file. There, --asset fills in where the file has none."""
    from sensorsift.app.workflows import logbook

    snapshot = workspace.snapshot()
    if file is None:
        rows = [
            {
                "time": iso(e.time),
                "end": None if e.end is None else iso(e.end),
                "asset": e.asset,
                "kind": e.kind,
                "note": e.note,
            }
            for e in logbook.events_in(snapshot, selection)
        ]
        return (
            print_json({"events": rows})
            if as_json
            else print_csv(("time", "end", "asset", "kind", "note"), (row.values() for row in rows))
        )
    from sensorsift.store.files.event_file import read_events

    options = ReadOptions(
        snapshot.zone, date_order=date_order(dayfirst, monthfirst, yearfirst), encoding=encoding
    )
    found = [
        replace(event, kind=event.kind or kind, asset=asset)
        for event in read_events(file, options)
        for asset in ([event.asset] if event.asset else selection.assets or [""])
    ]
    added, snapshot = logbook.add_events(snapshot, found, workspace.user), workspace.snapshot()
    if strangers := logbook.unknown_assets(snapshot, snapshot.events):
        note(
            f"No sensor has the asset {', '.join(strangers[:10])}. Those events take effect once the catalog does."
        )
    note(
        f"Times without an offset were read as {snapshot.zone.key}. "
        "The kinds maintenance and out of service change analyses."
    )
    if as_json:
        return print_json({"added": added, "unchanged": len(found) - added})
    return say(f"{added:,} events added, {len(found) - added:,} were there already.")


@command("rename")
def rename(workspace: "Workspace", old: str, new: str) -> None:
    """Rename a sensor. It keeps its history and decisions, and imports still know the old name."""
    from sensorsift.app.workflows import renaming

    renaming.rename(workspace.snapshot(), old, new)
    say(f"{old} is now {new}.")


@command("merge")
def merge(workspace: "Workspace", old: str, into: str) -> None:
    """Make OLD a part of INTO, with its readings and decisions."""
    from sensorsift.app.workflows import renaming

    if hidden := renaming.merge(workspace.snapshot(), old, into):
        note(f"At {hidden:,} times the two differ. There the readings of {into} show.")
    say(f"{old} is now a part of {into}.")


@command("export")
def export(workspace: "Workspace", selection: Selection) -> None:
    """Print readings as CSV, exactly as stored. With no period, all of them."""
    from sensorsift.app.workflows.exporting import export_csv

    sys.stdout.buffer.writelines(export_csv(workspace.snapshot(), selection))


@command("catalog")
def catalog(
    workspace: "Workspace",
    selection: Selection,
    file: Annotated[Path | None, Argument(help="A table with a `sensor` column and any others.")] = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Print the catalog as CSV, or update it from a file."""
    from sensorsift.app.workflows.cataloguing import edit_catalog
    from sensorsift.app.workflows.selecting import select_sensors
    from sensorsift.store.files.catalog_file import COLUMNS, read_catalog, to_row

    snapshot = workspace.snapshot()
    if file is None:
        rows = [to_row(sensor) for sensor in select_sensors(snapshot, selection)] if snapshot.sensors else []
        return (
            print_json({"sensors": rows}) if as_json else print_csv(COLUMNS, (row.values() for row in rows))
        )
    edits = edit_catalog(snapshot, read_catalog(file, encoding=encoding, decimal=decimal))
    if edits.added:
        note(f"New in the catalog: {', '.join(edits.added[:10])}{', ...' if edits.added[10:] else '.'}")
    if as_json:
        return print_json({"changed": len(edits.changed), "added": len(edits.added)})
    return say(f"{len(edits.changed):,} sensors changed, {len(edits.added):,} added.")
