"""How hot loops are compiled and spread over the cores.

Kernels are serial and release the GIL, and a thread pool runs them side by side. Numba's own
`parallel=True` can abort the process when two of the server's threads enter it at once.
"""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Kernel = TypeVar("Kernel", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


COMPILING = "Compiling for this computer. It takes some seconds, once."


class _CompileNotice(event.Listener):
    """The first run after an install compiles for some seconds, which must not look like a hang."""

    under_way = 0
    was_told = False

    def on_start(self, _: object) -> None:
        if not self.was_told:
            logging.getLogger("sensorsift").info(COMPILING)
        self.under_way, self.was_told = self.under_way + 1, True

    def on_end(self, _: object) -> None:
        self.under_way -= 1


_notice = _CompileNotice()
event.register("numba:compile", _notice)


def is_compiling() -> bool:
    return _notice.under_way > 0


def kernel(function: Kernel) -> Kernel:
    """Compile with exact IEEE arithmetic, and keep the machine code on disk."""
    return cast(Kernel, numba.njit(function, cache=True, nogil=True, error_model="numpy"))


def summing_kernel(function: Kernel) -> Kernel:
    """As `kernel`, but sums may be reordered, which lets the compiler vectorise them."""
    flags = {"reassoc", "contract"}
    return cast(Kernel, numba.njit(function, cache=True, nogil=True, error_model="numpy", fastmath=flags))


def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item], threads: int = CORES) -> list[Result]:
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))
