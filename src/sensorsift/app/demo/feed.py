"""Keep the simulated plant going, by playing its last hour backwards and forwards."""

import numpy as np

from sensorsift.app.demo.loading import SOURCE
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.readings import Readings
from sensorsift.plant.time import HOUR, MINUTE, Period
from sensorsift.store import batches
from sensorsift.store.database import now


class Feed:
    def __init__(self, workspace: Workspace) -> None:
        snapshot = workspace.snapshot()
        simulated = batches.sensors_from(workspace.db, SOURCE)
        sensors = [sensor for sensor in snapshot.sensors if sensor.id in simulated]
        self._workspace = workspace
        self._turn = self._last = max(snapshot.newest(sensors).values(), default=now())
        hour = snapshot.read(sensors, Period(self._turn - HOUR, self._turn + 1))
        self._hour = {sensor.id: own for sensor, own in zip(sensors, hour, strict=True) if len(own)}

    def take_in(self) -> None:
        times = np.arange(self._last + MINUTE, now() + 1, MINUTE)
        if not len(times):
            return
        back = HOUR - np.abs((times - self._turn) % (2 * HOUR) - HOUR)
        with batches.Batch(self._workspace.db, SOURCE, self._workspace.user, live=True) as batch:
            for id_, own in self._hour.items():
                rows = np.minimum(own.times.searchsorted(self._turn - back), len(own) - 1)
                batch.add(id_, Readings(times, own.values[rows], own.quality[rows]))
            batch.publish({}, {})
        self._last = int(times[-1])
