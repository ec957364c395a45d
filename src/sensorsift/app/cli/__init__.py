"""The `sensorsift` command. Each command imports what it needs when it runs, so that it starts fast."""

import gc
import logging
import os
import sys

from sensorsift.app.cli import (  # noqa: F401 (importing registers their commands)
    analysis,
    data,
    generating,
    health,
    preparing,
    serving,
    shifts,
    stores,
    trends,
    watching,
)
from sensorsift.app.cli.commands import app
from sensorsift.app.cli.output import note
from sensorsift.errors import BadInput, SensorsiftError


def main() -> None:
    # Idle BLAS threads would spin against our own, and our matrices are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # by default the collector takes a fifth of the time of our imports
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
    logging.basicConfig(format="%(message)s")
    logging.getLogger("sensorsift").setLevel(logging.INFO)
    try:
        app(prog_name="sensorsift", windows_expand_args=False)
    except SensorsiftError as error:
        note(str(error))
        sys.exit(2 if isinstance(error, BadInput) else 1)
