"""The package as a user gets it: outside the checkout, in an environment of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests import programs
from tests.plants import fleet

ROOT = Path(__file__).parents[1]


def uv(*arguments, **options):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True, **options)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A wheel, and a git repository of the files that this checkout tracks or would track."""
    folder = tmp_path_factory.mktemp("sources")
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    git = [
        "git",
        f"--git-dir={folder / 'repository.git'}",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
    ]
    for arguments in (["init", "--bare"], ["add", "."], ["commit", "-m", "Copy"]):
        tree = [f"--work-tree={ROOT}"] * (arguments[0] != "init")
        subprocess.run([*git, *tree, *arguments], check=True, cwd=ROOT, capture_output=True)
    return {
        "wheel": next(folder.glob("*.whl")).as_uri(),
        "git": f"git+{(folder / 'repository.git').as_uri()}",
    }


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("extras", ["", "[all]"])
def test_the_main_job_runs_from_another_folder(sources, source, extras, tmp_path, tmp_path_factory):
    python = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    uv(
        "pip",
        "install",
        "--python",
        python,
        "--constraint",
        ROOT / "constraints.txt",
        f"sensorsift{extras} @ {sources[source]}",
    )
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "SENSORSIFT"))
    }
    environment |= {
        "XDG_DATA_HOME": str(tmp_path),
        "HOME": str(tmp_path),
        "SENSORSIFT_DB": "sqlite:///plant.db",
    }

    def sift(*arguments, code=0):
        done = subprocess.run(
            [python.with_name("sensorsift"), *arguments],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stderr
        return done

    frame = fleet(8, 200).rename_axis("time")
    frame.iloc[100:, 2] -= 80
    frame.to_csv(tmp_path / "export.csv")
    sift("import", "export.csv")
    places = json.loads(sift("triage", "--json").stdout)["sensors"]
    assert max(places, key=lambda own: abs(own["pc1"]))["sensor"] == "T3"
    assert (
        'pip install ".[live]"' in sift("watch", "--mqtt", "no://where", "--topic", "t", code=2).stderr
    ) == (not extras)
    if (source, extras) == ("wheel", ""):
        with programs.running(
            "sensorsift",
            "serve",
            "--port",
            0,
            "--db",
            f"sqlite:///{tmp_path}/plant.db",
            until="Serving",
            python=python,
        ) as (_, line):
            for path in ("healthz", "assets/style.css", "_dash-layout", "login"):
                assert requests.get(line.split()[-1] + path, timeout=30).ok
