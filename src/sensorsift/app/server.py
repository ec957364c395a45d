"""The web server: Dash behind waitress, for this computer alone."""

import ipaddress
import logging
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import dash
import flask
from waitress.server import create_server

from sensorsift.app import uploads
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.errors import BadInput, SensorsiftError
from sensorsift.store import settings
from sensorsift.store.files.limits import UPLOAD_BYTES

ASSETS = Path(__file__).parents[1] / "assets"
REQUEST_BYTES = 50 * 10**6


def create_app(workspace: Workspace, host: str = "127.0.0.1") -> dash.Dash:
    """Once in a process: Dash hands the pages' callbacks to the first app."""
    dash._dash_renderer._set_react_version("19.2.4")  # the Mantine components need it
    from sensorsift.app.pages import shell

    server = flask.Flask(__name__, static_folder=None)
    server.extensions["sensorsift"] = workspace
    server.config.update(
        TRUSTED_HOSTS=["localhost", "127.0.0.1", "[::1]", host],
        MAX_CONTENT_LENGTH=REQUEST_BYTES,
        COMPRESS_ALGORITHM=["zstd", "gzip"],
        COMPRESS_LEVEL=3,
    )
    server.before_request(_refuse_other_sites)
    server.add_url_rule("/healthz", "healthz", lambda: _health(workspace))
    server.add_url_rule("/upload", "upload", uploads.receive, methods=["PUT"])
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
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; script-src 'self' {' '.join(app.csp_hashes())}; style-src 'self' 'unsafe-inline'; "
            "img-src 'self' data: blob:; font-src 'self' data:; frame-ancestors 'none'"
        )
        return response

    return app


def _refuse_other_sites() -> None:
    """Reading `host` checks it against TRUSTED_HOSTS, which stops DNS rebinding."""
    host, origin = flask.request.host, flask.request.origin
    if origin and urlsplit(origin).netloc != host:
        flask.abort(403, "This request came from another site.")


def _health(workspace: Workspace) -> tuple[str, int]:
    try:
        settings.data_version(workspace.db)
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


def run(workspace: Workspace, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    if not _is_loopback(host):
        raise BadInput(
            f"sensorsift has no accounts, so it serves this computer alone, not {host}. Omit --host."
        )
    host = "127.0.0.1" if host == "localhost" else host
    app = create_app(workspace, host)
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
