"""The command that generates samples."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sensorsift.analytics.generation.results import TRAINING_STEPS, Generated, Method, Mix, Options
from sensorsift.app.cli.commands import AsJson, command
from sensorsift.app.cli.output import note, print_json, print_table, progress_bar, say
from sensorsift.errors import BadInput
from sensorsift.plant.time import iso
from sensorsift.store.files.options import DecimalMark

if TYPE_CHECKING:
    from sensorsift.app.workflows.workspace import Snapshot, Workspace


@command("generate")
def generate(
    open_workspace: Callable[[], "Workspace"],
    table: Annotated[Path | None, Argument(help="A row for each sample: CSV, xlsx or Parquet.")] = None,
    count: Annotated[int | None, Option(metavar="N", help="How many new rows, or episodes.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The result: .csv or .parquet.")] = None,
    target: Annotated[str, Option(metavar="COLUMN", help="A quantity that follows from the others.")] = "",
    label: Annotated[str, Option(metavar="COLUMN", help="The samples' classes.")] = "",
    method: Annotated[Method, Option(case_sensitive=False, help="gpnn needs the extra deep.")] = Method.GPNN,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same rows.")] = 0,
    mix: Annotated[
        Mix, Option(help="As many of each class, the rarest first, or the original mix.")
    ] = Mix.EVEN,
    training_steps: Annotated[int, Option(metavar="N", help="How long GPNN trains.")] = TRAINING_STEPS,
    episodes: Annotated[bool, Option("--episodes", help="Learn from all confirmed findings.")] = False,
    finding: Annotated[
        list[int] | None, Option(metavar="N", help="Learn from this confirmed finding. Can be repeated.")
    ] = None,
    channel: Annotated[
        list[str] | None, Option(metavar="SENSOR", help="A further channel of each episode. Can be repeated.")
    ] = None,
    list_: Annotated[bool, Option("--list", help="List the confirmed findings.")] = False,
    decimal: Annotated[DecimalMark | None, Option(help="The table's decimal mark, if in doubt.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as cp1252.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="Else the workbook's longest.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make synthetic samples like those of a table, or episodes like those of confirmed findings."""
    if list_:
        return _list_findings(open_workspace().snapshot(), as_json)
    if count is None or out is None or bool(table) == bool(episodes or finding) or (table and channel):
        raise BadInput(
            "Name a table, a count and a result, as in `generate faults.csv --count 200 --out new.csv`. "
            "In place of the table, pass --episodes or --finding, and any --channel."
        )
    options = Options(count, method, seed, label, target, mix, training_steps)
    from sensorsift.app.workflows import generating

    source = (
        generating.TableFile(table, encoding, sheet, decimal)
        if table
        else generating.Findings(tuple(finding or ()), tuple(channel or ()))
    )
    with progress_bar() as progress:
        snapshot = None if table else open_workspace().snapshot()
        result = generating.generate(snapshot, source, options, out, False, progress)
    return _report(result, options, out, as_json)


def _report(result: Generated, options: Options, out: Path, as_json: bool) -> None:
    for text in result.notes:
        note(text)
    if as_json:
        return print_json(
            {
                "rows": len(result.rows),
                "method": options.method,
                "seed": options.seed,
                **asdict(result.quality),
                "target_r2": result.target_r2,
                "curve_r2": result.curve_r2,
                "classifier": result.trial,
                "notes": result.notes,
            }
        )
    print_table(("figure", "value"), result.figures().items())
    return say(f"Wrote {len(result.rows):,} synthetic rows to {out}.")


def _list_findings(snapshot: "Snapshot", as_json: bool) -> None:
    from sensorsift.app.workflows.episodes import confirmed_findings

    found = confirmed_findings(snapshot)
    if as_json:
        listed = [
            {
                "number": f.number,
                "kind": f.kind,
                "sensors": [s.name for s in f.sensors],
                "since": iso(f.since),
            }
            for f in found
        ]
        return print_json({"findings": listed})
    return say("\n".join(own.describe(snapshot) for own in found) or "No finding is confirmed yet.")
