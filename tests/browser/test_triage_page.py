import csv
import re
import urllib.error
import urllib.request

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driving import choose, control, drag, pixel, plotted, settle, visit
from tests.conftest import PUBLIC_DATA
from tests.plants import fleet


def outermost(page):
    """Where the point farthest along PC1 is on the screen."""
    x, y = plotted(page, "triage-plane", "[g.data[0].x, g.data[0].y]")
    index = np.abs(x).argmax()
    return pixel(page, "triage-plane", x[index], y[index])


def lasso(page, x, y):
    drag(page, (x - 9, y - 9), (x + 9, y - 9), (x + 9, y + 9), (x - 9, y + 9))


def next_round(page):
    page.get_by_role("button", name="Next round").click()
    settle(page)


def points(page):
    return plotted(page, "triage-plane", "g.data[0].x.length")


@pytest.fixture
def faulty(load):
    frame = fleet(40).rename(columns={"T7": "<b>T7</b>", "T8": "=1+1"}).assign(Dead=0.0)
    frame.iloc[700:, 6] -= 150
    frame.iloc[::200, 20] += 30
    load(frame, "--unit", "°C")


@pytest.mark.on_every_engine
@pytest.mark.usefixtures("faulty")
def test_from_a_file_to_the_third_round_and_back_after_a_restart(serve, page):
    visit(page, f"{serve()}/triage")
    expect(page.locator("#triage-counts")).to_contain_text("41 sensors:40 analysed1 constant")
    page.mouse.dblclick(*outermost(page))
    expect(page.locator("#triage-picked")).to_have_text("<b>T7</b>")
    page.get_by_label("Note").fill("came <i>loose</i>")
    next_round(page)
    assert points(page) == 39
    lasso(page, *outermost(page))
    expect(page.locator("#triage-picked")).to_have_text("T21")
    page.locator("#triage-picked [type=checkbox]").click()
    expect(page.get_by_role("button", name="Next round")).to_be_disabled()
    page.locator("#triage-picked [type=checkbox]").click()
    next_round(page)
    link = page.url.partition("/triage")[2]

    visit(page, f"{serve()}/triage{link}")
    expect(page.locator(".trail .current")).to_contain_text("Round 3")
    expect(page.locator(".trail")).to_contain_text("came <i>loose</i>")
    assert points(page) == 38
    page.get_by_role("link", name="Round 1").click()
    settle(page)
    assert points(page) == 40
    page.get_by_role("link", name="Round 3").click()
    settle(page)
    page.get_by_role("button", name="Undo round").click()
    expect(page.locator(".trail li")).to_have_count(2)
    expect(page.locator("#triage-counts")).to_contain_text("1 excluded")


@pytest.mark.usefixtures("faulty")
def test_hover_table_and_lists_show_names_as_typed(serve, page):
    visit(page, f"{serve()}/triage")
    page.route("**/_dash-update-component", lambda route: None)  # the server is silent
    page.mouse.move(*outermost(page))
    expect(page.locator("#triage-preview h3")).to_have_text("<b>T7</b>")
    expect(page.locator("#triage-preview")).to_contain_text("°C")
    expect(page.locator("#triage-preview img")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")
    visit(page, page.url)
    expect(page.locator("#triage-trace .legend")).to_contain_text("<b>T7</b>")
    page.get_by_role("button", name="1 constant").click()
    page.get_by_text("Always 0 °C").click()
    expect(page.locator("#triage-trace .legend")).to_contain_text("Dead")
    page.locator('#triage-table [row-id="T21"] [col-id="sensor"]').click()
    expect(page.locator("#triage-plane .annotation")).to_have_text("T21")
    page.locator('#triage-table [row-id="T21"] input').click()
    expect(page.locator("#triage-picked")).to_have_text("T21")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert rows[0]["sensor"] == "<b>T7</b>"
    assert "'=1+1" in [row["sensor"] for row in rows]


def test_the_controls_live_in_the_address_and_tabs_are_independent(demo, page, new_page):
    other = new_page()
    visit(other, f"{demo}/triage")
    visit(page, f"{demo}/triage")
    expect(page.locator("#triage-counts")).to_contain_text("748 sensors")
    page.mouse.click(*outermost(page))
    choose(page, "colour", "Asset")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("switch", name="Arrows").click()
    expect(page.locator("#triage-plane .annotation")).to_have_count(8)
    expect(page.locator("#triage-picked [type=checkbox]")).to_have_count(1)
    page.get_by_text("Last shift", exact=True).click()
    expect(page.locator("#triage-picked [type=checkbox]")).to_have_count(0)
    choose(page, "group", "Bearing")
    choose(page, "features", "Mean")
    expect(page.get_by_role("alert")).to_contain_text("Choose more features")
    choose(page, "features", "Variance")
    visit(page, page.url)
    expect(page.locator("#triage-plane .annotation")).to_have_text(["Mean", "Variance"])
    expect(page.locator("#triage-plane .legend")).to_have_text("U1U2")
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("Choose more features")
    expect(other.locator("#triage-counts")).to_contain_text("748 sensors")
    expect(other.locator("#triage-picked [type=checkbox]")).to_have_count(0)


def test_zooming_the_trace_fetches_detail(demo, page):
    visit(page, f"{demo}/triage?group=Vibration&last=30d")
    steps = "(g.layout.xaxis.range[1] - g.layout.xaxis.range[0]) / 60000"
    assert plotted(page, "triage-trace", "g.data.find(t => t.meta).x.length") < 4000
    drag(page, (400, 600), (430, 600))
    assert plotted(page, "triage-trace", "g.data.find(t => t.meta).x.length") == pytest.approx(
        plotted(page, "triage-trace", steps), rel=0.1
    )
    page.mouse.dblclick(400, 600)
    settle(page)
    assert plotted(page, "triage-trace", steps) == 30 * 1440


@pytest.mark.usefixtures("faulty")
def test_a_short_period_offers_a_longer_one(serve, page):
    visit(page, f"{serve()}/triage?from=2024-05-06T23:50")
    page.get_by_role("link", name="Show the last 4 h").click()
    expect(control(page, "from")).to_have_text("6 May 2024 20:00")
    settle(page)
    assert points(page) == 40


@pytest.mark.realdata
def test_three_rounds_on_the_server_fleet(sift, serve, page):
    sift("import", PUBLIC_DATA / "servers.csv")
    visit(page, f"{serve()}/triage")
    before = points(page)
    for _ in range(2):
        page.mouse.click(*outermost(page))
        next_round(page)
    assert points(page) == before - 2
    expect(page.locator("#triage-plane .xtitle")).to_have_text(re.compile(r"PC1 \(\d+% of the variance\)"))


@pytest.mark.parametrize(("header", "code"), [("Host", 400), ("Origin", 403)])
def test_a_foreign_host_or_origin_is_refused(demo, header, code):
    assert urllib.request.urlopen(f"{demo}/healthz").status == 200
    foreign = {"Host": "plant.example", "Origin": "http://plant.example"}[header]
    with pytest.raises(urllib.error.HTTPError, match=str(code)):
        urllib.request.urlopen(urllib.request.Request(f"{demo}/_dash-layout", headers={header: foreign}))
