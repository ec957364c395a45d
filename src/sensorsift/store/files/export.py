"""Readings as CSV that `import` reads back exactly."""

import csv
import io

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensorsift.plant.readings import Quality, Readings
from sensorsift.plant.time import SECOND

HEADER = b"time,sensor,value,quality\n"
_QUALITY_ENDS = pa.array([f"{quality.name.lower()}\n" for quality in Quality])


def csv_lines(name: str, readings: Readings) -> bytes:
    quoted = io.StringIO()
    csv.writer(quoted, lineterminator="").writerow([name])
    has_fractions = (readings.times % SECOND).any()
    times = pa.array(readings.times.astype("M8[us]").astype("M8[us]" if has_fractions else "M8[s]"))
    stamps = pc.binary_replace_slice(times.cast(pa.string()), 10, 11, "T")
    values = pa.array(readings.values, mask=np.isnan(readings.values)).cast(pa.string()).fill_null("")
    lines = pc.binary_join_element_wise(
        stamps, f"Z,{quoted.getvalue()},", values, ",", _QUALITY_ENDS.take(readings.quality), ""
    )
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer().to_pybytes()
