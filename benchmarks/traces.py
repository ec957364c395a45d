"""From choosing a period to ten drawn traces, in Chromium: a year of minutes beside a week."""

import numpy as np

from benchmarks.measuring import END, show, store
from benchmarks.triage import time_to_draw
from benchmarks.units import simulate_unit
from sensorsift.plant.time import DAY, MINUTE, iso
from tests.browser.driving import visit
from tests.programs import running_chromium, serving


def run():
    plant = simulate_unit(END, 2, days=366, every=1)[0]
    with (
        store(plant) as address,
        serving("serve", "--db", address) as (_, site),
        running_chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        visit(page, f"{site}/traces?sensors=*.S*")

        def timed(days):
            ends = (END - back * MINUTE for back in range(1, 6))
            searches = (f"?sensors=*.S*&from={iso(end - days * DAY)}&to={iso(end)}" for end in ends)
            return np.median([time_to_draw(page, "traces-graph", search=search) for search in searches])

        week, half, year = map(timed, (7, 180, 365))
        print(
            f"a week {show(week)}, half a year {show(half)}, a year {show(year)}: "
            f"{year / week:.2f} times the week (target 2)"
        )
