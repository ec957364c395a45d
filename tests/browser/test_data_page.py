import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from tests import programs
from tests.browser.driving import settle, visit
from tests.plants import FIXTURES, fleet


def cell(page, sensor, column):
    return page.locator(f'#data-grid [row-id="{sensor}"] [col-id="{column}"]')


def edit(page, sensor, column, text):
    cell(page, sensor, column).dblclick()
    page.keyboard.press("Control+a")
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    settle(page)


def test_from_an_empty_store_through_a_corrected_preview_to_undo(page, serve, sift):
    visit(page, f"{serve()}/triage")
    expect(page.get_by_text("The store is empty")).to_be_visible()
    with page.expect_file_chooser() as chooser:
        page.click("#data-drop")
    chooser.value.set_files(FIXTURES / "cases" / "ambiguous_date.csv")
    expect(page.locator("#data-message")).to_contain_text("ambiguous_date.csv, line 2")
    page.get_by_label("Dates").first.click()
    page.get_by_role("option", name="Day first").click()
    expect(page.locator("#data-summary")).to_contain_text("3 Apr 2024")
    assert sift("export").rows == []
    page.click("#data-go")
    expect(page.locator("#data-message")).to_contain_text("Imported 1 sensors")
    assert sift("export").rows[0]["time"].startswith("2024-04-03")
    page.get_by_role("button", name="Undo").click()
    page.get_by_text("Yes, undo").click()
    expect(page.locator("#data-history")).to_contain_text("undone")
    assert sift("export").rows == []


def test_a_large_dropped_file_is_imported_in_a_process_of_its_own(page, serve, sift):
    visit(page, f"{serve()}/data")
    page.evaluate(
        """() => {
            const row = (i) => `${1715580000 + i},${"123.456789,".repeat(19)}${i}\\n`;
            const names = Array.from({ length: 20 }, (_, n) => `S${n}`);
            const dataTransfer = new DataTransfer();
            const rows = Array.from({ length: 1e5 }, (_, i) => row(i));
            dataTransfer.items.add(new File([`time,${names}\\n`, ...rows], "../big.csv"));
            document.getElementById("data-drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
    )
    expect(page.locator("#data-summary")).to_contain_text("2,000,000 new")
    page.click("#data-go")
    expect(page.locator("#data-message")).to_contain_text("Imported 20 sensors")
    assert len(sift("export", "--sensors", "S19").rows) == 100_000


def test_catalog_edits_take_effect_at_once_and_a_bad_one_is_taken_back(page, load, serve, sift):
    load(fleet(4).set_axis(["A1.TC1", "A1.TC2", "A2.TC1", "A2.TC2"], axis=1), "--unit", "°C")
    visit(page, f"{serve()}/data?view=catalog")
    expect(cell(page, "A1.TC1", "coverage")).to_have_text("100%")
    page.click("#data-accept")
    expect(cell(page, "A2.TC1", "asset")).to_have_text("A2")
    edit(page, "A2.TC1", "unit", "°F")
    expect(page.locator("#data-notes")).to_contain_text("A2.TC1 is in °F, and most of TC (°C) in °C.")
    assert [row["unit"] for row in sift("catalog").rows] == ["°C", "°C", "°F", "°C"]
    page.evaluate("dash_ag_grid.getApi('data-grid').ensureColumnVisible('high')")
    edit(page, "A1.TC1", "high", "hot")
    expect(page.get_by_text("high must be a number")).to_be_visible()
    expect(cell(page, "A1.TC1", "high")).to_have_text("")
    page.click("#data-formula-open")
    page.fill("#data-new-name", "Difference")
    page.fill("#data-new-formula", "[A1.TC1] - [A1.TC2]")
    page.click("#data-formula-add")
    page.get_by_role("link", name="Open Difference").click()
    expect(page.locator("#traces-statistics")).to_contain_text("1,440")


def test_a_page_says_that_the_database_is_away_and_recovers(page, sift, write):
    with programs.running_postgresql() as server:
        address = server.new_database()
        sift("import", write(fleet(4).rename_axis("time").to_csv()), "--db", address)
        with programs.serving("serve", "--db", address) as (_, site):
            server.stop()
            visit(page, f"{site}/triage")
            expect(page.locator(".notice")).to_contain_text("cannot be used")
            server.start()
            page.get_by_text("Try again").click()
            expect(page.locator("#triage-counts")).to_contain_text("4 analysed")
            settle(page)
            page.close()


@pytest.mark.parametrize(
    ("headers", "status"), [({"Origin": "https://example.org"}, 403), ({"Content-Length": str(10**10)}, 413)]
)
def test_an_upload_from_another_site_or_past_the_limit_is_refused(demo, headers, status):
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.urlopen(
            urllib.request.Request(f"{demo}/upload?name=a.csv", b"", headers, method="PUT")
        )
    assert refusal.value.code == status
