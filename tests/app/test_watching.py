import json
import subprocess
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from zoneinfo import ZoneInfo

import numpy as np
import psutil

from sensorsift.app.demo.feed import Feed
from sensorsift.app.demo.hydro import simulate_hydro
from sensorsift.app.demo.loading import store_simulations
from sensorsift.app.live import folder as folders
from sensorsift.app.live.analyses import Analyses
from sensorsift.app.workflows.importing import Request
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.time import MINUTE
from sensorsift.store.compaction import compact
from sensorsift.store.database import now
from sensorsift.store.files.options import ReadOptions
from tests import programs
from tests.app.test_messages import send
from tests.plants import machine, room
from tests.programs import Mosquitto, eventually

START = 1_714_996_800


def watching(address, *options, until="Watching", **environment):
    return programs.running(
        "sensorsift", "watch", "--db", address, "--tz", "UTC", *options, until=until, **environment
    )


def messages(numbers):
    return [json.dumps({"sensor": f"T{n % 4}", "time": START + n // 4, "value": n}) for n in numbers]


def test_nothing_is_lost_or_doubled_when_watcher_broker_and_database_are_killed(tmp_path):
    with programs.running_postgresql() as database, Mosquitto(tmp_path) as broker:
        address = database.new_database()
        workspace = Workspace(address)
        options = ("--mqtt", f"mqtt://127.0.0.1:{broker.port}", "--topic", "plant/#", "--every", "2s")

        def values():
            snapshot = workspace.snapshot()
            return sorted(value for own in snapshot.read(snapshot.sensors) for value in own.values)

        with watching(address, *options, until="Subscribed") as (watcher, _):
            broker.publish(messages(range(100)))
            eventually(lambda: len(values()) == 100)
            helpers = psutil.Process(watcher.pid).children()
            database.stop()  # so the next ones are delivered, and cannot be stored
            broker.publish(messages(range(100, 200)))
            time.sleep(1)
            watcher.kill()
            database.start()
        broker.publish(messages(range(200, 300)))
        with watching(address, *options, until="Subscribed"):
            broker.publish([*messages(range(300, 400)), "garbage"])
            broker.__exit__()
            broker.__enter__()
            broker.publish(messages(range(400, 500)))
            database.stop()
            broker.publish(messages([*range(500, 600), *range(50)]))
            database.start()
            broker.publish(messages([600]))
            eventually(lambda: 600 in values())
        assert values() == list(range(601))
        compact(workspace.db)
        assert database.sql(address.rpartition("/")[2], "SELECT sum(count) FROM sift_block") == [(601,)]
        eventually(lambda: not any(own.is_running() and own.status() != "zombie" for own in helpers))
        workspace.db.close()


def test_tls_and_a_password_are_checked_and_never_shown(tmp_path, sift, address, monkeypatch):
    key, certificate, passwords = (tmp_path / name for name in ("key", "certificate", "passwords"))
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    programs.need(programs.mosquitto)
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "sift", "s3cret"], check=True)
    with Mosquitto(
        tmp_path, f"keyfile {key}", f"certfile {certificate}", f"password_file {passwords}"
    ) as broker:
        options = ("--mqtt", f"mqtts://sift:wrong-one@127.0.0.1:{broker.port}", "--topic", "#")
        assert "--ca-file" in sift("watch", *options, code=2).err
        options += ("--ca-file", certificate)
        with watching(address, *options, until="refuses") as (watcher, line):
            assert watcher.wait() == 2
            assert "wrong-one" not in line
        with watching(address, *options, until="Subscribed", SENSORSIFT_MQTT_PASSWORD="s3cret"):
            broker.publish(
                messages([7]), prepare=lambda c: (c.tls_set(certificate), c.username_pw_set("sift", "s3cret"))
            )
            eventually(lambda: "T3" in sift("catalog").out)
            assert "is alive" in sift("status").out
    assert "was stopped" in sift("status").out


def test_a_half_written_file_waits_and_a_bad_one_is_set_aside(workspace, sift, tmp_path, monkeypatch):
    drop = tmp_path / "drop"
    drop.mkdir()
    monkeypatch.setattr(folders, "SETTLED", 0)
    folder = folders.Folder(workspace, drop, Request([], ReadOptions(ZoneInfo("UTC"))))

    def values():
        folder.take_in()
        plant = workspace.snapshot()
        return [value for own in plant.read(plant.sensors) for value in own.values]

    (drop / "bad.csv").write_text("time,A\n03.04.2024 06:00,1\n")
    (drop / "later.csv.part").write_text("time,A\n2024-05-07 06:00,1\n")
    (drop / "book.xlsx").write_bytes(b"PK\x03\x04")
    (drop / "a.csv").write_text("time,A\n2024-05-06 06:00,12")
    assert values() == []
    with (drop / "a.csv").open("a") as file:
        print("3.5", file=file, flush=True)
        assert values() == [] or not Path("/proc").exists()
    assert values() == [123.5]
    with (drop / "a.csv").open("a") as file:
        print("2024-05-06 06:01,7", file=file)
    assert values() == [123.5, 7]
    assert "--dayfirst" in (drop / "rejected" / "bad.csv.reason.txt").read_text()
    assert (drop / "book.xlsx").exists()
    monkeypatch.setattr(folders, "LINGER", 0)
    monkeypatch.setattr(folders, "PATIENCE", 0)
    folder.take_in()
    assert sorted(path.name for path in drop.iterdir()) == ["done", "later.csv.part", "rejected"]
    assert "2 set aside" in sift("status").out


def hot_room():
    frame = room()
    frame.iloc[1000:, 2:6] += np.outer(1 - np.exp(-np.arange(440) / 150), (25, 50, 45, 20))
    return frame.add_suffix(" [°C]").rename_axis("time").round(2)


def test_a_stream_with_late_and_repeated_readings_gives_the_results_of_an_import(
    workspace, sift, load, tmp_path
):
    frame = machine(days=20, wear=8)
    frame.iloc[-60:, 2] = frame.iloc[-61, 2]
    names = [column.rstrip("]").split(" [") for column in frame]
    rows = [
        [
            {"sensor": name, "unit": unit, "time": str(time), "value": value}
            for (name, unit), value in zip(names, row, strict=True)
        ]
        for time, row in zip(frame.index, frame.to_numpy().tolist(), strict=True)
    ]
    wrong = [[own | {"value": 0} for own in row] for row in rows[900:950]]
    analyses = Analyses(workspace, 0, alerts=False)
    for part in (rows[:900], wrong, rows[1500:], rows[2000:2100], rows[900:1500]):
        for first in range(0, len(part), 200):
            send(workspace, *part[first : first + 200])
        compact(workspace.db)
        analyses.findings(), analyses.trends()
    live, other = sift("status", "--json").json, ("--db", f"sqlite:///{tmp_path / 'batch.db'}")
    load(frame, *other)
    assert sift("export").out == sift("export", *other).out
    findings, trend = (
        sift("findings", "--json", *other).json["findings"],
        sift("trend", "--json", *other).json["sensors"][0],
    )
    assert (
        [(own["kind"], own["since"]) for own in live["findings"]]
        == [(own["kind"], own["since"]) for own in findings]
        != []
    )
    assert (live["trends"][0]["verdict"], live["trends"][0]["slope_per_day"]) == (
        "rising",
        trend["slope_per_day"],
    )
    window = sift("segment", "Bearing", "--json", *other).json["windows"][-2]
    assert {"sensor": "Bearing", **{key: window[key] for key in ("start", "end", "condition")}} in live[
        "windows"
    ]


def test_an_urgent_finding_is_posted_once_through_a_failure_and_a_restart(address, sift, tmp_path):
    posts = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(503 if len(posts) == 1 else 200)
            self.end_headers()

    drop, frame = tmp_path / "drop", hot_room()
    drop.mkdir()
    with HTTPServer(("127.0.0.1", 0), Hook) as hook:
        Thread(target=hook.serve_forever, daemon=True).start()
        options = (
            "--folder",
            drop,
            "--every",
            "1s",
            "--webhook",
            f"http://127.0.0.1:{hook.server_port}/secret",
        )
        for number, part in enumerate((frame[:1400], frame[1400:])):
            with watching(address, *options):
                part.to_csv(drop / f"{number}.csv")
                end = f"{part.index[-1]:%Y-%m-%dT%H:%M}"
                eventually(
                    lambda end=end: (
                        (sift("status", "--json").json["end"] or "").startswith(end) and len(posts) >= 2
                    )
                )
                time.sleep(3 * number)
        hook.shutdown()
    refused, accepted = posts
    assert refused == accepted
    assert accepted["finding"]["kind"] == "hot spot"


def test_the_demo_feeds_its_own_sensors_up_to_now(workspace, load):
    load(room()[["C1.T1"]])
    end = (now() // MINUTE - 90) * MINUTE
    store_simulations(workspace, simulate_hydro(end + MINUTE, days=1))
    Feed(workspace).take_in()
    snapshot = workspace.snapshot()
    own, air = snapshot.read([snapshot.sensor("C1.T1"), snapshot.sensor("Ambient")])
    assert len(own) == 1440
    assert air.times[-1] >= end + 90 * MINUTE
    assert set(np.diff(air.times)) == {MINUTE}
    assert np.abs(np.diff(air.values)).max() < 0.5


def test_a_growing_log_is_read_by_whole_lines_and_undoes_no_correction(
    workspace, sift, tmp_path, monkeypatch
):
    (drop := tmp_path / "drop").mkdir()
    (drop / "loop").symlink_to(drop / "loop")

    def values(folder):
        folder.take_in()
        return [row["value"] for row in sift("export").rows]

    def restarted():
        return folders.Folder(workspace, drop, Request([], ReadOptions(ZoneInfo("UTC"))))

    folder, log = restarted(), drop / "log.csv"
    log.write_text("time,A\n2024-05-06 06:00,999\n")
    folder.take_in()
    folder._seen[log].waits_since -= folders.PATIENCE
    log.write_text(log.read_text() + "2024-05-06 06:01,1")
    assert values(folder) == ["999"]
    send(workspace, {"sensor": "A", "time": "2024-05-06T06:00Z", "value": 9})
    log.write_text(log.read_text() + "0\n")
    monkeypatch.setattr(folders, "SETTLED", 0)
    assert values(restarted()) == values(restarted()) == ["9", "10"]
