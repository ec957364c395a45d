"""Timing, peak memory and reporting."""

import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from sensorsift.app.demo.loading import store_simulations
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.time import DAY

END = 19_850 * DAY


def seconds(work, repeats=5):
    """The best of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command(*arguments):
    """Run `sensorsift`. Returns its seconds and its peak memory in MB."""
    return python("-m", "sensorsift", *arguments)


def python(*arguments):
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.01)
        log.seek(0)
        assert process.returncode == 0, log.read()
    return time.perf_counter() - start, peak


def peak_megabytes(pid):
    """Linux keeps the high-water mark; elsewhere the caller must sample."""
    status = Path(f"/proc/{pid}/status")
    if status.exists():
        return (
            max([int(line.split()[1]) for line in status.read_text().splitlines() if "VmHWM" in line] or [0])
            / 1000
        )
    return psutil.Process(pid).memory_info().rss / 1e6


@contextmanager
def store(*simulations, address=None):
    """The address of a store that holds these simulations."""
    with tempfile.TemporaryDirectory() as folder:
        address = address or f"sqlite:///{folder}/plant.db"
        workspace = Workspace(address, "UTC")
        with closing(workspace.db):
            store_simulations(workspace, *simulations)
        yield address


def show(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def compare(what, ours, peer_name, peer, target=None):
    goal = f" (target {target})" if target else ""
    print(
        f"{what}: {show(ours)}; {peer_name}: {show(peer)}; {peer / ours:.3g} times as fast{goal}", flush=True
    )
