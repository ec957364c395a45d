from playwright.sync_api import expect

from tests.app.test_watching import hot_room, watching
from tests.browser.driving import drag, pixel, plotted, settle, visit
from tests.programs import eventually


def test_new_readings_show_and_leave_zoom_and_selection_alone(new_page, load, serve, address, tmp_path):
    frame, drop = hot_room(), tmp_path / "drop"
    drop.mkdir()
    load(frame[:1400].drop(frame.index[700:720]))
    site, overview, traces, triage = serve(), new_page(), new_page(), new_page()
    visit(traces, f"{site}/traces?sensors=C1.T1")
    drag(traces, (450, 300), (700, 300))
    zoom, has_gap = (
        plotted(traces, "traces-graph", "g.layout.xaxis.range"),
        "g.data.some(own => own.name.includes('gap'))",
    )
    assert plotted(traces, "traces-graph", has_gap)
    visit(triage, f"{site}/triage")
    place = "[g._fullData[0].x[0], g._fullData[0].y[0]]"
    before = plotted(triage, "triage-plane", place)
    triage.mouse.click(*pixel(triage, "triage-plane", *before))
    expect(triage.get_by_text("To exclude (1)")).to_be_visible()
    with watching(address, "--folder", drop):
        frame.to_csv(drop / "all.csv")
        visit(overview, site)
        expect(overview.locator("#overview-watcher")).to_contain_text("The watcher is alive")
        expect(overview.locator("#overview-fresh")).to_contain_text("23:59", timeout=90_000)
        eventually(lambda: not plotted(traces, "traces-graph", has_gap))
        assert plotted(traces, "traces-graph", "g.layout.xaxis.range") == zoom
        eventually(lambda: plotted(triage, "triage-plane", place) != before)
        settle(triage)
        expect(triage.get_by_text("To exclude (1)")).to_be_visible()
    expect(overview.locator("#overview-watcher")).to_contain_text("was stopped")
