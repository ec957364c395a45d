import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import plotted, visit
from tests.samples import ring


def test_a_table_is_uploaded_and_its_new_samples_are_judged_and_downloaded(page, serve, write):
    table = ring(40).rename(columns={"x1": "<b>x</b>"}).assign(fault="=arc")
    visit(page, serve() + "/prepare")
    page.get_by_text("Generate samples").click()
    page.wait_for_url("**/prepare?view=generate")
    with page.expect_file_chooser() as chooser:
        page.click("#generate-drop")
    chooser.value.set_files(write(table.to_csv(index=False)))
    expect(page.locator("#generate-message")).to_contain_text("40 rows of 3 columns")
    for control, option in (("label", "fault"), ("method", "SMOTE")):
        page.click(f"#generate-{control}")
        page.get_by_role("option", name=option).click()
    page.click("#generate-go")
    expect(page.locator("#generate-headline")).to_have_text("100 synthetic rows")
    expect(page.locator("#generate-samples")).to_contain_text("<b>x</b>")
    assert plotted(page, "generate-samples", "g.data.map(own => own.x.length)") == [40, 100]
    with page.expect_download() as download:
        page.click("#generate-download")
    new = pd.read_csv(download.value.path())
    assert (set(new["fault"]), new["synthetic"].tolist()) == ({"'=arc"}, [True] * 100)
