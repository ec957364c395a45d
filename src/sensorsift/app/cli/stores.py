"""Commands about databases."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sensorsift.app.cli.commands import AsJson, command
from sensorsift.app.cli.output import note, print_json, say
from sensorsift.plant.time import parse_zone

if TYPE_CHECKING:
    from sensorsift.app.workflows.workspace import Workspace

Column = Annotated[str, Option(metavar="COLUMN")]


@command("attach")
def attach(
    workspace: "Workspace",
    name: Annotated[
        str, Argument(help="Yours to choose. Its password is read from SENSORSIFT_PASSWORD_<NAME>.")
    ],
    url: Annotated[str, Argument(help="postgresql://user@host/name or sqlite:///file")],
    table: Annotated[str, Option(help="A table or view, with its schema if need be.")],
    time: Column,
    tag: Column,
    value: Column,
    quality: Column = "",
    good: Annotated[
        list[str] | None, Option(metavar="VALUE", help="A quality that is usable. Can be repeated.")
    ] = None,
    prefix: Annotated[str, Option(help="Put before each tag, to make the sensor's name.")] = "",
    unit: Annotated[str, Option(help="For the new sensors.")] = "",
    as_json: AsJson = False,
) -> None:
    """Read a table of time, tag and value in place. Run it again to take in new tags."""
    from sensorsift.app.workflows import attaching
    from sensorsift.store.attached.registry import Attachment

    given = Attachment(name, url, table, time, tag, value, workspace.zone.key, quality, tuple(good or ()))
    result = attaching.attach(workspace.snapshot(), given, prefix, unit.strip(), workspace.user)
    if result.rows_without_time:
        note(f"{result.rows_without_time:,} rows have no readable time, and are left out.")
    if result.dropped_password:
        note(f"The password in the address was neither used nor stored. Put it in {given.password_variable}.")
    if as_json:
        return print_json({"sensors": result.sensors, "new_sensors": result.new})
    return say(f"Attached {name}: {result.sensors:,} sensors, {result.new:,} of them new.")


@command("detach")
def detach(workspace: "Workspace", name: str) -> None:
    """Stop reading an attached table. Its sensors stay in the catalog."""
    from sensorsift.app.workflows import attaching

    say(f"Detached {name}, with {attaching.detach(workspace.snapshot(), name, workspace.user):,} sensors.")


@command("backup")
def backup(workspace: "Workspace", file: Path, as_json: AsJson = False) -> None:
    """Write the whole store to a new file, while it stays in use."""
    from sensorsift.store.backups import back_up

    back_up(workspace.db, file)
    size = file.stat().st_size
    print_json({"file": str(file), "bytes": size}) if as_json else say(f"Wrote {file}, {size / 1e6:,.1f} MB.")


@command("restore")
def restore(workspace: "Workspace", file: Path, as_json: AsJson = False) -> None:
    """Fill an empty store, on either kind of database, from a backup."""
    from sensorsift.store import backups

    backups.restore(workspace.db, file)
    count = len(workspace.snapshot().sensors)
    print_json({"sensors": count}) if as_json else say(
        f"Restored {count:,} sensors into {workspace.db.name}."
    )


@command("zone")
def zone(
    workspace: "Workspace", name: Annotated[str | None, Argument(help="Such as Europe/Berlin.")] = None
) -> None:
    """Print the store's plant time zone, or set it. Stored readings keep their moments."""
    from sensorsift.store import settings

    if name:
        settings.change(workspace.db, zone=parse_zone(name).key)
    say(settings.zone_name(workspace.db))
