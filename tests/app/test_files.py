"""Files as plants really export them."""

import gzip
import zipfile
from datetime import datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensorsift.analytics.naming import odd_units, suggest_places
from sensorsift.errors import BadInput
from sensorsift.plant.sensors import Sensor
from sensorsift.store.files.options import ReadOptions
from sensorsift.store.files.reader import Delivery
from tests.conftest import PUBLIC_DATA
from tests.plants import FIXTURES

CASES = FIXTURES / "cases"
CLEAN = "time,A,B\n2024-05-13 06:00,1204.5,2\n2024-05-13 06:01,-3.25,4\n"
EXPECTED = [
    ("2024-05-13T06:00:00Z", "A", "1204.5", "good"),
    ("2024-05-13T06:01:00Z", "A", "-3.25", "good"),
    ("2024-05-13T06:00:00Z", "B", "2", "good"),
    ("2024-05-13T06:01:00Z", "B", "4", "good"),
]


@pytest.fixture
def stored(sift):
    def run(path, *options):
        sift("import", path, *options)
        return [tuple(row.values()) for row in sift("export").rows]

    return run


def test_a_german_export(stored, sift):
    rows = stored(CASES / "german.csv")
    assert [row[1:3] for row in rows] == [
        ("Lager Süd", "61.5"),
        ("Lager Süd", "61.7"),
        ("Leistung", "1204.5"),
        ("Leistung", "1198"),
    ]
    assert "-10-13T" in rows[0][0]
    assert [row["unit"] for row in sift("catalog").rows] == ["°C", "MW"]


def test_status_text_is_a_bad_reading_and_never_zero(stored):
    rows = stored(CASES / "status_text.csv")
    assert sorted(row[3] for row in rows) == ["bad", "bad", "good", "good", "good"]
    assert [row[2] for row in rows if row[3] == "bad"] == ["", ""]


@pytest.mark.parametrize("name", ["opc_da.csv", "opc_ua.csv"])
def test_zero_means_what_the_protocol_says(stored, name):
    assert [row[3] for row in stored(CASES / name)] == ["good", "bad", "uncertain"]


def test_the_repeated_hour_is_unfolded(stored):
    times = [row[0][8:16] for row in stored(CASES / "autumn.csv", "--tz", "Europe/Berlin")]
    assert times == ["26T23:30", "27T00:00", "27T00:30", "27T01:00", "27T01:30", "27T02:00"]


@pytest.mark.parametrize(
    ("name", "sensors"), [("two_keys.csv", 2), ("row_per_asset.csv", 4), ("names.csv", 4)]
)
def test_key_columns_and_odd_names_give_their_sensors(stored, sift, name, sensors):
    names = {row[1] for row in stored(CASES / name)}
    assert len(names) == sensors
    assert ("007" in names) == (name == "names.csv")
    if name == "row_per_asset.csv":
        assert {row["asset"] for row in sift("catalog").rows} == {"U1", "U2"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "Export\r\n\r\nZeit;A;B\r\n13.05.2024 06:00;1.204,5;2\r\n\r\n13.05.2024 06:01;-3,25;4\r\n".encode(
                "cp1252"
            ),
        ),
        (
            "a.txt",
            "Date\tTime\tA\tB\n5/13/2024\t6:01 AM\t-3.25\t4\n5/13/2024\t6:00 AM\t1,204.5\t2\n".encode(
                "utf-16"
            ),
        ),
        ("a.csv", b"ts|tag|value\r1715580000|A|1204.5\r1715580060|A|-3.25\r1715580000|B|2\r1715580060|B|4\r"),
        (
            "a.csv",
            "\ufefftime,A,B\n,kW,bar\n2024-05-13T08:00+02:00,1204.5,2\n2024-05-13T08:01+02:00,−3.25,\uff14\n".encode(),
        ),
        ("a.csv", b"date,time,A,B\n45425,06:00,1204.5,2\n45425,06:01,-3.25,4\nTotal,,1201.25,6\n"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)),
    ],
    ids=["german", "american", "long with epochs", "units row", "day numbers", "gzip"],
)
def test_other_spellings_give_the_same_readings(stored, write, name, content):
    assert stored(write(content, name)) == EXPECTED


def test_a_workbook_with_a_title_and_a_sheet_of_notes(stored, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported for the morning meeting"])
    sheet = book.create_sheet("Readings")
    for row in (
        ["Unit 2"],
        [],
        ["Time", "A", "B"],
        [datetime(2024, 5, 13, 6), 1204.5, 2],
        [datetime(2024, 5, 13, 6, 1), -3.25, 4],
    ):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert stored(tmp_path / "a.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("content", "causes"),
    [
        ((CASES / "ambiguous_date.csv").read_text(), ["line 2", "--dayfirst", "--monthfirst"]),
        ('time,A\n2024-05-13 06:00,"1,234"\n', ["line 2", "--decimal"]),
        ("time,A\n2024-05-13 06:00,1\n2024-05-13 06:00,2\n", ["line 3", "--key"]),
        (CLEAN + "2024-13-45 06:00,1,2\n", ["line 4", "not a time"]),
        (CLEAN + "2024-05-13 06:02,1", ["line 4", "cut off"]),
    ],
)
def test_a_refusal_names_file_line_and_remedy_and_stores_nothing(sift, write, content, causes):
    error = sift("import", write(content), code=2).err
    assert [cause for cause in ["readings.csv", *causes] if cause not in error] == []
    assert sift("catalog").rows == []


def test_files_that_would_take_all_memory_are_refused(sift, write, tmp_path):
    bomb = gzip.compress(CLEAN.encode() + (b"#" + b" " * 999 + b"\n") * 120_000, 9)
    assert "unpacked bytes" in sift("import", write(bomb, "a.csv.gz"), code=2).err
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as book:
        book.writestr(
            "xl/worksheets/sheet1.xml", '<row r="1"><c r="A1"/></row><row r="999999"><c r="XFD999999"/></row>'
        )
    assert "corners of a sheet" in sift("import", tmp_path / "a.xlsx", code=2).err
    wide = "time" + "".join(f",s{n}" for n in range(50_001)) + "\n2024-05-13 06:00" + ",1" * 50_001 + "\n"
    assert "50,000 columns" in sift("import", write(wide), code=2).err


CELLS = st.sampled_from(
    [
        *(
            "time",
            "Date",
            "tag",
            "value",
            "quality",
            "unit",
            "asset",
            "A [°C]",
            "",
            " ",
            '"',
            "#",
            "\0",
            "Good",
            "Bad",
        ),
        *(
            "2024-05-06 01:00",
            "2024-10-27 02:30",
            "2024-03-31 02:30",
            "13.05.24",
            "03/04/2024",
            "06:00",
            "24:00",
            "9999-01-01",
        ),
        *(
            "1715580000",
            "45425.5",
            "1,234",
            "1.5",
            "-1e999",
            "1.2.3",
            "NaN",
            "0",
            "192",
            "true",
            "9" * 30,
            "٣",
            "²",
        ),
    ]
) | st.text(max_size=5)
TABLES = st.builds(
    lambda rows, separator, encoding: "\n".join(map(separator.join, rows)).encode(encoding, "replace"),
    st.integers(1, 5).flatmap(lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n + 1), max_size=6)),
    st.sampled_from(",;\t "),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)


@st.composite
def damaged(draw):
    content = draw(st.sampled_from(sorted(CASES.glob("*.csv")))).read_bytes()
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        insert = draw(st.binary(max_size=2) | CELLS.map(lambda cell: cell.encode(errors="replace")))
        content = content[:at] + insert + content[at + draw(st.integers(0, 12)) :]
    return content


@settings(max_examples=600)
@given(
    TABLES | damaged() | st.binary(max_size=60),
    st.sampled_from([".csv"] * 9 + [".xlsx", ".parquet", ".csv.gz"]),
)
def test_any_file_gives_sound_readings_or_a_refusal_that_names_it(tmp_path_factory, content, ending):
    path = tmp_path_factory.getbasetemp() / f"fuzzed{ending}"
    path.write_bytes(content)
    refusal, found = "fuzzed", []
    with Delivery(ReadOptions(ZoneInfo("Europe/Berlin"))) as delivery:
        try:
            delivery.read([path], int)
            found = list(delivery.by_sensor())
        except BadInput as error:
            refusal = str(error)
    assert "fuzzed" in refusal
    for sensor, readings in found:
        assert sensor.name
        assert (readings.times[1:] > readings.times[:-1]).all()
        assert (abs(readings.usable().values) < float("inf")).all()


@pytest.mark.realdata
@pytest.mark.parametrize("name", ["wincc_long.csv", "toa5_ski_met.dat", "windographer_title_rows.txt"])
def test_real_exports_hold_what_their_lines_do(sift, name):
    path = PUBLIC_DATA / "exports" / name
    summary = sift("import", path, "--dayfirst", "--json").json
    lines = path.read_text("latin-1").splitlines()
    if name.startswith("wincc"):
        rows = [line.split(";") for line in lines[1:] if "$RT_" not in line]
        assert (summary["readings"], summary["bad_quality"]) == (
            len(rows),
            sum(row[3] == "0" for row in rows),
        )
    else:
        separator = "," if name.startswith("toa5") else "\t"
        rows = [line for line in lines if line.lstrip('"')[:2].isdigit()]
        assert summary["sensors"] == rows[0].count(separator)
        assert (
            summary["readings"] + summary["left_out"].get("empty cells", 0) == len(rows) * summary["sensors"]
        )


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([f"Hall.Cell{c}.TC{n}" for c in (1, 2) for n in (1, 2)], {"asset": "Hall.Cell1", "group": "TC"}),
        ([f"U{c}.Thrust pad {n}" for c in (1, 2) for n in (1, 2)], {"asset": "U1", "group": "Thrust pad"}),
        (
            [f"{what}{n}_Line{c}" for what in ("Temp", "Flow", "Pres") for n in (1, 2) for c in "AB"],
            {"asset": "LineA", "group": "Temp"},
        ),
        (["Power", "Ambient", "Speed"], None),
    ],
)
def test_assets_and_groups_are_suggested_from_names(names, expected):
    assert suggest_places([Sensor(name) for name in names]).get(names[0]) == expected


def test_a_unit_that_differs_within_a_group_is_pointed_out():
    sensors = [
        Sensor(name, unit=unit, group="g") for name, unit in zip("abc", ("°F", "degC", "°C"), strict=True)
    ]
    assert odd_units(sensors) == {"a": "°C"}
