"""The server's gate, over HTTP, as a browser or a script would meet it."""

import io
import json
import subprocess
import sys

import pytest
import requests

from sensorsift.app.workflows.users import add_account, change_account
from sensorsift.plant.accounts import Access
from sensorsift.store import settings
from sensorsift.store.database import Database
from tests import programs
from tests.app.test_databases import contents
from tests.plants import room

PASSWORD = "correct horse"
LIST_ROUTES = """
import json, sys
from sensorsift.app.server import create_app
from sensorsift.app.workflows.workspace import Workspace
rules = create_app(Workspace(sys.argv[1])).server.url_map.iter_rules()
print(json.dumps([[rule.rule, sorted(rule.methods)] for rule in rules]))
"""


@pytest.fixture
def site(address, workspace, load):
    load(room())
    for role in Access:
        add_account(workspace.db, role, role, PASSWORD)
    with programs.serving("serve", "--db", address, "--tz", "UTC") as (_, site):
        yield site


def log_in(site, name, password=PASSWORD, target=""):
    session = requests.Session()
    session.answer = session.post(
        f"{site}/login{target}", {"name": name, "password": password}, allow_redirects=False
    )
    return session


def calls(session, site):
    """For each callback and each of its inputs, a request with values that would make it act."""
    moment, query = 1_714_990_000_000_000, {"sensor": ["C1.T1"], "view": ["catalog"]}
    values = {
        "triage-picked": ["C2.T1"], "triage-suggested": ["C2.T1"], "triage-lasting": "7d", "handover-moment": moment,
        "handover-kind": "note", "event-time": "2024-05-06 01:00", "event-offered": {}, "data-zone": "Asia/Tokyo",
        "data-shifts": "07:00", "data-new-formula": "[C1.T1]", "traces-heir": "C1.T2", "event-end": None,
        "data-grid": [{"sensor": "C1.T1"}],
        "traces-shown": {"names": ["C1.T1"], "period": [moment, moment + 10**9]},
    }  # fmt: skip
    by_property = {"n_clicks": 1, "cellValueChanged": [{"rowId": "C1.T1", "colId": "unit", "value": "bar"}]}

    def filled(part, with_value=True):
        name, kind = part["id"], part["property"]
        usual = query if name.endswith(("query", "panel", "scope")) else "x" if kind == "value" else None
        value = {"value": by_property.get(kind, values.get(name, usual))} if with_value else {}
        if not name.startswith("{"):
            return {"id": name, "property": kind, **value}
        keys = {
            key: {"readmit": "C1.T1", "save": "sensor", "undo": 99}.get(key, 1) if own == ["ALL"] else own
            for key, own in json.loads(name).items()
        }
        one = {"id": keys, "property": kind, **value}
        return [one] if "ALL" in name else one

    for callback in session.get(f"{site}/_dash-dependencies").json():
        if not callback.get("clientside_function"):
            names = [] if callback.get("no_output") else callback["output"].strip(".").split("...")
            outputs = [
                filled(dict(zip(("id", "property"), name.rsplit(".", 1), strict=True)), False)
                for name in names
            ]
            inputs = [filled(part) for part in callback["inputs"]]
            first = inputs[0][0] if isinstance(inputs[0], list) else inputs[0]
            name = (
                first["id"]
                if isinstance(first["id"], str)
                else json.dumps(first["id"], separators=(",", ":"), sort_keys=True)
            )
            yield (
                name,
                {
                    "output": callback["output"],
                    "outputs": outputs if callback["output"].startswith("..") or not outputs else outputs[0],
                    "inputs": inputs,
                    "state": [filled(part) for part in callback["state"]],
                    "changedPropIds": [f"{name}.{first['property']}"],
                },
            )


def test_without_a_login_only_the_health_check_and_the_login_page_answer(site, address):
    routes = json.loads(
        subprocess.run([sys.executable, "-c", LIST_ROUTES, address], check=True, capture_output=True).stdout
    )
    paths = [
        (rule.partition("<")[0] + "style.css" * ("<" in rule), method)
        for rule, methods in routes
        for method in methods
    ]
    answers = {
        (path, method): requests.request(method, site + path, allow_redirects=False)
        for path, method in [*paths, ("/triage", "GET")]
    }
    assert len(answers) > 25
    assert {path for (path, _), answer in answers.items() if answer.status_code not in (302, 401)} == {
        "/healthz",
        "/login",
    }
    assert all(
        answer.headers["Location"].startswith("/login")
        for answer in answers.values()
        if answer.status_code == 302
    )
    every_call = list(calls(log_in(site, "viewer"), site))
    assert {
        requests.post(f"{site}/_dash-update-component", json=body).status_code for _, body in every_call
    } == {401}


def test_no_callback_lets_a_viewer_change_anything_though_the_same_calls_let_an_engineer(site, workspace):
    def walk(role):
        session = log_in(site, role)
        answers = {
            name: session.post(f"{site}/_dash-update-component", json=body)
            for name, body in calls(session, site)
        }
        return session, {name for name, answer in answers.items() if "needs the role" in answer.text}

    before = contents(workspace), settings.versions(workspace.db)
    viewer, refused = walk("viewer")
    assert (contents(workspace), settings.versions(workspace.db)) == before
    assert {"triage-next", "event-add", "data-grid", "data-go", "handover-add", "traces-rename"} <= refused
    assert viewer.put(f"{site}/upload?name=a.csv", b"x").status_code == 403
    assert walk("engineer")[1] == {"data-plant-save"}
    changed = {table for table, rows in contents(workspace).items() if rows != before[0][table]}
    assert {"sift_round", "sift_event", "sift_sensor", "sift_remark"} <= changed


def test_logins_are_throttled_end_with_a_change_and_lead_nowhere_else(site, workspace):
    session = log_in(site, "Admin", target="?next=//example.org")
    assert session.answer.headers["Location"] == "/"
    assert "HttpOnly" in session.answer.headers["Set-Cookie"]
    assert session.get(f"{site}/_dash-layout").status_code == 200
    for headers in (
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Referer": "https://example.org/"},
    ):
        assert {session.post(site + path, headers=headers).status_code for path in ("/logout", "/login")} == {
            403
        }
    change_account(workspace.db, "admin", None, "another password")
    assert session.get(f"{site}/_dash-layout").status_code == 401
    assert [log_in(site, "viewer", "wrong").answer.status_code for _ in range(6)] == [401] * 5 + [429]
    assert [log_in(site, name).answer.status_code for name in ("viewer", "engineer")] == [429, 303]


def test_a_running_server_closes_once_an_account_exists(address, sift, monkeypatch):
    with programs.serving("serve", "--db", address) as (_, site):
        assert requests.get(f"{site}/_dash-layout").status_code == 200
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"short\n{PASSWORD}\n"))
        assert "from 8 to" in sift("user", "add", "ann", "--role", "viewer", code=2).err
        sift("user", "add", "ann", "--role", "viewer")
        assert requests.get(f"{site}/_dash-layout").status_code == 401
        assert log_in(site, "ann").answer.status_code == 303


@pytest.mark.parametrize("options", [("--host", "0.0.0.0"), ("--public-url", "https://sift.example.org")])
def test_serving_others_without_an_account_is_refused_with_the_command(sift, options):
    assert "sensorsift user add" in sift("serve", *options, code=2).err


def test_behind_a_proxy_its_name_is_ours_and_the_cookie_is_for_tls_alone(address, workspace):
    add_account(workspace.db, "ann", Access.ADMIN, PASSWORD)
    with programs.serving("serve", "--db", address, "--public-url", "https://sift.example.org") as (_, site):
        headers = {"Host": "sift.example.org", "Origin": "https://sift.example.org"}
        answer = requests.post(
            f"{site}/login", {"name": "ann", "password": PASSWORD}, headers=headers, allow_redirects=False
        )
        assert "Secure" in answer.headers["Set-Cookie"]
        assert requests.get(f"{site}/login", headers={"Host": "other.example.org"}).status_code == 400


def test_a_backup_holds_neither_the_signing_key_nor_a_password(sift, workspace, tmp_path):
    add_account(workspace.db, "ann", Access.ADMIN, PASSWORD)
    sift("backup", tmp_path / "a.backup")
    key, content = settings.signing_key(workspace.db), (tmp_path / "a.backup").read_bytes()
    assert (key.encode() in content, PASSWORD.encode() in content, b"$argon2id$" in content) == (
        False,
        False,
        True,
    )
    assert settings.signing_key(Database(f"sqlite:///{tmp_path}/other.db")) != key
