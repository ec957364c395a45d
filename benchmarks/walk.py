"""Every feature by command and in the browser, on a small plant and at ten times the demo. Then 20 users at once."""

import json
import os
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

import numpy as np
import pandas as pd
import psutil
import requests

from benchmarks.measuring import END, command, show, store
from benchmarks.units import simulate_unit
from sensorsift.app.demo.pot_room import simulate_pot_room
from sensorsift.plant.time import DAY, MINUTE, iso
from tests.browser.driving import settle
from tests.programs import eventually, running, running_chromium, running_postgresql, serving

SIZES = {"small": (4, 1), "ten times the demo": (340, 20)}
SEED = 900


def simulations(cells, units):
    hydro = [simulate_unit(END, SEED + unit, signals=8, days=60, every=1)[0] for unit in range(units)]
    return simulate_pot_room(END, SEED, cells=cells), *hydro


def write_inputs(folder, room):
    """The last day as a wide export, and a table of samples."""
    day = {
        sensor.name: pd.Series(own.values[-1440:], own.times[-1440:])
        for sensor, own in room.readings.items()
        if own.times[-1] > END - DAY
    }
    frame = pd.DataFrame(day)
    frame.set_axis(pd.to_datetime(frame.index, unit="us")).rename_axis("time").to_csv(folder / "export.csv")
    frame.iloc[: len(day) // 4 + 40, 1:6].dropna().to_csv(folder / "samples.csv", index=False)


def by_command(address, folder):
    unit, signal = f"G{SEED}", f"G{SEED}.S0"
    jobs = {
        "--help": ["--help"],
        "import": ["import", folder / "export.csv", "--db", f"sqlite:///{folder}/new.db"],
        "export, a day": ["export", "--last", "1d"],
        "catalog": ["catalog"],
        "features": ["features"],
        "triage": ["triage"],
        "findings": ["findings"],
        "segment": ["segment", signal],
        "segment --feedback": ["segment", signal, "--feedback"],
        "trend": ["trend"],
        "forecast": ["forecast", signal],
        "health": ["health", "--asset", unit, "--json"],
        "handover": ["handover", "--at", iso(END - MINUTE), "--out", folder / "shift.html"],
        "prepare": ["prepare", "clean", "--out", folder / "clean.csv"],
        "generate": ["generate", folder / "samples.csv", "--count", 400, "--out", folder / "more.csv"],
        "backup": ["backup", folder / "backup.db"],
    }
    os.environ["SENSORSIFT_DB"] = address
    return {f"`{name}`": command(*arguments) for name, arguments in jobs.items()}


@contextmanager
def peak_of(pid):
    """Of a process and its children together, in MB. The list gets it at the end."""
    peak, done = [0], Event()

    def sample():
        while not done.wait(0.1):
            family = psutil.Process(pid)
            sizes = (
                own.as_dict(["memory_info"])["memory_info"]
                for own in (family, *family.children())
                if own.is_running()
            )
            peak[0] = max(peak[0], sum(own.rss for own in sizes if own) / 1e6)

    Thread(target=sample, daemon=True).start()
    yield peak
    done.set()


def in_browser(browser, address, folder):
    unit, signal = f"G{SEED}", f"G{SEED}.S0"

    def choose(page, zone, file):
        with page.expect_file_chooser() as chooser:
            page.click(zone)
        chooser.value.set_files(folder / file)

    def generate(page):
        choose(page, "#generate-drop", "samples.csv")
        page.wait_for_selector("#generate-sending:text-is('samples.csv')")
        settle(page)
        page.click("#generate-go")

    views = {
        "first page load, the overview's findings": ("/", ".line"),
        "the overview again, with its trends": (
            "/",
            "#overview-counts:has-text('Since'):not(:has-text('to come'))",
        ),
        "triage": ("/triage", "#triage-plane .point"),
        "trends, one sensor": (f"/trends?asset={unit}&sensor={signal}", "#trends-graph .trace"),
        "trends, the whole plant": ("/trends", "#trends-table a"),
        "conditions": (f"/trends?sensor={signal}&view=conditions", "#trends-bands .trace"),
        "feedback": (
            f"/trends?sensor={signal}&view=conditions",
            "#trends-feedback-path .trace",
            lambda page: page.click("#trends-feedback-open"),
        ),
        "forecast": (f"/trends?sensor={signal}&view=forecast", "#trends-forecast-graph .trace"),
        "traces, 60 days of ten": (f"/traces?sensors={unit}.*&last=60d", "#traces-graph .trace"),
        "health": (f"/health?asset={unit}", "#health-index .trace"),
        "handover": (f"/handover?at={iso(END - MINUTE)}", "#handover-report[srcdoc*='Shift handover']"),
        "catalog": ("/data?view=catalog", ".ag-cell a"),
        "preview of an import": ("/data", "#data-go", lambda page: choose(page, "#data-drop", "export.csv")),
        "prepare": ("/prepare", "#prepare-plot .trace"),
        "generate": ("/prepare?view=generate", "#generate-samples .trace", generate),
    }
    began = time.perf_counter()
    with serving("serve", "--db", address) as (server, site):
        taken = {
            "starting the server": (
                time.perf_counter() - began,
                psutil.Process(server.pid).memory_info().rss / 1e6,
            )
        }
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(600_000)
        for name, (path, when_done, *actions) in views.items():
            with peak_of(server.pid) as peak:
                began = time.perf_counter()
                page.goto(site + path)
                for act in actions:
                    settle(page)
                    act(page)
                page.wait_for_selector(when_done, state="visible" if actions else "attached")
                taken[f"Page: {name}"] = (
                    time.perf_counter() - began,
                    max(peak[0], psutil.Process(server.pid).memory_info().rss / 1e6),
                )
        page.close()
    return taken


def first_run(address):
    """With nothing compiled."""
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        with running("sensorsift", "findings", "--db", address, until="Compiling", NUMBA_CACHE_DIR=cache) as (
            process,
            _,
        ):
            told = time.perf_counter() - began
            process.wait()
        print(
            f"first `findings` after an install: says so after {show(told)}, "
            f"done after {show(time.perf_counter() - began)}"
        )


def recorded_visits(browser, site):
    """The requests that Chromium makes for each page."""
    page, visits = browser.new_page(viewport={"width": 1366, "height": 768}), []
    page.on("request", lambda own: "update-component" in own.url and visits[-1].append(own.post_data))
    for path in (
        "/",
        "/triage",
        f"/trends?asset=G{SEED}",
        f"/traces?sensors=G{SEED}.S0&last=7d",
        f"/health?asset=G{SEED}",
    ):
        visits.append([])
        page.goto(site + path)
        settle(page)
        eventually(lambda: not page.locator(".job:visible").count())
    page.close()
    return [[body for body in visit if 'tick.n_intervals"]' not in body] for visit in visits]


def crowd(browser, users=20, seconds=40):
    """Each replays a page's requests, and reads for two to six seconds. Then again, beside a long recipe."""
    with (
        running_postgresql() as database,
        store(*simulations(34, 2), address=database.new_database()) as address,
        serving("serve", "--db", address) as (_, site),
    ):
        visits = recorded_visits(browser, site)

        def user(seed):
            choose, session, times, failures = random.Random(seed), requests.Session(), [], 0
            while time.monotonic() < deadline:
                time.sleep(choose.uniform(2, 6))
                began = time.perf_counter()
                for body in choose.choice(visits):
                    answer = session.post(
                        f"{site}/_dash-update-component",
                        body.encode(),
                        headers={"Content-Type": "application/json"},
                    )
                    failures += not answer.ok or '"color":"red"' in answer.text
                times.append(time.perf_counter() - began)
            return times, failures

        for name in ("alone", "beside a long job"):
            page = browser.new_page()
            if name != "alone":
                page.goto(
                    f"{site}/prepare?last=3d&steps="
                    + json.dumps([{"name": "moving_median"}, {"name": "hampel"}] * 30)
                )
                page.wait_for_selector("#prepare-job:visible")
                page.goto("about:blank")
            deadline = time.monotonic() + seconds
            with ThreadPoolExecutor(users) as pool:
                times, failures = zip(*pool.map(user, range(users)), strict=True)
            middle, slow = np.quantile(np.concatenate(times), (0.5, 0.95))
            print(
                f"{users} users, {name}: {sum(map(len, times))} pages, {sum(failures)} errors, "
                f"median {show(middle)}, 95% within {show(slow)}",
                flush=True,
            )
            page.close()


def run():
    columns = []
    with running_chromium() as browser:
        for cells, units in SIZES.values():
            room, *hydro = simulations(cells, units)
            with store(room, *hydro) as address, tempfile.TemporaryDirectory() as folder:
                write_inputs(Path(folder), room)
                del room, hydro
                if not columns:
                    first_run(address)
                columns.append(by_command(address, Path(folder)) | in_browser(browser, address, Path(folder)))
        print("| |", *(f"{size} | MB |" for size in SIZES))
        for name in columns[0]:
            print(
                f"| {name} |",
                *("{:.1f} s | {:,.0f} |".format(*column[name]) for column in columns),
                flush=True,
            )
        crowd(browser)
