"""Importing into PostgreSQL and reading from it, beside pandas and a row per reading."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import END, command, compare, python, seconds
from sensorsift.app.demo.pot_room import simulate_pot_room
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.time import DAY, Period
from tests.programs import running_postgresql

PLAIN_IMPORT = """
import sys, pandas
rows = pandas.read_csv(sys.argv[1], parse_dates=["time"])
rows = rows if "tag" in rows else rows.melt("time", var_name="tag")
rows.to_sql("readings", sys.argv[2], index=False)
"""


def psycopg2(address):
    return address.replace("postgresql:", "postgresql+psycopg2:")


def beside_pandas(folder):
    plant = simulate_pot_room(END, 5, days=1, faulty=False)
    times = pd.to_datetime(next(iter(plant.readings.values())).times, unit="us", utc=True).rename("time")
    wide = pd.DataFrame({s.name: own.values for s, own in plant.readings.items() if s.asset}, times)
    wide.to_csv(folder / "wide.csv")
    wide.melt(var_name="tag", ignore_index=False).sort_index().to_csv(folder / "long.csv")
    with running_postgresql() as server:
        for shape in ("wide", "long"):
            ours, theirs = [server.new_database() for _ in range(3)], psycopg2(server.new_database())
            taken = min(command("import", folder / f"{shape}.csv", "--db", address)[0] for address in ours)
            peer = python("-c", PLAIN_IMPORT, folder / f"{shape}.csv", theirs)[0]
            compare(f"`import` of {wide.size:,} readings, {shape}", taken, "read_csv and to_sql", peer, 10)
        snapshot, ends = Workspace(ours[0]).snapshot(), iter(range(END, END + 99))
        taken = seconds(
            lambda: np.array(
                [r.values for r in snapshot.read(snapshot.sensors, Period(END - DAY, next(ends)))]
            )
        )
        peer = seconds(
            lambda: pd.read_sql("SELECT * FROM readings", theirs).pivot(index="time", columns="tag"), 2
        )
        compare("reading a day of 748 sensors", taken, "read_sql and pivot", peer, 20)
        attached = f"sqlite:///{folder}/attached.db"
        command(
            "attach",
            "plant",
            theirs,
            "--table=readings",
            "--time=time",
            "--tag=tag",
            "--value=value",
            "--db",
            attached,
        )
        print(f"`triage` on that table, attached: {command('triage', '--db', attached)[0]:.1f} s", flush=True)


def large_files(folder):
    values = np.random.default_rng(0).normal(300, 10, (5000, 200)).round(2)
    rows, path, moment = [",".join(map(str, row)) for row in values], folder / "large.csv", END // 10**6
    path.write_text("time," + ",".join(f"T{n}" for n in range(200)) + "\n")
    for size in (10**8, 10**9):
        with path.open("a") as file:
            while file.tell() < size:
                file.writelines(f"{moment + index},{row}\n" for index, row in enumerate(rows))
                moment += len(rows)
        taken, peak = command("import", path, "--db", f"sqlite:///{folder}/{size}.db")
        print(f"`import` of {path.stat().st_size / 1e6:.0f} MB: {taken:.1f} s, {peak:.0f} MB", flush=True)


def run():
    with tempfile.TemporaryDirectory() as folder:
        beside_pandas(Path(folder))
        large_files(Path(folder))
