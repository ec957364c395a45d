"""The web server: Dash behind waitress."""

import ipaddress
import logging
import re
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import dash
import flask
from waitress.server import create_server

from sensorsift.app import transfers
from sensorsift.app.access import Gate
from sensorsift.app.workflows.users import FIRST_ACCOUNT
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.errors import BadInput, SensorsiftError
from sensorsift.store import accounts, settings
from sensorsift.store.files.limits import UPLOAD_BYTES

ASSETS = Path(__file__).parents[1] / "assets"
REQUEST_BYTES = 50 * 10**6


def create_app(workspace: Workspace, host: str = "127.0.0.1", public_url: str = "") -> dash.Dash:
    """Once in a process: Dash hands the pages' callbacks to the first app."""
    dash._dash_renderer._set_react_version("19.2.4")  # the Mantine components need it
    from sensorsift.app.pages import shell

    server = flask.Flask(__name__, static_folder=None)
    server.extensions["sensorsift"] = workspace
    server.config.update(
        TRUSTED_HOSTS=_names_to_answer_to(host, public_url),
        MAX_CONTENT_LENGTH=REQUEST_BYTES,
        COMPRESS_ALGORITHM=["zstd", "gzip"],
        COMPRESS_LEVEL=3,
    )
    server.extensions["gate"] = Gate(
        server, workspace, is_shared=bool(public_url) or not _is_loopback(host), public_url=public_url
    )
    server.add_url_rule("/healthz", "healthz", lambda: _health(workspace))
    server.add_url_rule("/upload", "upload", transfers.receive, methods=["PUT"])
    server.add_url_rule("/download", "download", transfers.send)
    app = dash.Dash(
        server=server,  # type: ignore[arg-type]
        assets_folder=str(ASSETS),
        title="sensorsift",
        update_title="",
        compress=True,
        suppress_callback_exceptions=True,
        on_error=_show_error,
        enable_mcp=False,
        add_log_handler=False,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = shell.layout()

    @server.after_request
    def confine(response: flask.Response) -> flask.Response:
        if not flask.request.path.startswith(("/_dash-component-suites/", "/assets/")):
            response.headers["Cache-Control"] = "no-store"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; script-src 'self' {' '.join(app.csp_hashes())}; style-src 'self' 'unsafe-inline'; "
            "img-src 'self' data: blob:; font-src 'self' data:; frame-ancestors 'none'; form-action 'self'"
        )
        return response

    return app


def _names_to_answer_to(host: str, public_url: str) -> list[str] | None:
    """On a network the server cannot know its names unless it is told. There every request needs a login."""
    if not (public_url or _is_loopback(host)):
        return None
    return ["localhost", "127.0.0.1", "[::1]", host, *filter(None, [urlsplit(public_url).hostname])]


def _health(workspace: Workspace) -> tuple[str, int]:
    try:
        settings.versions(workspace.db)
    except SensorsiftError:
        return "The database cannot be reached.\n", 503
    return "ok\n", 200


def _show_error(error: Exception) -> None:
    from sensorsift.app.pages.wiring import tell

    if not isinstance(error, SensorsiftError):
        logging.getLogger("sensorsift").exception("A page failed.")
    tell(
        str(error) if isinstance(error, SensorsiftError) else "That failed. The server's log says why.",
        failed=True,
    )


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def run(
    workspace: Workspace, host: str, port: int, on_ready: Callable[[str], None], public_url: str = ""
) -> None:
    if public_url and not re.fullmatch(r"https?://[\w.-]+(:\d+)?/?", public_url):
        raise BadInput(f'"{public_url}" is not an address such as https://sift.example.org, without a path.')
    if (public_url or not _is_loopback(host)) and not accounts.accounts(workspace.db):
        raise BadInput(f"Serving other computers needs an account. Make one with `{FIRST_ACCOUNT}`.")
    host = "127.0.0.1" if host == "localhost" else host
    app = create_app(workspace, host, public_url)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = create_server(
            app.server,
            host=host,
            port=port,
            threads=8,
            max_request_body_size=UPLOAD_BYTES,
            ident="sensorsift",
        )
    except OSError as error:
        raise BadInput(
            f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
        ) from error
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    on_ready(f"http://{f'[{host}]' if ':' in host else host}:{server.effective_port}/")  # type: ignore[union-attr]
    server.run()
