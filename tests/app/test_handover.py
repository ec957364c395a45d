import html
import re

import numpy as np
import pandas as pd
import pytest

from sensorsift.app.workflows import handing_over, remarking, triage
from sensorsift.errors import BadInput
from sensorsift.plant.handovers import Said
from sensorsift.plant.time import DAY, HOUR
from tests.plants import FIXTURES, START, room

ZERO = pd.Timestamp(START).value // 1000
MORNING, EVENING = ZERO + DAY + 8 * HOUR, ZERO + DAY + 16 * HOUR


@pytest.fixture
def report(sift, tmp_path):
    def run(*options):
        summary = sift("handover", "--out", tmp_path / "report.html", "--json", *options).json
        return summary, (tmp_path / "report.html").read_text("utf-8")

    return run


@pytest.fixture
def plant(load):
    """C1.T1 steps at 08:00 on 7 May."""
    frame = room(days=2)
    frame.iloc[32 * 60 :, 0] += 12
    load(frame, "--unit", "°C")
    return frame


def sign(workspace, moment, who="out"):
    snapshot = workspace.snapshot()
    facts = handing_over.gather_facts(snapshot, remarking.shift_at(snapshot, moment).period, lambda *_: None)
    handing_over.sign(snapshot, moment, facts, who)


@pytest.mark.parametrize(
    ("at", "start", "hours"),
    [
        ("2024-10-27T03:00", "2024-10-26T20:00:00Z", 9),
        ("2024-03-30T22:00", "2024-03-30T21:00:00Z", 7),
        ("2024-05-06T13:59", "2024-05-06T04:00:00Z", 8),
    ],
)
def test_shifts_follow_the_wall_clock_and_one_without_data_says_so_first(report, at, start, hours):
    summary, page = report("--at", at, "--tz", "Europe/Berlin")
    assert (summary["start"], summary["hours"], summary["findings"]) == (start, hours, [])
    assert page.index("This shift has no data") < page.index("<h2>")
    assert "No findings" not in page


def test_another_pattern_of_shifts(report, sift):
    assert sift("shifts", "19:00", "7").out == "07:00, 19:00\n"
    assert report("--at", "2024-05-06T06:00")[0]["start"] == "2024-05-05T19:00:00Z"
    assert "not a pattern" in sift("shifts", "25:00", code=2).err


def test_the_draft_writes_itself_from_the_shifts_work(plant, report, workspace):
    triage.next_round(workspace.snapshot(), {"to": ["2024-05-07T10:00"]}, ["C2.T2"], "Loose", "ann", DAY)
    summary, page = report("--at", "2024-05-07T08:00")
    assert [(f["sensors"], f["kind"], f["state"]) for f in summary["findings"]] == [
        (["C1.T1"], "step", "new")
    ]
    for words in (
        "DRAFT",
        "Jumped up by 12 °C at 08:00",
        "excluded C2.T2 (ann",
        "ABOUT TO EXPIRE: C2.T2",
        "Data coverage: 100%",
    ):
        assert words in page
    assert re.findall(r'(?:src|href)="(?!data:)|<script', page) == []
    assert report("--at", "2024-05-07T15:00")[0]["findings"][0]["state"] == "still open"
    later, page = report("--at", "2024-05-08T08:00")
    assert ({f["kind"] for f in later["findings"]}, "This shift has no data" in page) == (
        {"stale", "step"},
        True,
    )


@pytest.mark.on_every_engine
def test_signing_freezes_the_report_and_corrections_are_addenda(plant, report, workspace, load, sift):
    remarking.say(workspace.snapshot(), MORNING, Said.NOTE, "out", "Fans are on")
    sign(workspace, MORNING)
    before = report("--at", "2024-05-07T08:00")
    load(plant + np.arange(48), "--unit", "°C")
    sift("rename", "C1.T1", "Inlet")
    sift("shifts", "07:00", "19:00")
    assert report("--at", "2024-05-07T06:30") == before
    with pytest.raises(BadInput, match="signed already"):
        sign(workspace, MORNING, "other")
    remarking.say(workspace.snapshot(), MORNING, Said.NOTE, "out", "They were off")
    page = report("--at", "2024-05-07T08:00")[1]
    assert "Addendum: They were off (out, " in page
    assert re.sub(r"<section.*</section>", "", page, flags=re.S) == before[1]
    found = {
        words: len(remarking.search(workspace.snapshot(), words))
        for words in ("Inlet", "c1", "FANS on", "were off", "C5", "%")
    }
    assert found == {"Inlet": 1, "c1": 1, "FANS on": 1, "were off": 1, "C5": 0, "%": 0}


@pytest.mark.on_every_engine
def test_an_action_carries_forward_until_it_is_closed(workspace):
    snapshot = workspace.snapshot()
    remarking.say(snapshot, MORNING, Said.ACTION, "out", "Replace C1.T1", "Instruments")
    [action] = remarking.shift_at(snapshot, MORNING + 3 * DAY).standing(Said.ACTION)
    remarking.say(snapshot, EVENING + DAY, Said.CLOSING, "in", refers_to=action.id)
    moments = (MORNING - DAY, EVENING, EVENING + DAY, EVENING + 2 * DAY)
    assert [len(remarking.shift_at(snapshot, moment).standing(Said.ACTION)) for moment in moments] == [
        0,
        1,
        0,
        0,
    ]


def test_two_edits_of_one_note_both_stand(workspace):
    snapshot = workspace.snapshot()
    remarking.say(snapshot, MORNING, Said.NOTE, "a", "First")
    [note] = remarking.shift_at(snapshot, MORNING).remarks
    for who in "ab":
        remarking.say(snapshot, MORNING, Said.NOTE, who, f"As {who} has it", refers_to=note.id)
    assert [own.text for own in remarking.shift_at(snapshot, MORNING).standing(Said.NOTE)] == [
        "As a has it",
        "As b has it",
    ]


def test_names_and_notes_stay_text_in_the_report(sift, report, workspace, write):
    sift("import", FIXTURES / "cases" / "names.csv")
    names = [row["sensor"] for row in sift("catalog").rows]
    snapshot = workspace.snapshot()
    note = "<script>{{ 7 * 7 }}</script><!--after signing-->"
    remarking.say(snapshot, max(snapshot.newest(snapshot.sensors).values()), Said.NOTE, "<i>me</i>", note)
    page = report()[1]
    assert [text for text in [*names, note] if html.escape(text) not in page] == []
    assert "<script" not in page
