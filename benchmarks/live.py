"""What the watcher can hold, how fast a live day reads, and `features` on a very large plant."""

import json
import os
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil
from paho.mqtt import client as mqtt

from benchmarks.measuring import END, command, compare, seconds
from sensorsift.app.demo.simulation import wander
from sensorsift.app.workflows.refreshing import SURVEYS
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.readings import Readings
from sensorsift.plant.time import DAY, MINUTE, SECOND, Period
from sensorsift.store import batches, catalog
from sensorsift.store.compaction import compact
from sensorsift.store.database import now
from tests.programs import Mosquitto, eventually, running

SIGNALS, EVERY = 5000, 10
MINUTES = int(os.environ.get("MINUTES", "6"))


@contextmanager
def plant(sensors, times):
    """A workspace with these readings, written a few sensors at a time."""
    with tempfile.TemporaryDirectory() as folder:
        workspace, random = Workspace(f"sqlite:///{folder}/plant.db", "UTC"), np.random.default_rng(3)
        ids = catalog.reserve_ids(workspace.db, (f"S{n}" for n in range(sensors)))
        swing = 3 * np.sin(times / DAY * 2 * np.pi)
        with closing(workspace.db):
            with batches.Batch(workspace.db, "history", "") as batch:
                for id_ in ids.values():
                    values = (
                        300
                        + swing
                        + 0.1 * wander(random, times.shape, 300)
                        + random.normal(0, 0.3, len(times))
                    )
                    batch.add(id_, Readings.good(times, values.round(1)))
                batch.publish({name: {"unit": "°C", "kind": "analogue"} for name in ids}, {})
            yield workspace


def usage(process):
    """Processor seconds and MB, with the process that runs the analyses."""
    family = [process, *process.children()]
    return np.array([(sum(own.cpu_times()[:2]), own.memory_info().rss / 1e6) for own in family]).sum(axis=0)


def readings_at(moment, random):
    values = 300 + 3 * np.sin(moment / DAY * 2 * np.pi) + random.normal(0, 0.3, SIGNALS)
    return [
        {"sensor": f"S{n}", "time": moment // 1000, "value": value}
        for n, value in enumerate(values.round(1).tolist())
    ]


def watcher():
    """A message for each reading, on top of a day of history. SQLite's work counts as the watcher's."""
    start, random = now() // MINUTE * MINUTE, np.random.default_rng(4)
    history = np.arange(start - DAY, start, EVERY * SECOND)
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder), saves=False) as broker,
        plant(SIGNALS, history) as workspace,
    ):
        options = (
            "--db",
            workspace.db.address,
            "--tz",
            "UTC",
            "--mqtt",
            f"127.0.0.1:{broker.port}",
            "--topic",
            "plant",
        )
        cores, sender = psutil.Process().cpu_affinity(), mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        psutil.Process().cpu_affinity(cores[:1])  # the watcher inherits it
        with running("sensorsift", "watch", *options, until="Subscribed") as (process, _):
            psutil.Process().cpu_affinity(cores)
            process, samples, moment = psutil.Process(process.pid), [], start
            sender.connect("127.0.0.1", broker.port)
            sender.loop_start()

            def is_stored(moment):
                snapshot = workspace.snapshot()
                return min(snapshot.newest(snapshot.sensors[-3:]).values()) >= moment

            began = time.monotonic()
            for turn in range(MINUTES * 60 // EVERY):
                for place, reading in enumerate(readings_at(moment := start + turn * EVERY * SECOND, random)):
                    if place % 10 == 0:
                        time.sleep(max(began + (turn + place / SIGNALS) * EVERY - time.monotonic(), 0))
                    sender.publish("plant", json.dumps(reading), qos=1)
                samples.append((time.monotonic(), *usage(process), process.memory_info().rss / 1e6))
            lag = seconds(lambda: eventually(lambda: is_stored(moment)), 1)
            settled = np.array(samples[len(samples) // 4 :])
            share = np.ptp(settled[:, 1]) / np.ptp(settled[:, 0])
            peaks = [part[:, 2:].max(axis=0).round().tolist() for part in np.array_split(settled, 3)]
            print(
                f"{SIGNALS:,} signals every {EVERY} s: {share:.0%} of a core, {lag:.1f} s behind at the end"
            )
            behind = moment - SURVEYS.load(workspace.snapshot()).end
            print(f"its findings lie {behind / SECOND:.0f} s behind the newest reading")
            print(f"peak MB in each third, in all and for the intake alone: {peaks}", flush=True)
            for size in (1, 100):
                flood = [
                    own
                    for turn in range(1, 31)
                    for own in readings_at(moment + turn * EVERY * SECOND, random)
                ]
                moment += 30 * EVERY * SECOND
                payloads = [json.dumps(flood[first : first + size]) for first in range(0, len(flood), size)]
                began = time.monotonic()
                for first in range(0, len(payloads), 5000):
                    broker.publish(payloads[first : first + 5000], "plant")
                eventually(lambda moment=moment: is_stored(moment))
                print(
                    f"a backlog, {size} to a message: {len(flood) / (time.monotonic() - began):,.0f} readings a second"
                )


def live_day(sensors=20):
    times, day = np.arange(END - DAY, END, EVERY * SECOND), Period(END - DAY, END)
    with plant(sensors, times) as imported, plant(sensors, times[:0]) as live:
        source = imported.snapshot()
        readings = dict(zip(source.sensors, source.read(source.sensors), strict=True))
        for row in range(len(times)):
            with batches.Batch(live.db, "live", "", live=True) as batch:
                for sensor, own in readings.items():
                    batch.add(sensor.id, own[row : row + 1])
                batch.publish({}, {})
            if row % 6 == 5:
                compact(live.db)
        taken = [
            seconds(lambda own=own: list(own.read(own.sensors, day)), 30) for own in (live.snapshot(), source)
        ]
        compare("reading a day that came live", taken[0], "imported", taken[1])


def large():
    times, taken = np.arange(END - DAY, END, MINUTE), {}
    for sensors in (10_000, 100_000):
        with plant(sensors, times) as workspace:
            taken[sensors] = min(command("features", "--db", workspace.db.address) for _ in range(2))
            print(
                "`features`, {:,} sensors: {:.1f} s, {:.0f} MB".format(sensors, *taken[sensors]), flush=True
            )
    print(f"{taken[100_000][0] / taken[10_000][0] / 10:.2f} times ten runs of 10,000 (target 1.3)")


def run():
    watcher()
    live_day()
    large()
