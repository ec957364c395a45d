import csv
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import choose, drag, pixel, plotted, settle, visit
from tests.plants import FIXTURES, fleet, minutes

HOUR_MS = 3_600_000
MIDNIGHT = pd.Timestamp("2024-05-07T00:00Z").value / 1e6


def downloaded(page):
    with page.expect_download() as download:
        page.click("#traces-csv")
    return list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))


def test_sensors_stack_by_unit_and_statistics_and_download_follow_the_zoom(page, load, serve):
    count = np.arange(2880.0)
    frame = pd.DataFrame({"A [°C]": count % 2000, "B [degC]": 5 + count % 2, "P [MW]": -count}, minutes(2880))
    load(frame, catalog="sensor,high\nA,2100\n")
    visit(page, f"{serve()}/traces")
    for name in "ABP":
        choose(page, "sensors", name)
    lanes = plotted(page, "traces-graph", "g.data.map(t => [t.name, t.yaxis])")
    assert lanes == [["A", "y"], ["B", "y"], ["High limit 2,100 °C", "y"], ["P", "y2"]]
    choose(page, "earlier", "The day before")
    assert plotted(page, "traces-graph", "g.data[0].name") == "A, 24 hours earlier"
    drag(page, *(pixel(page, "traces-graph", MIDNIGHT + hours * HOUR_MS, 1000) for hours in (2, 4)))
    rows = [row for row in downloaded(page) if row["sensor"] == "A"]
    assert abs(len(rows) - 120) <= 3
    expect(page.locator('#traces-statistics [col-id="readings"]').nth(1)).to_have_text(str(len(rows)))
    page.get_by_text("One against another").click()
    expect(page.locator("#traces-graph")).to_contain_text(f"{len(rows)} pairs")
    page.get_by_text("Heat map").click()
    settle(page)
    assert plotted(page, "traces-graph", "g.data[0].y") == ["A", "B"]


def test_a_dragged_event_shows_on_other_pages_and_can_be_removed(page, load, serve, sift):
    load(fleet(4, 2880), catalog="sensor,asset\nT1,U1\n")
    site = serve()
    visit(page, f"{site}/traces?sensors=T1&mark=1")
    level = plotted(page, "traces-graph", "(g._fullLayout.yaxis.range[0] + g._fullLayout.yaxis.range[1]) / 2")
    drag(page, *(pixel(page, "traces-graph", MIDNIGHT + hours * HOUR_MS, level) for hours in (2.5, 4.5)))
    page.click("#event-add")
    expect(page.locator("#traces-events")).to_contain_text("event, U1, 7 May 2024 02:")
    [row] = sift("events").rows
    assert (row["time"][:13], row["end"][:13]) == ("2024-05-07T02", "2024-05-07T04")
    visit(page, f"{site}/triage?sensor=T1")
    expect(page.locator("#triage-trace")).to_contain_text("⚑ event")
    page.get_by_text("Open this sensor").click()
    page.get_by_role("button", name="Remove").click()
    page.get_by_text("Yes, remove").click()
    expect(page.locator("#traces-events")).to_have_text("None.")


def test_a_name_leads_to_the_sensors_home_which_keeps_its_decisions_through_a_rename(page, load, serve):
    load(fleet(6))
    visit(page, f"{serve()}/triage")
    page.locator('#triage-table [row-id="T2"] input').check()
    page.fill("#triage-note", "Loose <b>clamp</b>")
    page.click("#triage-next")
    page.get_by_role("button", name="1 excluded").click()
    page.get_by_role("link", name="Open T2").click()
    home = page.locator("#traces-home")
    expect(home).to_contain_text("Loose <b>clamp</b>")
    expect(home).to_contain_text("100%")
    page.get_by_role("button", name="Rename or merge").click()
    settle(page)
    page.fill("#traces-new-name", "Inlet")
    page.click("#traces-rename")
    expect(home.locator("h2").first).to_have_text("Inlet")
    expect(home).to_contain_text("Loose <b>clamp</b>")


def test_names_stay_text_in_the_plot_and_the_download(page, sift, serve):
    sift("import", FIXTURES / "cases" / "names.csv")
    names = [row["sensor"] for row in sift("catalog").rows]
    visit(page, f"{serve()}/traces?{urlencode({'sensors': names}, doseq=True)}")
    assert page.locator("#traces-graph .legendtext").all_text_contents() == names
    assert {row["sensor"] for row in downloaded(page)} == {
        f"'{name}" if name[0] == "=" else name for name in names
    }
