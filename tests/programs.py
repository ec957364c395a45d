"""Find the real programs that tests run against. `python -m tests.programs NAME` fails if one is missing."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import pytest

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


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


def chromium():
    on_path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if on_path:
        return on_path
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
    return own if Path(own).exists() else None


REMEDIES = {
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

    def __init__(self, programs, folder):
        self.programs, self.folder, self.port = programs, folder, free_port()
        self.databases = 0

    def run(self, program, *arguments):
        user = "nobody" if IS_ROOT else None
        subprocess.run(
            [self.programs / program, *arguments], check=True, user=user, cwd="/", stdout=subprocess.DEVNULL
        )

    def create(self):
        self.run(
            "initdb", "-D", self.folder, "-U", "sift", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )

    def start(self, settings=""):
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
        connection.cursor().execute(statement)
        connection.close()

    def new_database(self):
        self.databases += 1
        self.sql("postgres", f"CREATE DATABASE plant{self.databases}")
        return self.address(f"plant{self.databases}")


@contextmanager
def running_postgresql():
    with tempfile.TemporaryDirectory() as folder:
        if IS_ROOT:
            shutil.chown(folder, "nobody")
        server = PostgresServer(need(postgresql), folder)
        server.create()
        server.start()
        try:
            yield server
        finally:
            server.stop()


@contextmanager
def serving(*arguments, **environment):
    """Run `sensorsift serve` or `demo` on a free port. Yields the process and its address."""
    command = [sys.executable, "-m", "sensorsift", *arguments, "--port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            line = next(line for line in process.stderr if line.startswith("Serving") or print(line))
            Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
            yield process, line.split()[-1].rstrip("/")
        finally:
            process.terminate()
            process.wait()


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
