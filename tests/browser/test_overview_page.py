from playwright.sync_api import expect

from tests.browser.driving import plotted, settle, visit
from tests.plants import room


def test_it_leads_with_the_ten_that_matter_and_says_what_is_not_watched(page, demo):
    visit(page, demo)
    lines = page.locator(".line")
    expect(lines.filter(has_text="reaches 75 °C").first).to_be_visible(timeout=90_000)
    expect(page.locator("#overview-fresh")).to_contain_text("The data is current.")
    expect(lines).to_have_count(10)
    expect(lines.first).to_contain_text("process: hot spot")
    assert lines.first.locator("img").evaluate("picture => picture.naturalWidth") > 0
    expect(page.locator(".tile", has_text="▲")).to_have_count(1)
    page.get_by_role("button", name="59 constant").click()
    expect(page.locator("#overview-list .ag-row").first).to_be_visible()
    page.keyboard.press("Escape")
    lines.first.locator("img").click()
    expect(page.locator("#traces-graph .legendtext").first).to_contain_text(".TC")


def test_old_data_and_no_data_are_never_all_clear(page, load, serve):
    load(room())
    site = serve()
    visit(page, site)
    expect(page.locator("#overview-fresh")).to_contain_text("⚠ No readings for")
    expect(page.locator(".tile", has_text="○")).to_have_count(6)
    visit(page, f"{site}/?at=2024-05-06T20:00")
    expect(page.locator("#overview-fresh")).to_contain_text("The newest reading is from 6 May 2024 20:00")
    visit(page, f"{site}/?at=2024-01-01T00:00")
    expect(page.locator("#overview-fresh")).to_contain_text("nothing is being watched")


def test_a_verdict_and_an_exclusion_reach_the_sensors_history_and_the_page_asks_later(page, load, serve):
    frame = room(days=3)
    frame.iloc[600:1000, 0] = frame.iloc[600, 0]
    load(frame)
    site = serve()
    visit(page, f"{site}/?at=2024-05-06T16:00")
    page.get_by_role("button", name="Review").click()
    page.locator("#overview-verdict").get_by_text("unclear").click()
    page.fill("#overview-note", "Cable <i>cut</i>")
    page.get_by_label("Exclude for a week").check()
    page.click("#overview-save")
    expect(page.locator("#overview-unwatched")).to_have_text("1 excluded")
    expect(page.locator(".line")).to_have_count(0)
    visit(page, site)
    page.get_by_role("button", name="Take back").click()
    expect(page.locator("#overview-unwatched")).to_have_text("Every sensor is watched.")
    visit(page, f"{site}/traces?sensors=C1.T1")
    for words in ("Overruled: unclear, not instrument", "Cable <i>cut</i>", "Taken back in"):
        expect(page.locator("#traces-home")).to_contain_text(words)


def test_the_triage_offers_a_first_pass(page, load, serve):
    frame = room(days=2)
    frame.iloc[-300:, 20] = 1372
    load(frame)
    visit(page, f"{serve()}/triage")
    expect(page.locator("#triage-suggestion")).to_have_text("Suggested: C3.T5 (range).")
    page.click("#triage-accept")
    expect(page.locator("#triage-counts")).to_contain_text("1 excluded")
    page.get_by_role("button", name="Show").click()
    for layer in ("Density contours", "Alpha-hull", "Assets' paths"):
        page.get_by_role("switch", name=layer).click()
        settle(page)
    page.keyboard.press("Escape")
    assert {"Densest 90%", "Alpha-hull", "C1"} <= set(
        plotted(page, "triage-plane", "g.data.map(t => t.name)")
    )
    page.click("#triage-recommend")
    page.wait_for_url("**features=**")
    settle(page)
    page.click("#triage-similar")
    expect(page.locator("#triage-list")).to_contain_text("Correlation 0.")
