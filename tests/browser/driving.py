"""What a user does on a page."""


def settle(page):
    """Wait until no callback has run for a moment."""
    page.wait_for_selector("main > *", state="attached")
    quiet = 0
    while quiet < 4:
        page.wait_for_timeout(80)
        quiet = 0 if page.locator("._dash-loading-callback").count() else quiet + 1


def visit(page, address):
    page.goto(address)
    settle(page)


def control(page, name):
    return page.locator(f'[id=\'{{"param":"{name}"}}\']')


def choose(page, name, option):
    control(page, name).click()
    control(page, name).fill(option)
    page.get_by_role("option").filter(has_text=option).first.click()
    page.keyboard.press("Escape")
    settle(page)


def plotted(page, graph, expression):
    """Evaluate JavaScript on a graph, which it knows as `g`."""
    return page.locator(f"#{graph} .js-plotly-plot").evaluate(f"g => {expression}")


def pixel(page, graph, x, y, axis="yaxis"):
    return plotted(
        page,
        graph,
        f"""{{
            const box = g.getBoundingClientRect(), across = g._fullLayout.xaxis, up = g._fullLayout.{axis};
            return [box.x + across._offset + across.l2p({x}), box.y + up._offset + up.l2p({y})];
        }}""",
    )


def drag(page, *corners):
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner, steps=4)
    page.mouse.up()
    settle(page)


def barriers(page):
    """What axe-core finds serious or critical."""
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page, options={"resultTypes": ["violations"], "iframes": False}).response["violations"]
    return [
        (own["id"], node["html"][:200], node["failureSummary"][:300])
        for own in found
        for node in own["nodes"][:3]
        if own["impact"] in ("serious", "critical")
    ]
