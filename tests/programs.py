"""Find the real programs that tests run against. `python -m tests.programs NAME` fails if one is missing."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Thread

import pytest

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
TIMESCALE_ROOT = Path("/var/tmp/sensorsift-timescaledb")


def postgresql():
    """The folder of the server's programs."""
    packaged = (
        "usr/lib/postgresql/*",
        "usr/pgsql-*",
        "opt/homebrew/opt/postgresql*",
        "usr/local/opt/postgresql*",
    )
    found = [path for pattern in packaged for path in sorted(Path("/").glob(f"{pattern}/bin/initdb"))]
    initdb = shutil.which("initdb") or next(reversed(found), None)
    return initdb and Path(initdb).parent


def timescaledb():
    """The root folder of a system that has the extension: this one, or the Debian 13 that `make test` sets up."""
    roots = [Path("/"), *[TIMESCALE_ROOT] * IS_ROOT]
    return next(
        (root for root in roots if any(root.glob("usr/share/postgresql/*/extension/timescaledb.control"))),
        None,
    )


def chromium():
    on_path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if on_path:
        return on_path
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
    return own if Path(own).exists() else None


def mosquitto():
    return shutil.which(
        "mosquitto", path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin:/opt/homebrew/sbin"
    )


REMEDIES = {
    mosquitto: "Mosquitto is missing: `apt install mosquitto`, or `brew install mosquitto`.",
    timescaledb: "TimescaleDB is missing: `apt install postgresql-17-timescaledb`, or run `make test` as root.",
    postgresql: "PostgreSQL is missing: `apt install postgresql`, `brew install postgresql@17`, or put initdb on PATH.",
    chromium: "Chromium is missing: `apt install chromium`, or `.venv/bin/playwright install chromium`.",
}


def need(program):
    return program() or (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(REMEDIES[program])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class PostgresServer:
    """A throwaway server on loopback. PostgreSQL refuses to run as root, so root runs it as nobody."""

    def __init__(self, programs, folder, root=None):
        """With a `root`, it has TimescaleDB, and the other paths lie within that root."""
        self.programs, self.folder, self.root, self.port = programs, folder, root, free_port()
        self.databases = 0

    def run(self, program, *arguments):
        as_nobody = ["chroot", "--userspec=nobody:nogroup", self.root] if IS_ROOT and self.root else []
        user = "nobody" if IS_ROOT and not as_nobody else None
        command = [*as_nobody, self.programs / program, *arguments]
        environment = os.environ | {"LC_ALL": "C"}
        subprocess.run(command, check=True, user=user, cwd="/", stdout=subprocess.DEVNULL, env=environment)

    def create(self):
        self.run(
            "initdb", "-D", self.folder, "-U", "sift", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )

    def start(self):
        settings = "-c shared_preload_libraries=timescaledb -c timescaledb.telemetry_level=off" * bool(
            self.root
        )
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c timezone=Asia/Kathmandu {settings}"
        self.run("pg_ctl", "start", "-w", "-D", self.folder, "-l", f"{self.folder}/log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "-w", "-D", self.folder, "-m", "immediate")

    def address(self, database):
        return f"postgresql://sift@127.0.0.1:{self.port}/{database}"

    def sql(self, database, statement):
        import psycopg2

        connection = psycopg2.connect(self.address(database))
        connection.autocommit = True
        with closing(connection), connection.cursor() as cursor:
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        self.databases += 1
        self.sql("postgres", f"CREATE DATABASE plant{self.databases}")
        if self.root:
            self.sql(f"plant{self.databases}", "CREATE EXTENSION timescaledb")
        return self.address(f"plant{self.databases}")


@contextmanager
def running_postgresql(with_timescaledb=False):
    root = need(timescaledb) if with_timescaledb else None
    with tempfile.TemporaryDirectory(dir=root and root / "tmp") as folder:
        if IS_ROOT:
            shutil.chown(folder, "nobody")
        if root:
            version = max(root.glob("usr/share/postgresql/*/extension/timescaledb.control")).parents[1].name
            server = PostgresServer(
                Path(f"/usr/lib/postgresql/{version}/bin"), f"/tmp/{Path(folder).name}", root
            )
        else:
            server = PostgresServer(need(postgresql), folder)
        server.create()
        server.start()
        try:
            yield server
        finally:
            server.stop()


def eventually(condition, seconds=90):
    """What the condition gives, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return result


class Mosquitto:
    """A broker on loopback that saves every change, so that it can be killed."""

    def __init__(self, folder, *settings, saves=True):
        self.port, self.file = free_port(), folder / "mosquitto.conf"
        saving = (
            "persistence true",
            f"persistence_location {folder}/",
            "autosave_on_changes true",
            "autosave_interval 1",
        )
        own = (f"user {getpass.getuser()}", "log_dest none", "max_queued_messages 1000000", *saving * saves)
        self.file.write_text(
            "\n".join((*own, f"listener {self.port} 127.0.0.1", *(settings or ["allow_anonymous true"]), ""))
        )

    def __enter__(self):
        self.process = subprocess.Popen([need(mosquitto), "-c", self.file])
        eventually(self._answers)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def publish(self, payloads, topic="plant/readings", prepare=lambda client: None):
        """Returns once the broker has taken them all."""
        from paho.mqtt import client as mqtt

        client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        prepare(client)
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        for receipt in [client.publish(topic, payload, qos=1) for payload in payloads]:
            receipt.wait_for_publish(60)
        client.disconnect()
        client.loop_stop()


@contextmanager
def running(*arguments, until, python=sys.executable, **environment):
    """Run a command until it has logged a line that holds `until`. Yields the process and that line."""
    command = [python, "-m", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        echo = None
        try:
            line = next(line for line in process.stderr if until in line or print(line, file=sys.stderr))
            echo = Thread(target=sys.__stderr__.writelines, args=[process.stderr], daemon=True)
            echo.start()
            yield process, line
        finally:
            process.terminate()
            process.wait()
            if echo:
                echo.join(5)


@contextmanager
def serving(*arguments, **environment):
    """Run `sensorsift serve` or `demo` on a free port. Yields the process and its address."""
    with running("sensorsift", *arguments, "--port", "0", until="Serving", **environment) as (process, line):
        yield process, line.split()[-1].rstrip("/")


@contextmanager
def running_chromium():
    """With WebGL off, as on a remote desktop."""
    path = need(chromium)
    from playwright.sync_api import sync_playwright

    flags = [
        "--disable-3d-apis",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


if __name__ == "__main__":
    sys.exit(not globals()[sys.argv[1]]())
