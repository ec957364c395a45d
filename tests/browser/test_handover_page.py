import io

import numpy as np
import pypdf
from playwright.sync_api import expect

from sensorsift.app.workflows.users import add_account
from sensorsift.plant.accounts import Access
from tests.browser.driving import settle, visit
from tests.plants import room

PASSWORD = "correct horse"


def log_in(page, address, name):
    page.goto(address)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("#visitor")).to_contain_text(name)
    settle(page)


def write(page, kind, text, subject=None):
    if kind:
        page.locator("#handover-kind").get_by_text(kind).click()
    settle(page)
    if subject:
        page.fill("#handover-subject", subject)
    page.fill("#handover-text", text)
    page.click("#handover-add")
    expect(page.locator("#handover-text")).to_have_value("")


def test_a_whole_handover_between_two_users(new_page, load, serve, workspace, tmp_path):
    frame = room(days=2)
    frame.iloc[32 * 60 :, 2:5] += 40 * (1 - np.exp(-np.arange(16 * 60) / 100))[:, None]
    load(frame, "--unit", "°C")
    for name in ("outgoing", "incoming"):
        add_account(workspace.db, name, Access.ENGINEER, PASSWORD)
    site, outgoing, incoming = serve(), new_page(), new_page(own_cookies=True)
    for page, name in ((outgoing, "outgoing"), (incoming, "incoming")):
        log_in(page, f"{site}/handover?at=2024-05-07T10:00", name)
    report = outgoing.frame_locator("#handover-report").locator("main")
    expect(report).to_contain_text("process: hot spot")
    incoming.fill("#handover-text", "Typed meanwhile")
    write(outgoing, "Note", "Fans <b>on</b>")
    write(outgoing, "Action", "Measure the ledge", "Crew B")
    expect(incoming.locator("#handover-remarks")).to_contain_text("Action for Crew B")
    incoming.click("#handover-add")
    expect(report).to_contain_text("Typed meanwhile (incoming")
    outgoing.get_by_role("button", name="Sign", exact=True).click()
    outgoing.get_by_text("Yes, sign").click()
    expect(report).to_contain_text("Signed by outgoing")
    outgoing.get_by_role("button", name="Acknowledge").click()
    expect(outgoing.get_by_text("You signed this handover")).to_be_visible()

    visit(incoming, site)
    incoming.get_by_role("link", name="signed by outgoing").click()
    write(incoming, "Question", "Since when?", "C1.T3")
    outgoing.get_by_role("button", name="Answer").click()
    write(outgoing, None, "Since nine.")
    incoming.get_by_role("button", name="Acknowledge").click()
    for words in ("Question on C1.T3: Since when?", "Since nine.", "Acknowledged by incoming"):
        expect(report.locator(".later")).to_contain_text(words)
    with incoming.expect_download() as download:
        incoming.click("#handover-download")
    download.value.save_as(tmp_path / "report.html")
    incoming.get_by_text("Later →").click()
    expect(incoming.locator("#handover-remarks")).to_contain_text("carried since 7 May 2024")
    incoming.click("#handover-search-open")
    incoming.fill("#handover-words", "C1.T4 ledge")
    expect(incoming.locator("#handover-found")).to_contain_text(
        "7 May 2024 06:00 UTC to 14:00 UTCoutgoingyes"
    )
    incoming.keyboard.press("Escape")
    settle(incoming)
    incoming.get_by_role("button", name="Log out").click()
    expect(incoming.get_by_label("Password")).to_be_visible()

    outgoing.goto((tmp_path / "report.html").as_uri())
    first = pypdf.PdfReader(io.BytesIO(outgoing.pdf(prefer_css_page_size=True))).pages[0]
    assert [round(side / 72 * 25.4) for side in first.mediabox[2:]] == [210, 297]
    essentials = (
        "Signed by outgoing",
        "hot spot",
        "Measure the ledge",
        "Fans <b>on</b>",
        "Not being watched",
    )
    assert [words for words in essentials if words not in " ".join(first.extract_text().split())] == []


def test_shifts_and_zone_are_set_on_a_page(page, load, serve, sift):
    load(room())
    visit(page, f"{serve()}/data?view=plant")
    page.fill("#data-shifts", "7:00, 19:00")
    page.click("#data-plant-save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert sift("shifts").out == "07:00, 19:00\n"
