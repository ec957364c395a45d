"""Run the named benchmarks, or all. Each times sensorsift beside its peers, in one run, on seeded data."""

import importlib
import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does
NAMES = "features triage trends rivals learning store traces findings health prepare generation live walk"

if __name__ == "__main__":
    for name in sys.argv[1:] or NAMES.split():
        print(f"\n## {name}", flush=True)
        importlib.import_module(f"benchmarks.{name}").run()
