from contextlib import ExitStack

import distributed
import numpy as np
import pandas as pd
import pytest

from sensorsift.app.workflows import measuring
from tests import programs
from tests.app.test_watching import hot_room
from tests.plants import fleet, machine


def test_features_in_parts_equal_those_of_the_whole_group(sift, load, monkeypatch):
    frame = fleet(12, 600).add_suffix(" [°C]").rename(columns={"T12 [°C]": "T12 [bar]"})
    frame.iloc[100:150, :3] = frame.iloc[200:, 3:6] = frame.iloc[400:420] = np.nan
    load(frame, "--group", "all")
    whole = sift("features")
    monkeypatch.setattr(measuring, "VALUES_IN_A_PART", 3 * 600)
    assert sift("features") == whole
    assert len(whole.rows) == 9


@pytest.mark.parametrize("address", ["postgres"], indirect=True)
def test_a_cluster_gives_the_same_results_also_when_a_worker_is_killed(sift, load, tmp_path):
    load(pd.concat([machine(days=20, wear=8), hot_room().shift(19, "D")], axis=1, sort=True))
    commands = ("features", "findings", "trend")
    local = [sift(command, "--json").json for command in commands]
    scheduler = f"tcp://127.0.0.1:{programs.free_port()}"
    with ExitStack() as running:

        def start(*arguments, until):
            return running.enter_context(
                programs.running(
                    "dask", *arguments, "--no-dashboard", "--dashboard-address", "127.0.0.1:0", until=until
                )
            )

        start("scheduler", "--host", scheduler, until="Scheduler at")
        for _ in range(2):
            start(
                "worker",
                scheduler,
                "--host",
                "127.0.0.1",
                "--nthreads",
                1,
                "--no-nanny",
                "--local-directory",
                tmp_path,
                until="Registered to",
            )
        client = running.enter_context(distributed.Client(scheduler, set_as_default=False))
        assert [sift(command, "--json", "--scheduler", scheduler).json for command in commands] == local
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert min(done.values()) > 0

        def die_in_the_next_task(dask_worker):
            import os

            from sensorsift.app.workflows import trending

            trending.examine = lambda *_: os.kill(os.getpid(), 9)

        client.run(die_in_the_next_task, workers=list(done)[:1])
        assert sift("trend", "--json", "--scheduler", scheduler).json == local[2]
        assert len(client.nthreads()) == 1
