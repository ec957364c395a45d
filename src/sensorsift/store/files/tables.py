"""Open text, xlsx and Parquet files as tables of cells, without asking what the cells mean."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook

from sensorsift.errors import BadInput, unknown
from sensorsift.plant.arrays import IntArray
from sensorsift.store.files import limits

HEAD_ROWS = 1000
HEAD_BYTES = 2**21
CHUNK_BYTES = 2**22
CHUNK_CELLS = 1_000_000
SEPARATORS = ("\t", ";", "|", ",", " ")

# Under a wrong separator, a wide table's whole line is one field.
csv.field_size_limit(max(csv.field_size_limit(), 2 * HEAD_BYTES))


class Row(NamedTuple):
    line: int
    cells: list[str]


class Chunk(NamedTuple):
    lines: IntArray
    columns: list[pa.Array]


class Table(ABC):
    name: str
    head: list[Row]
    """The first rows that are not empty, as trimmed text."""
    separator = ""
    ends_short = 0
    """After `chunks`: the last line's number if it alone has another number of cells, as in a cut-off file."""

    @abstractmethod
    def chunks(self, first_line: int, width: int) -> Iterator[Chunk]:
        """The rows from this line on, `width` columns wide. An empty cell is null."""

    def refusal(self, line: int, cause: str) -> BadInput:
        return BadInput(f"{self.name}, line {line}: {cause}")

    def rows(self, most: int | None = None) -> Iterator[Row]:
        """Every row that is not empty, as text. For small tables: one of over `most` rows is refused."""
        width, rows = max((len(row.cells) for row in self.head), default=1), []
        for chunk in self.chunks(1, width):
            rows += _filled_rows(chunk.lines, _as_text(chunk.columns))
            if most is not None:
                limits.check(self.name, "rows", len(rows), most)
        return iter(sorted(rows))


def open_tables(path: Path, *, encoding: str | None = None, sheet: str | None = None) -> list[Table]:
    """The file's table, or one for each sheet of a workbook."""
    with _plain_errors(path.name):
        limits.check(path.name, "bytes in a file", path.stat().st_size, limits.FILE_BYTES)
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        if suffix in (".parquet", ".pq"):
            return [ParquetTable(path)]
        if suffix in (".xlsx", ".xlsm", ".ods"):
            return _sheets(path, sheet)
        return [TextTable(path, encoding)]


@contextmanager
def _plain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "that")
        raise BadInput(
            f"{name} is not {encoding} text throughout. Name its encoding with --encoding."
        ) from error
    except (
        OSError,
        EOFError,
        zlib.error,
        csv.Error,
        zipfile.BadZipFile,
        CalamineError,
        pa.ArrowException,
    ) as error:
        raise BadInput(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}") from error


class _Unpacked(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        data = super().read(limits.WORKBOOK_BYTES + 1 if size is None or size < 0 else size)
        most = min(limits.FILE_BYTES, limits.unpacked_bytes(Path(self.name).stat().st_size))
        limits.check(Path(self.name).name, "unpacked bytes", self.tell(), most)
        return data


def _open(path: Path) -> IO[bytes]:
    return cast(IO[bytes], _Unpacked(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def _filled_rows(lines: Any, rows: Any) -> list[Row]:
    trimmed = (
        Row(int(line), [cell.strip() for cell in cells]) for line, cells in zip(lines, rows, strict=False)
    )
    return [row for row in trimmed if any(row.cells)]


def _as_text(columns: Sequence[pa.Array]) -> Iterator[tuple[str, ...]]:
    return zip(*([_cell_text(cell) for cell in column.to_pylist()] for column in columns), strict=True)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if isinstance(cell, timedelta) and cell.days == 1 and not cell.seconds:
        return "24:00"
    return "" if cell is None else str(cell)


def _chunk_of(rows: Sequence[Row], width: int) -> Chunk:
    padded = (
        [cell or None for cell in row.cells[:width]] + [None] * (width - len(row.cells)) for row in rows
    )
    columns = [pa.array(column, pa.string()) for column in zip(*padded, strict=True)]
    return Chunk(np.array([row.line for row in rows]), columns)


class TextTable(Table):
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path, self.name = path, path.name
        with _open(path) as file:
            start = file.read(HEAD_BYTES)
            whole = not file.read(1)
        self.encoding = encoding or self._detect_encoding(start, whole)
        try:
            with io.TextIOWrapper(_open(path), self.encoding) as text:
                lines = text.read(2 * HEAD_BYTES if whole else HEAD_BYTES).removeprefix("\ufeff").split("\n")
        except LookupError:
            raise BadInput(f'"{encoding}" is not an encoding. Use a name such as utf-8 or cp1252.') from None
        lines = [f"{line}\n" for line in lines[: len(lines) if whole else -1][:HEAD_ROWS]]
        if not whole and len(lines) < 3:
            raise BadInput(
                f"{self.name} has lines of over {HEAD_BYTES // 3:,} characters. Split its columns."
            )
        self.separator = _separator(lines)
        reader = self._reader(lines)
        ends, rows = [0], []
        for cells in reader:
            rows.append(cells)
            ends.append(reader.line_num)
        self.head = _filled_rows((end + 1 for end in ends), rows)

    def _detect_encoding(self, start: bytes, whole: bool) -> str:
        sample = start if whole else start[: start.rfind(b"\n") + 1] or start
        sample += b"\0" * (len(sample) % 2 if b"\0" in sample else 0)  # the second half of a UTF-16 line end
        candidates = ["utf_8", "utf_16", "cp1252"]
        found = charset_normalizer.from_bytes(
            sample, cp_isolation=candidates, threshold=10, enable_fallback=False
        )
        fits = [name for match in found for name in match.could_be_from_charset]
        if not fits:
            raise BadInput(
                f"{self.name} is not UTF-8, UTF-16 or Windows text. Name its encoding with --encoding."
            )
        return min(fits, key=candidates.index).replace("_", "-")

    def _reader(self, lines: Sequence[str]) -> Any:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.separator == " ")

    def chunks(self, first_line: int, width: int) -> Iterator[Chunk]:
        ragged: list[Row] = []

        def set_aside(row: Any) -> str:
            ragged.append(Row(row.number, [row.text]))
            return "skip"

        names = [str(column) for column in range(width)]
        line, short = first_line, []
        with _plain_errors(self.name), _open(self.path) as file:
            reader = pa.csv.open_csv(
                file,
                pa.csv.ReadOptions(
                    use_threads=False,  # only then are rows numbered
                    block_size=CHUNK_BYTES,
                    skip_rows=first_line - 1,
                    column_names=names,
                    encoding=self.encoding,
                ),
                pa.csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pa.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
                ),
            )
            for batch in reader:
                waiting = ragged[:]
                lines = np.arange(line, line + len(batch) + len(waiting))
                lines = lines[~np.isin(lines, [row.line for row in waiting])][: len(batch)]
                line = int(lines[-1]) + 1 if len(lines) else line
                yield Chunk(lines, batch.columns)
                passed = [row for row in waiting if row.line < line]
                del ragged[: len(passed)]
                short += passed[:2]
                yield from self._mended(passed, width)
            yield from self._mended(ragged, width)
            self.ends_short = not short and len(ragged) == 1 and ragged[0].line

    def _mended(self, ragged: Sequence[Row], width: int) -> Iterator[Chunk]:
        """Spreadsheets drop or add empty cells at the end of a row."""
        rows = _filled_rows(
            (row.line for row in ragged), (next(self._reader(row.cells), []) for row in ragged)
        )
        for row in rows:
            if any(row.cells[width:]) and not row.cells[0].startswith("#"):
                raise self.refusal(
                    row.line,
                    f"the row has {len(row.cells)} cells where the table has {width}. "
                    f'Put quotes around any cell that contains "{self.separator}".',
                )
        if rows:
            yield _chunk_of(rows, width)


def _separator(lines: Sequence[str]) -> str:
    """The first separator that splits most rows and a header. Commas come late, being decimal marks too."""
    filled = [line for line in lines if line.strip()]
    sample = filled[:40] + filled[40:][-10:]
    best, best_rows = ",", 0
    for separator in SEPARATORS:
        widths = [len(cells) for cells in csv.reader(sample, delimiter=separator) if len(cells) > 1]
        if separator == " " and best_rows > 1:
            break
        usual_rows = max(Counter(widths).values(), default=0)
        if usual_rows > 1.5 * best_rows or (usual_rows > best_rows and best_rows < 2):
            best, best_rows = separator, usual_rows
    return best


class SheetTable(Table):
    def __init__(self, name: str, sheet: Any) -> None:
        self.name, self.sheet = name, sheet
        self.head = list(islice(self._rows(), HEAD_ROWS))

    def _rows(self) -> Iterator[Row]:
        for line, cells in enumerate(self.sheet.iter_rows() if self.sheet.height else (), start=1):
            yield from _filled_rows([line], [map(_cell_text, cells)])

    def chunks(self, first_line: int, width: int) -> Iterator[Chunk]:
        rows = (row for row in self._rows() if row.line >= first_line)
        while part := list(islice(rows, max(CHUNK_CELLS // width, 1))):
            yield _chunk_of(part, width)


def _check_reach(name: str, book: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in its far corner would take all memory."""
    for member in book.namelist():
        if member.startswith("xl/worksheets/") and member.endswith(".xml"):
            xml = book.read(member)
            letters = max(set(re.findall(rb'c r="([A-Z]{1,3})', xml)), key=lambda a: (len(a), a), default=b"")
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
            rows = max(map(int, re.findall(rb'row r="(\d{1,9})', xml)), default=0)
            limits.check(name, "cells between the corners of a sheet", rows * columns, limits.SHEET_CELLS)


def _sheets(path: Path, wanted: str | None) -> list[Table]:
    with _open(path) as file:
        content = io.BytesIO(file.read(limits.WORKBOOK_BYTES + 1))
    unpacked = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
    limits.check(path.name, "unpacked bytes in a workbook", unpacked, limits.WORKBOOK_BYTES)
    _check_reach(path.name, zipfile.ZipFile(content))
    content.seek(0)
    book = CalamineWorkbook.from_filelike(content)
    if wanted and wanted not in book.sheet_names:
        raise unknown(f"sheet in {path.name} named", wanted, book.sheet_names)
    names = [wanted] if wanted else book.sheet_names
    return [
        SheetTable(f'{path.name}, sheet "{name}"', book.get_sheet_by_name(name, load_merged_cells=False))
        for name in names
    ]


class ParquetTable(Table):
    """Line 1 is the columns' names, and line 2 the first row."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name
        with _open(path) as file:
            parquet = pa.parquet.ParquetFile(file)
            names = ["" if name.startswith("__index_level_") else name for name in parquet.schema_arrow.names]
            limits.check(self.name, "columns", len(names), limits.COLUMNS)
            limits.check(self.name, "cells", parquet.metadata.num_rows * len(names), limits.FILE_BYTES // 4)
            first = next(parquet.iter_batches(max(min(HEAD_ROWS, 100_000 // len(names)), 5)), None)
        self.head = [Row(1, [name.strip() for name in names])]
        if first is not None:
            self.head += _filled_rows(range(2, 2 + len(first)), _as_text(first.columns))

    def chunks(self, first_line: int, width: int) -> Iterator[Chunk]:
        if first_line == 1:
            yield _chunk_of(self.head[:1], width)
        line = 2
        with _plain_errors(self.name), _open(self.path) as file:
            for batch in pa.parquet.ParquetFile(file).iter_batches(max(CHUNK_CELLS // width, 1000)):
                yield Chunk(np.arange(line, line + len(batch)), batch.columns)
                line += len(batch)
