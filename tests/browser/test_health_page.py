import pandas as pd
from playwright.sync_api import expect

from tests.app.test_health import CATALOG
from tests.browser.driving import drag, pixel, settle, visit
from tests.plants import machine


def test_from_a_dragged_baseline_to_its_fault_on_the_overview(page, load, serve):
    frame = machine(days=24)
    frame.loc["2024-05-27":, "Bearing [°C]"] += 12
    load(frame, catalog=CATALOG)
    site = serve()
    visit(page, f"{site}/health")
    about = page.locator("#health-about")
    expect(about).to_contain_text("Proposed from the steady windows")
    settle(page)
    drag(
        page,
        *(
            pixel(page, "health-index", pd.Timestamp(f"2024-05-{day}T12:00Z").value / 1e6, 0.8)
            for day in ("07", "20")
        ),
    )
    expect(about).to_contain_text("in green: 7 May 2024")
    expect(page.locator("#health-moment a").first).to_have_text("Bearing")
    expect(page.locator("#health-density")).to_contain_text("support vectors")
    page.click("#health-save")
    expect(about).to_contain_text("Saved by")
    visit(page, site)
    expect(page.locator(".line", has_text="unlike its baseline")).to_contain_text("most of all in Bearing")
