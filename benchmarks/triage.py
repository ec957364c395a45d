"""From choosing a period to the drawn plane, in Chromium, beside pandas and statsmodels."""

import sqlite3
import time

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from benchmarks.measuring import END, compare, peak_megabytes, seconds, show, store
from sensorsift.app.demo.pot_room import simulate_pot_room
from sensorsift.plant.time import DAY, MINUTE, iso
from tests.analytics.plain_features import plain_features
from tests.browser.driving import settle, visit
from tests.browser.test_triage_page import outermost
from tests.programs import running_chromium, serving

TIME_TO_DRAW = """([graph, action]) => new Promise((done) => {
    const start = performance.now();
    document.querySelector(`#${graph} .js-plotly-plot`)
        .once("plotly_afterplot", () => requestAnimationFrame(() => done((performance.now() - start) / 1000)));
    action.search ? dash_clientside.set_props("address", action) : document.getElementById(action.click).click();
})"""


def time_to_draw(page, graph, **action):
    elapsed = page.evaluate(TIME_TO_DRAW, [graph, action])
    settle(page)
    return elapsed


def plain_way(plant):
    connection = sqlite3.connect(":memory:")
    for sensor, own in plant.readings.items():
        rows = pd.DataFrame({"time": own.times, "tag": sensor.name, "value": own.values})
        rows[rows.time >= END - DAY].to_sql("readings", connection, if_exists="append", index=False)

    def work():
        wide = pd.read_sql("SELECT * FROM readings", connection).pivot(
            index="time", columns="tag", values="value"
        )
        table = pd.DataFrame([plain_features(wide[tag].to_numpy() + 273.15, 60) for tag in wide])
        return PCA(2).fit_transform(scale(table))

    return seconds(work, 1)


def in_browser(browser, plant):
    with store(plant) as address, serving("serve", "--db", address) as (server, site):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        visit(page, f"{site}/triage")
        ends = (END - back * MINUTE for back in range(1, 8))  # a new period each time, so nothing is cached
        periods = [
            time_to_draw(page, "triage-plane", search=f"?from={iso(e - DAY)}&to={iso(e)}") for e in ends
        ]
        page.mouse.move(*outermost(page))
        start = time.perf_counter()
        page.wait_for_function("document.querySelector('#triage-preview img')", polling=5)
        hover = time.perf_counter() - start
        page.mouse.click(*outermost(page))
        settle(page)
        further = time_to_draw(page, "triage-plane", click="triage-next")
        page.close()
        print(
            f"{len(plant.readings) - 1:,} sensors: period to plane {show(np.median(periods))}, hover {show(hover)}, "
            f"next round {show(further)}, server's peak {peak_megabytes(server.pid):.0f} MB"
        )
        return np.median(periods)


def run():
    usual = simulate_pot_room(END, 3, days=2, faulty=False)
    with running_chromium() as browser:
        compare(
            "period to drawn plane",
            in_browser(browser, usual),
            "pandas and statsmodels",
            plain_way(usual),
            20,
        )
        in_browser(browser, simulate_pot_room(END, 4, cells=455, days=2, faulty=False))
