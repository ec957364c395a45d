from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.browser.driving import barriers, settle, visit

PAGES = {
    "/": ".line",
    "/triage": "#triage-table a",
    "/trends?asset=U1": "#trends-table a",
    "/traces?sensors=U1.Power": "#traces-statistics a",
    "/health?asset=U1": "#health-moment a",
    "/handover": ".report",
    "/data": "#data-history td",
    "/prepare?asset=U1": "#prepare-about a",
}


def test_axe_core_finds_nothing_serious_on_any_page_light_or_dark(page, demo):
    for path, when_full in PAGES.items():
        visit(page, demo + path)
        expect(page.locator(when_full).first).to_be_visible(timeout=90_000)
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            settle(page)
            assert (path, scheme, barriers(page)) == (path, scheme, [])


def test_the_selection_follows_from_page_to_page(page, demo):
    def through(title):
        page.locator("nav").get_by_text(title).click()
        settle(page)
        return parse_qs(urlsplit(page.url).query)

    visit(page, f"{demo}/trends?asset=U2&last=30d&sensor=U2.Turbine+bearing&eta3=0.7")
    scope = {"asset": ["U2"], "last": ["30d"]}
    assert through("Traces") == scope | {"sensors": ["U2.Turbine bearing"]}
    expect(page.locator("#traces-graph")).to_contain_text("U2.Turbine bearing")
    assert through("Data") == {}
    assert through("Triage") == scope | {"sensor": ["U2.Turbine bearing"]}
    expect(page.locator("#triage-trace")).to_contain_text("U2.Turbine bearing")
    assert through("Triage") == {}
    page.click("#triage-accept")
    expect(page.locator("#triage-trail")).to_contain_text("Round 2")
    assert through("Data") == {}
    assert "round" in through("Triage")
    page.click("#triage-undo")
    settle(page)
    visit(page, f"{demo}/triage?last=shift&group=Vibration")
    assert through("Trends") == {"group": ["Vibration"]}
    assert through("Triage")["last"] == ["shift"]
    visit(page, f"{demo}/triage?group=nope")
    expect(page.locator("#triage-notice")).to_contain_text('There is no group "nope"')
