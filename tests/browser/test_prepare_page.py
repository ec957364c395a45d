import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import settle, visit
from tests.plants import fleet


def test_a_recipe_is_built_downloaded_and_opened_again(page, load, serve, sift, tmp_path):
    frame = fleet(3, 300).rename(columns={"T1": "=T1"})
    frame.iloc[100:103, 0] = None
    load(frame)
    site = serve()
    visit(page, site + '/prepare?steps=[{"name":"range"},{"name":"linear"}]')
    headline, steps = page.locator("#prepare-headline"), page.locator("#prepare-steps")
    expect(headline).to_have_text("3 values filled")
    expect(page.locator("#prepare-plot")).to_contain_text("Filled")
    page.get_by_label("Longest gap").fill("2min")
    page.keyboard.press("Enter")
    expect(headline).to_have_text("No change")
    page.fill("#prepare-add", "last_value")
    page.get_by_role("option", name="last_value").click()
    expect(headline).to_have_text("3 values filled")
    settle(page)
    page.get_by_role("button", name="Earlier").click()
    expect(steps).to_contain_text("2. last_value")
    for button, name in (("Download result", "page.csv"), ("Save recipe", "recipe.toml")):
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        download.value.save_as(tmp_path / name)
    sift("prepare", tmp_path / "recipe.toml", "--out", tmp_path / "command.csv")
    from_page, from_command = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("page", "command"))
    assert from_page["'=T1"].equals(from_command["=T1"])
    assert from_page["filled"].dropna().tolist() == ["'=T1"] * 3
    visit(page, f"{site}/prepare?ready=vibration")
    with page.expect_file_chooser() as chooser:
        page.click("#prepare-open")
    chooser.value.set_files(tmp_path / "recipe.toml")
    expect(steps).to_contain_text("2. last_value")
