"""Run the named benchmarks, or all. Each times sensorsift beside its peers, in one run, on seeded data."""

import importlib
import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does
NAMES = ("features", "triage", "trends", "store", "traces", "findings", "health", "prepare", "learning")

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    importlib.import_module(f"benchmarks.{name}").run()
