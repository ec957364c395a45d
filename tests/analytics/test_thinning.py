from zoneinfo import ZoneInfo

import numpy as np

from sensorsift.analytics.traces.thinning import sparklines, thin
from sensorsift.components.time_axis import labels, time_axis
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import HOUR, Period, parse_time

BERLIN = ZoneInfo("Europe/Berlin")


def test_one_spike_one_gap_and_one_bad_reading_in_a_million_survive():
    times = np.delete(np.arange(1_000_000), 700_123)
    readings = Readings.good(times, np.random.default_rng(0).random(len(times)))
    readings.values[123_456] = 9
    readings.values[400_000], readings.quality[400_000] = -50, 2
    trace = thin(Sensor("A"), readings, Period(0, 1_000_000), hold=1)
    assert len(trace.times) < 3300
    assert trace.times[np.nanargmax(trace.values)] == 123_456
    assert np.nanmin(trace.values) >= 0
    assert trace.times[np.isnan(trace.values)].tolist() == [399_999, 700_122]
    assert trace.bad_times.tolist() == [400_000]


def test_a_sparkline_keeps_extremes_and_gaps():
    values = np.array([[0, 1, 2, 10, np.nan, np.nan]])
    assert sparklines(values, 3).tolist() == [[0, 25, 51, 254, 255, 255]]


def test_the_time_axis_runs_on_through_the_repeated_hour():
    start = parse_time("2024-10-27T00:00", BERLIN)
    axis = time_axis(Period(start, start + 6 * HOUR), BERLIN)
    assert [text[:5] for text in axis["ticktext"]] == [
        "00:00",
        "01:00",
        "02:00",
        "02:00",
        "03:00",
        "04:00",
        "05:00",
    ]
    assert set(np.diff(axis["tickvals"])) == {3_600_000}
    assert labels(np.array([start]), BERLIN) == ["2024-10-27 00:00"]
