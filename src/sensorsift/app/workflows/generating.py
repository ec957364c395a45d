"""Generate samples from a table or from confirmed findings. They go to a file, and never into the store."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from sensorsift.analytics.generation.results import MOST_COLUMNS, MOST_ROWS, SYNTHETIC, Generated, Options
from sensorsift.app.workflows.episodes import read_episodes
from sensorsift.app.workflows.workspace import Progress, Snapshot
from sensorsift.errors import BadInput
from sensorsift.store.files.numbers import SWITCHES
from sensorsift.store.files.options import DecimalMark
from sensorsift.store.files.sample_file import read_samples
from sensorsift.store.files.writing import check_writable, write_frames


@dataclass(frozen=True)
class TableFile:
    path: Path
    encoding: str | None = None
    sheet: str | None = None
    decimal: DecimalMark | None = None

    def read(self, label: str = "") -> pd.DataFrame:
        most = (MOST_ROWS + 1, MOST_COLUMNS)
        return read_samples(
            self.path, most, label=label, encoding=self.encoding, sheet=self.sheet, decimal=self.decimal
        )


@dataclass(frozen=True)
class Findings:
    numbers: tuple[int, ...] = ()
    """Without any, all that are confirmed."""
    beside: tuple[str, ...] = ()
    """Sensors that are further channels of every episode."""


def generate(
    snapshot: Snapshot | None,
    source: TableFile | Findings,
    options: Options,
    out: Path,
    for_spreadsheets: bool,
    progress: Progress,
) -> Generated:
    """Only findings need the snapshot."""
    check_writable(out)
    progress("Reading", None)
    if isinstance(source, TableFile):
        if out.resolve() == source.path.resolve():
            raise BadInput(
                f"{out} is the table itself, which would be lost. Name another file for the result."
            )
        result = _from_table(source.read(options.label), options, progress)
    else:
        assert snapshot
        result = _from_findings(snapshot, source, options, progress)
    write_frames([result.rows], out, for_spreadsheets=for_spreadsheets)
    return result


def _from_table(table: pd.DataFrame, options: Options, progress: Progress) -> Generated:
    from sensorsift.analytics.generation.tables import generate_rows  # the server starts without scikit-learn

    notes = []
    if SYNTHETIC in table:
        is_real = table.pop(SYNTHETIC).map(lambda cell: SWITCHES.get(str(cell).lower(), cell) not in (1, "1"))
        notes = [f"Rows left out for being synthetic themselves: {(~is_real).sum():,}."] * (not is_real.all())
        table = table[is_real]
    result = generate_rows(table, options, progress)
    return replace(result, notes=notes + result.notes)


def _from_findings(snapshot: Snapshot, source: Findings, options: Options, progress: Progress) -> Generated:
    from sensorsift.analytics.generation.episodes import generate_episodes

    if options.label or options.target:
        raise BadInput("Episodes are labelled by their finding's kind. Leave out the label and the target.")
    return generate_episodes(*read_episodes(snapshot, source.numbers, source.beside), options, progress)
