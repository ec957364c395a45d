"""Files on their way from or to a browser. They wait in a temporary folder, each under a secret token."""

import re
import secrets
import shutil
import tempfile
import time
from functools import cache
from pathlib import Path

import flask

from sensorsift.app import access
from sensorsift.errors import BadInput
from sensorsift.plant.accounts import Access
from sensorsift.store.files.limits import UPLOAD_BYTES

KEPT_SECONDS = 6 * 3600
SPARE_BYTES = 10**9


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="sensorsift-", ignore_cleanup_errors=True)


def new_path(name: str) -> Path:
    """Its parent's name is its token."""
    root = Path(_folder().name)
    for old in root.iterdir():
        if old.stat().st_mtime < time.time() - KEPT_SECONDS:
            discard(old.name)
    folder = root / secrets.token_hex(16)
    folder.mkdir()
    # The name only has to be recognisable and keep its ending, which tells the format.
    return folder / (re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[-60:].strip(". ") or "upload")


def receive() -> tuple[str, int]:
    """The request's body is the file. Answers with a token for it."""
    access.require(Access.ENGINEER)
    request = flask.request
    request.max_content_length = UPLOAD_BYTES
    if (request.content_length or 0) + SPARE_BYTES > shutil.disk_usage(_folder().name).free:
        return "The server's disk has no room for this file.", 507
    path = new_path(request.args.get("name", ""))
    with path.open("wb") as file:
        shutil.copyfileobj(request.stream, file, 2**20)
    return path.parent.name, 200


def send() -> flask.Response:
    try:
        return flask.send_file(path_of(flask.request.args.get("token", "")), "application/octet-stream", True)
    except BadInput:
        flask.abort(404, "That file is no longer on the server. Make it again.")


def link_to(path: Path) -> str:
    return f"/download?token={path.parent.name}"


def path_of(token: str) -> Path:
    found = re.fullmatch(r"[0-9a-f]{32}", token) and next(Path(_folder().name, token).glob("*"), None)
    if not found:
        raise BadInput("The uploaded file is no longer on the server. Drop it again.")
    return found


def discard(token: str) -> None:
    if re.fullmatch(r"[0-9a-f]{32}", token):
        shutil.rmtree(Path(_folder().name, token), ignore_errors=True)
