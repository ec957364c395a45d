"""Commands about shifts and the people who work them."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from sensorsift.app.cli.commands import AsJson, app, command
from sensorsift.app.cli.output import note, print_json, print_table, progress_bar, say
from sensorsift.errors import BadInput
from sensorsift.plant.accounts import Access
from sensorsift.plant.time import parse_time

if TYPE_CHECKING:
    from sensorsift.app.workflows.workspace import Workspace

user = typer.Typer(
    help="Accounts. Once one exists, the dashboard needs a login.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.add_typer(user, name="user")


@command("handover")
def handover(
    workspace: "Workspace",
    out: Annotated[Path, Option(metavar="FILE.html", help="Where to write the report.")],
    at: Annotated[
        str, Option(metavar="TIME", help="A time in the shift. Else that of the newest reading.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Write a shift's report as one HTML file: the signed one if there is one, else a draft."""
    from sensorsift.app.workflows import handing_over
    from sensorsift.app.workflows.remarking import shift_at
    from sensorsift.store.database import now

    snapshot = workspace.snapshot()
    moment = (
        parse_time(at, snapshot.zone)
        if at
        else max(snapshot.newest(snapshot.sensors).values(), default=now())
    )
    shift = shift_at(snapshot, moment if at else min(moment, now()))
    if shift.signed:
        report = handing_over.signed_report(snapshot, shift, shift.signed)
    else:
        with progress_bar() as progress:
            facts = handing_over.gather_facts(snapshot, handing_over.passed_part(shift.period), progress)
        report = handing_over.draft(snapshot, shift, facts)
    try:
        out.write_text(report.html, "utf-8")
    except OSError as error:
        raise BadInput(f"{out} cannot be written: {error.strerror}.") from error
    if not report.summary["has_data"]:
        note("This shift has no data.")
    if as_json:
        return print_json(report.summary)
    return say(
        f"Wrote {out}: the {'signed report' if shift.signed else 'draft'} of {shift.period.describe(snapshot.zone)}."
    )


@command("shifts")
def shifts(
    workspace: "Workspace", starts: Annotated[list[str] | None, Argument(help="Such as 07:00 19:00.")] = None
) -> None:
    """Print the plant times at which shifts start, or set them."""
    from sensorsift.plant.shifts import Shifts, parse_starts
    from sensorsift.store import settings

    if starts:
        settings.change(workspace.db, shifts=str(Shifts(workspace.zone, parse_starts(" ".join(starts)))))
    say(settings.shift_starts(workspace.db))


def _password() -> str:
    """Never from an option, which other users of the computer could see."""
    if sys.stdin.isatty():
        return typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    if not (line := sys.stdin.readline().rstrip("\r\n")):
        raise BadInput(
            "Run this in a terminal to be asked for the password, or give it as a line on standard input."
        )
    return line


@command("add", user)
def add(workspace: "Workspace", name: str, role: Annotated[Access, Option()]) -> None:
    """Make an account. The password is asked for, or read from standard input."""
    from sensorsift.app.workflows.users import add_account

    add_account(workspace.db, name, role, _password())
    say(f"Added {name} as {role}.")


@command("change", user)
def change(
    workspace: "Workspace",
    name: str,
    role: Annotated[Access | None, Option()] = None,
    password: Annotated[bool, Option("--password", help="Ask for a new one.")] = False,
) -> None:
    """Change an account's role or password, and end its logins."""
    from sensorsift.app.workflows.users import change_account

    change_account(workspace.db, name, role, _password() if password else None)
    say(f"Changed {name}.")


@command("remove", user)
def remove(workspace: "Workspace", name: str) -> None:
    """Remove an account. Its decisions keep its name."""
    from sensorsift.app.workflows.users import remove_account

    remove_account(workspace.db, name)
    say(f"Removed {name}.")


@command("list", user)
def list_(workspace: "Workspace", as_json: AsJson = False) -> None:
    """List the accounts."""
    from sensorsift.store.accounts import accounts

    rows = [(own.name, own.role) for own in accounts(workspace.db)]
    if as_json:
        return print_json({"users": [{"name": name, "role": role} for name, role in rows]})
    return print_table(("name", "role"), rows)
