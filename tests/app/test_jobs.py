import time

from sensorsift.app import jobs
from sensorsift.app.workflows import trending
from tests.plants import fleet


def sleeper(snapshot, seconds, progress):
    time.sleep(seconds)
    return len(snapshot.sensors)


def test_abandoned_jobs_give_way_to_one_that_a_page_waits_for(workspace, monkeypatch):
    monkeypatch.setattr(jobs, "ABANDONED_AFTER", 0)
    snapshot = workspace.snapshot()
    abandoned = [jobs.start(object(), snapshot, sleeper, 600, small=False) for _ in range(3)]
    time.sleep(0.2)
    wanted = jobs.start(object(), snapshot, sleeper, 0, small=False)
    assert wanted.wait(90)
    assert (wanted.result, wanted.error) == (0, None)
    assert [job.wait(30) and str(job.error) for job in abandoned] == ["Cancelled."] * 3


def test_trends_in_processes_equal_those_in_threads(sift, load, monkeypatch):
    load(fleet(6, 3000))
    in_threads = sift("trend", "--json")
    monkeypatch.setattr(trending, "MANY_SENSORS", 1)
    assert sift("trend", "--json").out == in_threads.out
