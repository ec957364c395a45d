"""Cut readings into compressed, lossless blocks, and read them back.

A payload is one Zstandard frame with a checksum. It holds, little-endian: the first time and then the
intervals as int64 microseconds, the values as float64, and a quality byte for each reading.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import zstandard

from sensorsift.errors import StoreUnavailable
from sensorsift.plant.readings import Readings

BLOCK_SIZE = 2048
WHOLE_BLOCK = BLOCK_SIZE // 2  # the fewest readings with which a block counts as whole


class Codec:
    """Not to be shared between threads."""

    def __init__(self) -> None:
        self._compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        self._decompressor = zstandard.ZstdDecompressor()

    def rows(self, readings: Readings) -> Iterator[dict[str, Any]]:
        """The block table's columns for these readings, in blocks of equal size."""
        count = -(-len(readings) // BLOCK_SIZE)
        for index in range(count):
            part = readings[index * len(readings) // count : (index + 1) * len(readings) // count]
            intervals = part.times.astype("<i8")
            intervals[1:] -= part.times[:-1]
            plain = intervals.tobytes() + part.values.astype("<f8").tobytes() + part.quality.tobytes()
            usable = part.usable()
            yield {
                "first_time": int(part.times[0]),
                "last_time": int(part.times[-1]),
                "count": len(part),
                "bad": len(part) - len(usable),
                "longest_interval": int(intervals[1:].max(initial=0)),
                "payload": self._compressor.compress(plain),
                **_summary(usable),
            }

    def readings(self, payload: bytes) -> Readings:
        try:
            plain = bytearray(self._decompressor.decompress(payload))
        except zstandard.ZstdError as error:
            raise StoreUnavailable(f"A block of readings is damaged ({error}). Restore a backup.") from error
        n = len(plain) // 17
        return Readings(
            np.frombuffer(plain, "<i8", n).cumsum(),
            np.frombuffer(plain, "<f8", n, 8 * n),
            np.frombuffer(plain, np.uint8, n, 16 * n),
        )


def _summary(usable: Readings) -> dict[str, Any]:
    if not len(usable):
        return dict.fromkeys(("min", "max", "mean", "min_time", "max_time"))
    lowest, highest = usable.values.argmin(), usable.values.argmax()
    return {
        "min": float(usable.values[lowest]),
        "max": float(usable.values[highest]),
        "mean": float((usable.values / len(usable)).sum()),
        "min_time": int(usable.times[lowest]),
        "max_time": int(usable.times[highest]),
    }
