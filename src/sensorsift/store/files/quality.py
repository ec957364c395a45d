"""Read a column of quality words or codes."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensorsift.plant.arrays import ByteArray, IntArray
from sensorsift.plant.readings import Quality
from sensorsift.store.files.options import QualityCodes
from sensorsift.store.files.tables import Table

_GOOD = re.compile(r"good.*|ok|gut|valid|normal|bon(ne)?|g|")
_UNCERTAIN = re.compile(r"uncertain.*|questionable|suspect|doubtful|substituted|estimated|unsicher|u")
_BAD = re.compile(r"bad.*|invalid|schlecht|error|fail.*|b")
_YES_NO = {"true": 1, "yes": 1, "false": 0, "no": 0}


def is_quality_word(cell: str) -> bool:
    return any(words.fullmatch(cell.lower()) for words in (_GOOD, _UNCERTAIN, _BAD))


def quality_code(text: str) -> int | None:
    if re.fullmatch(r"0x[0-9a-f]{1,8}", text):
        return int(text, 16)
    number = re.fullmatch(r"(-?\d{1,10})(?:[.,]0*)?", text)
    return int(number[1]) % 2**32 if number else _YES_NO.get(text)


def _texts(distinct: pa.Array) -> list[str]:
    return [
        text.strip().lower()
        for text in pc.utf8_normalize(distinct.cast(pa.string()).fill_null(""), "NFKC").to_pylist()
    ]


class QualityReader:
    def __init__(
        self,
        table: Table,
        header: str,
        codes: QualityCodes | None,
        all_cells: Callable[[], Iterator[pa.Array]],
    ) -> None:
        self.table, self.header, self.codes, self._all_cells = table, header, codes, all_cells

    def read(self, cells: pa.Array, lines: IntArray) -> ByteArray:
        encoded = pc.dictionary_encode(cells.cast(pa.string()).fill_null(""))
        texts = _texts(encoded.dictionary)
        seen = {code for code in map(quality_code, texts) if code is not None}
        if seen and self.codes is None:
            self.codes = self._shown_by(seen) or self._from_whole_file(int(lines[0]))
        return np.array([quality_of(text, self.codes) for text in texts], np.uint8)[
            encoded.indices.to_numpy()
        ]

    def _shown_by(self, seen: set[int]) -> QualityCodes | None:
        header = re.sub(r"[\W_]", "", self.header.lower())
        if header.endswith(("valid", "validity", "good")) and "invalid" not in header:
            return QualityCodes.ONE_GOOD
        return QualityCodes.OPC_UA if "statuscode" in header and seen == {0} else codes_shown_by(seen)

    def _from_whole_file(self, line: int) -> QualityCodes:
        seen: set[int] = set()
        for cells in self._all_cells():
            seen |= {code for code in map(quality_code, _texts(pc.unique(cells))) if code is not None}
            if seen and (codes := self._shown_by(seen)):
                return codes
        if seen == {0} and not re.search("quali", self.header, re.I):
            return QualityCodes.ZERO_GOOD
        if seen == {1} and re.search("quali", self.header, re.I):
            return QualityCodes.ONE_GOOD
        raise self.table.refusal(
            line,
            f'the column "{self.header}" holds the codes {", ".join(map(str, sorted(seen)[:5]))}, and 0 is good '
            f"in some systems and bad in others. Pass --quality with one of {', '.join(QualityCodes)}.",
        )


def codes_shown_by(seen: set[int]) -> QualityCodes | None:
    if max(seen) >= 2**30:
        return QualityCodes.OPC_UA
    is_classic = any(code & 0xFF >= 192 for code in seen) or seen & {64, 68, 80, 84, 88}
    return QualityCodes.OPC_DA if is_classic else None


def quality_of(text: str, codes: QualityCodes | None) -> Quality:
    """Of a word or a code, in lower case."""
    code = quality_code(text)
    if code is None:
        if _GOOD.fullmatch(text):
            return Quality.GOOD
        return Quality.UNCERTAIN if _UNCERTAIN.fullmatch(text) else Quality.BAD
    if codes is QualityCodes.OPC_DA:  # bits 7 and 6
        return (Quality.BAD, Quality.UNCERTAIN, Quality.BAD, Quality.GOOD)[code >> 6 & 3]
    if codes is QualityCodes.OPC_UA:  # bits 31 and 30
        return (Quality.GOOD, Quality.UNCERTAIN, Quality.BAD, Quality.BAD)[code >> 30]
    return Quality.GOOD if code == (codes is QualityCodes.ONE_GOOD) else Quality.BAD
