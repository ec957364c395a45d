from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driving import choose, control, drag, pixel, plotted, settle, visit
from tests.plants import machine


def test_the_table_ranks_the_planted_wear_and_leads_to_each_panel(page, demo):
    visit(page, f"{demo}/trends?asset=U1&asset=U2")
    expect(page.locator("#trends-counts")).to_contain_text("4 rising, 0 falling")
    expect(page.locator("#trends-headline")).to_contain_text("at equal load; reaches 75 °C in")
    page.locator("#trends-table").get_by_text("U1.Lower bracket vibration").click()
    expect(page.locator("#trends-headline")).to_contain_text("A step up of 0.")
    page.get_by_text("Statistics").click()
    expect(page.get_by_text("Mann-Kendall S")).to_be_visible()
    page.click("#trends-why")
    expect(page.locator("#trends-candidates tbody tr").first).to_contain_text("U1.Power")


def test_the_whole_plant_is_a_job_that_can_be_cancelled_while_the_panel_works(page, demo):
    page.goto(f"{demo}/trends?sensor=U1.Thrust+pad+2&last=59d")
    page.click("#trends-cancel")
    expect(page.locator("#trends-counts")).to_have_text("Cancelled.")
    expect(page.locator("#trends-headline")).to_contain_text("Rising")


def test_zooming_fetches_detail(page, demo):
    visit(page, f"{demo}/trends?sensor=U1.Thrust+pad+2&asset=U1")
    expect(page.locator("#trends-headline")).to_contain_text("Rising")
    settle(page)
    spacing = "(g.data[0].x.at(-1) - g.data[0].x[0]) / g.data[0].x.length / 60000"
    assert plotted(page, "trends-graph", spacing) > 20
    drag(page, (900, 400), (930, 400))
    assert plotted(page, "trends-graph", spacing) < 3


def test_conditions_follow_the_controls_and_settings_are_saved(page, load, serve, sift):
    load(machine(days=6))
    visit(page, f"{serve()}/trends?sensor=Bearing&view=conditions")
    tree = page.locator("#trends-tree")
    expect(tree).to_contain_text("All 87 windows")
    control(page, "window").fill("2h")
    page.keyboard.press("Enter")
    expect(tree).to_contain_text("All 72 windows")
    settle(page)
    x, y = plotted(
        page, "trends-bands", "{const t = g.data.find(t => t.name == 'Steady (C4)'); return [t.x[3], t.y[3]]}"
    )
    page.mouse.move(*(place := pixel(page, "trends-bands", x, y, "yaxis2")))
    page.wait_for_timeout(300)
    page.mouse.click(*place)
    expect(page.locator("#trends-window")).to_contain_text("Its influence is above eta3.12 readings")
    page.click("#trends-rule-open")
    page.get_by_role("button", name="Rough zone").click()
    settle(page)
    page.click("#trends-rule-add")
    expect(tree).to_contain_text("% Rough zone")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Save for this sensor").click()
    expect(page.get_by_text("Saved for Bearing.")).to_be_visible()
    windows = sift("segment", "Bearing", "--json").json["windows"]
    assert len(windows) == 72
    assert "Rough zone" in {window["rule"] for window in windows}
    settle(page)
    with page.expect_download() as download:
        page.click("#trends-steady")
    steady = [window for window in windows if window["condition"] == "C4" and not window["rule"]]
    assert len(Path(download.value.path()).read_text().splitlines()) == 1 + len(steady)
    choose(page, "driver", "none")
    expect(tree).to_contain_text("needs a driver")


def test_maintenance_added_on_the_panel_restarts_the_trend(page, load, serve):
    frame = machine(days=60)
    frame.loc["2024-06-10":, "Bearing [°C]"] += 3
    load(frame)
    visit(page, f"{serve()}/trends")
    expect(page.locator("#trends-headline")).to_contain_text("A step up")
    page.click("#trends-maintenance")
    page.click("#event-add")
    expect(page.locator("#trends-removed")).to_contain_text("Counted from the maintenance")
    expect(page.locator("#trends-counts")).to_contain_text("0 rising")
    expect(page.locator("#trends-graph")).to_contain_text("⚑ maintenance")


def test_a_sensor_on_the_plane_leads_to_its_trend(page, demo):
    visit(page, f"{demo}/triage?group=Bearing+temperatures&sensor=U2.Turbine+bearing")
    page.get_by_text("Its trend").click()
    expect(page.locator("#trends-headline")).to_contain_text("Rising 1.")


def test_a_forecast_shows_and_feedback_is_accepted(page, load, serve, sift):
    load(machine(days=30, wear=6))
    visit(page, f"{serve()}/trends?sensor=Bearing&view=forecast")
    expect(page.locator("#trends-forecast-about")).to_contain_text(
        "Repeating the last value gave", timeout=90_000
    )
    page.get_by_text("Conditions", exact=True).click()
    page.click("#trends-feedback-open")
    headline = page.locator("#trends-feedback-headline")
    expect(headline).to_contain_text("Feedback takes eta3", timeout=90_000)
    proposed = float(headline.inner_text().split()[6].rstrip("."))
    page.click("#trends-feedback-accept")
    expect(page.get_by_text("is saved for Bearing")).to_be_visible()
    assert sift("segment", "Bearing", "--json").json["thresholds"]["eta3"] == proposed
