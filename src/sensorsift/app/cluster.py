"""Run a snapshot's work on a Dask cluster. Its workers read the store themselves."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput, SensorsiftError, require_extra

WAIT_SECONDS = 15


@contextmanager
def on_cluster(snapshot: Snapshot, scheduler: str) -> Iterator[Snapshot]:
    """Without a scheduler, the work stays here."""
    if not scheduler:
        yield snapshot
        return
    require_extra("cluster", "--scheduler")
    import distributed

    try:
        client = distributed.Client(scheduler, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise BadInput(
            f"No Dask scheduler answers at {scheduler}: {error}. Name one as tcp://host:8786."
        ) from error

    def wait_for_a_worker() -> None:
        try:
            client.wait_for_workers(1, timeout=2 * WAIT_SECONDS)
        except TimeoutError:
            raise SensorsiftError(
                f"The cluster has no workers. Start some with `dask worker {scheduler}`."
            ) from None

    def result_of(future: distributed.Future) -> Any:
        while True:
            try:
                return future.result(timeout=WAIT_SECONDS)
            except TimeoutError:
                wait_for_a_worker()
            except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
                raise SensorsiftError(f"The cluster could not finish: {error}") from error

    def spread(work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Dask gives the work of a worker that dies to another."""
        futures = client.map(_run, [pickle.dumps(partial(work, item)) for item in items], pure=False)
        while futures:
            yield result_of(futures.pop(0))

    with client:
        wait_for_a_worker()
        snapshot.cluster = spread
        try:
            yield snapshot
        finally:
            snapshot.cluster = None


def _run(task: bytes) -> Any:
    """It travels as bytes, because the scheduler would unpack anything else, and so open the store."""
    return pickle.loads(task)()
