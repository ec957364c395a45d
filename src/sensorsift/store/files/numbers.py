"""Read value cells: numbers under either decimal mark, and the texts that loggers put in their place."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensorsift.errors import BadInput
from sensorsift.plant.arrays import ByteArray, FloatArray
from sensorsift.plant.units import looks_like_unit
from sensorsift.store.files.options import DecimalMark


class Cell(IntEnum):
    NUMBER = 0
    EMPTY = 1
    SWITCH = 2
    """A word such as `on`: a state's value, or a status if the sensor also has numbers."""
    STATUS = 3
    TEXT = 4


_EMPTY = {"", "nan", "na", "n/a", "n.a.", "null", "none", "nil", "-", "--", "---", "–", "—", "."}
SWITCHES = {
    **dict.fromkeys(("true", "on", "yes", "open", "running", "run", "active", "wahr", "ein", "ja"), 1.0),
    **dict.fromkeys(
        ("false", "off", "no", "closed", "stopped", "stop", "inactive", "falsch", "aus", "nein"), 0.0
    ),
}
_STATUS = re.compile(
    r"bad|time ?out|err|fail|fault|#|\?|invalid|no data|shut|off|scan|comm|config|range|inf|fehler"
)
_FORMS = {
    mark: rf"^[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\{group}\d{{3}})+)(?:\{point}\d*)?|\{point}\d+)(?:[eE][+-]?\d+)?$"
    for mark, point, group in ((DecimalMark.POINT, ".", ","), (DecimalMark.COMMA, ",", "."))
}
Refusal = Callable[[int, str], BadInput]


def looks_like_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[+\-−]?[\d.,]*\d[\d.,'’\s]*(?:[eE][+-]?\d+)? ?%?", cell))


def is_word(cell: str) -> bool:
    """Neither a number nor a stand-in for one."""
    return not (looks_like_number(cell) or cell.lower() in _EMPTY or cell.lower() in SWITCHES)


class NumberReader:
    """One decimal mark holds for a whole file. It is settled by the first number that has only one reading."""

    def __init__(
        self, mark: DecimalMark | None, separator: str, all_cells: Callable[[], Iterator[pa.Array]]
    ) -> None:
        self.mark, self._separator, self._all_cells = mark, separator, all_cells
        self.texts: Counter[str] = Counter()

    def read(self, cells: pa.Array, refusal: Refusal) -> tuple[FloatArray, ByteArray]:
        """The values, and what sort of `Cell` each came from. `refusal` makes the error for a cell's index."""
        if pa.types.is_string(cells.type):
            self.mark = self.mark or self._settle(cells, refusal)
            try:
                cells = (_with_points(cells) if self.mark is DecimalMark.COMMA else cells).cast(pa.float64())
            except pa.ArrowInvalid:
                return self._read_mixed(_tidy(cells), refusal)
        values = cells.to_numpy(zero_copy_only=False)
        sorts = np.isnan(values).astype(np.uint8)
        sorts[np.isinf(values)] = Cell.STATUS
        return values, sorts

    def _settle(self, cells: pa.Array, refusal: Refusal) -> DecimalMark | None:
        if mark := _mark_shown(cells[:2000]) or _mark_shown(cells):
            return mark
        # Semicolons come from countries where 1.234 can be a whole number.
        doubtful = r"^[+-]?\d+[.,]\d{3}$" if self._separator == ";" else r"^[+-]?\d+,\d{3}$"
        index = pc.index(pc.match_substring_regex(_tidy(cells), doubtful), True).as_py()
        if index < 0:
            return None
        if mark := next(filter(None, map(_mark_shown, self._all_cells())), None):
            return mark
        text = cells[index].as_py().strip()
        raise refusal(
            index,
            f'"{text}" could be {re.sub("[.,]", "", text)} or a number with three decimals. '
            "Name the decimal mark with --decimal comma or --decimal point.",
        )

    def _read_mixed(self, cells: pa.Array, refusal: Refusal) -> tuple[FloatArray, ByteArray]:
        mark = self.mark or DecimalMark.POINT
        is_number = pc.match_substring_regex(cells, _FORMS[mark]).fill_null(False)
        digits = pc.replace_substring(cells.filter(is_number), "," if mark is DecimalMark.POINT else ".", "")
        numeric = is_number.to_numpy(zero_copy_only=False)
        values, sorts = np.full(len(cells), np.nan), np.zeros(len(cells), np.uint8)
        values[numeric] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
        sorts[np.isinf(values)] = Cell.STATUS
        others = pc.dictionary_encode(cells.filter(~numeric).fill_null(""))
        texts, index = others.dictionary.to_pylist(), others.indices.to_numpy()
        meanings = np.empty(len(texts), np.uint8)
        for code, (text, count) in enumerate(zip(texts, np.bincount(index), strict=True)):
            if cause := _why_refused(text, mark):
                raise refusal(int(np.flatnonzero(~numeric)[np.argmax(index == code)]), cause)
            meanings[code] = _sort_of(text.lower())
            if meanings[code] >= Cell.STATUS and (text in self.texts or len(self.texts) < 100):
                self.texts[text] += int(count)
        sorts[~numeric] = meanings[index]
        values[~numeric] = np.array([SWITCHES.get(text.lower(), np.nan) for text in texts])[index]
        return values, sorts


def _sort_of(text: str) -> Cell:
    if text in _EMPTY:
        return Cell.EMPTY
    if text in SWITCHES:
        return Cell.SWITCH
    return Cell.STATUS if _STATUS.search(text) else Cell.TEXT


def _why_refused(text: str, mark: DecimalMark) -> str:
    """A number that is written wrongly must not pass as a logger's status text."""
    if "\n" in text or "\r" in text:
        return "a quotation mark opens a cell and is not closed on this line."
    if re.fullmatch(r"[-+(]?[\d.,]*\d[\d.,]*(?:[eE][+-]?\d+)?[-)]?", text):
        return (
            f'"{text}" is not a number in a file whose decimal mark is a {mark}. Mend it, or pass --decimal.'
        )
    if (match := re.fullmatch(r"[+-]?[\d.,]+ ?(\D.*)", text)) and looks_like_unit(match[1]):
        return (
            f'"{text}" holds a unit. Keep the number, and put the unit in the header, as "Name [{match[1]}]".'
        )
    return ""


def _with_points(cells: pa.Array) -> pa.Array:
    """For the quick cast. A thousands mark becomes a letter, which sends the cells the careful way."""
    return pc.replace_substring(pc.replace_substring(cells, ".", "x"), ",", ".")


def _tidy(cells: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.utf8_normalize(cells, "NFKC")  # full-width digits, and the many kinds of space
    cells = pc.utf8_trim(cells, ' \t"')
    if not pc.any(pc.match_substring_regex(cells, r"−|\d[ '’%]")).as_py():
        return cells
    cells = pc.replace_substring_regex(cells, r"[ '’](\d{3})\b", r"\1")
    return pc.replace_substring(pc.replace_substring_regex(cells, r"(\d) ?%$", r"\1"), "−", "-")


def _mark_shown(cells: pa.Array) -> DecimalMark | None:
    if not pa.types.is_string(cells.type):
        return None
    point, comma = (pc.match_substring_regex(_tidy(cells), form) for form in _FORMS.values())
    only_point, only_comma = (
        pc.sum(pc.and_not(a, b)).as_py() or 0 for a, b in ((point, comma), (comma, point))
    )
    if not only_point and not only_comma:
        return None
    return DecimalMark.POINT if only_point >= only_comma else DecimalMark.COMMA
