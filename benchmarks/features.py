"""The features of 1,440-point series, beside R's feasts and pycatch22. Times are for one series."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pycatch22

from benchmarks.measuring import END, command, compare, seconds, store
from sensorsift.analytics.features.extract import extract
from sensorsift.app.demo.pot_room import simulate_pot_room


def feasts(values):
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        np.savetxt(file.name, values, delimiter=",")
        script = Path(__file__).with_name("feasts.R")
        return float(subprocess.run(["Rscript", script, file.name], check=True, capture_output=True).stdout)


def run():
    small, large = (simulate_pot_room(END, 7, cells=cells, days=1, faulty=False) for cells in (10, 210))
    values = np.array([readings.values for readings in large.readings.values()]) + 273.15
    runs = [[seconds(lambda n=n: extract(values, 60, threads=n), 1) for n in (1, 2)] for _ in range(15)]
    one, two = np.min(runs, axis=0) / len(values)
    catch22 = seconds(lambda: [pycatch22.catch22_all(row.tolist()) for row in values[:100]]) / 100
    if shutil.which("Rscript"):
        compare("kernel, one thread", one, "feasts", feasts(values[:60]), 100)
    else:
        print("feasts is left out: put conda-forge's r-feasts on PATH.")
    compare("kernel, one thread", one, "pycatch22", catch22, 8)
    compare("kernel, two threads", two, "one thread", one, 1.7)
    times = []
    for plant in (small, large):
        with store(plant) as address:
            times.append(min(command("features", "--db", address)[0] for _ in range(4)))
    further = (times[1] - times[0]) / (len(large.readings) - len(small.readings))
    compare("`features`, each further series", further, "pycatch22", catch22, 5)
    print(
        f"`features` in all: {times[0]:.2f} s for {len(small.readings)}, {times[1]:.2f} s for {len(large.readings)}"
    )
