"""The manual's examples run.

`sh` and `python` blocks are run. `console` blocks need a server or another computer, so only their options are checked.
A fence that names a file becomes that file, and `json` lines are sent as messages.
"""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.main import get_command

from sensorsift.app.cli.commands import app
from sensorsift.app.demo.hydro import simulate_hydro
from sensorsift.app.demo.loading import store_simulations
from sensorsift.app.demo.pot_room import simulate_pot_room
from sensorsift.app.workflows.workspace import Workspace
from tests.app.test_messages import send
from tests.plants import fleet

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
END = pd.Timestamp("2024-06-01T00:00Z").value // 1000


def blocks(page):
    return re.findall(r"^```(\w*) ?(\S*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture(scope="module")
def example_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("manual") / "plant.db"
    workspace = Workspace(f"sqlite:///{path}", "UTC")
    store_simulations(workspace, simulate_hydro(END, days=31), simulate_pot_room(END, cells=6, days=1))
    workspace.db.close()
    return path


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, example_store, tmp_path, sift, monkeypatch):
    shutil.copy(example_store, tmp_path / "plant.db")
    monkeypatch.chdir(tmp_path)
    fleet(6, 300).rename_axis("time").to_csv("export.csv")
    samples = pd.DataFrame(np.random.default_rng(0).lognormal(size=(40, 3)), columns=["H2", "CH4", "wear"])
    samples.assign(fault=["arc", "heat"] * 20).to_csv("gases.csv", index=False)
    for language, name, text in blocks(page):
        assert language in ("sh", "console", "toml", "csv", "python", "json", "text"), text
        if name:
            Path(name).write_text(text, "utf-8")
        elif language == "python":
            exec(text, {})
        elif language == "json":
            workspace = Workspace(f"sqlite:///{tmp_path / 'plant.db'}")
            assert send(workspace, *map(json.loads, text.splitlines())) == []
            workspace.db.close()
        for line in text.replace("\\\n", " ").splitlines() if language in ("sh", "console") else ():
            program, *arguments = shlex.split(line, comments=True) or [""]
            if language == "sh":
                assert program == "sensorsift"
                sift(*arguments)
            elif program == "sensorsift":
                command = get_command(app)
                while hasattr(command, "commands"):
                    command = command.commands[arguments.pop(0)]
                command.make_context("sensorsift", arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings]


def test_every_command_is_listed():
    listed = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert [name for name in get_command(app).commands if f"`{name}`" not in listed] == []
