"""Commands that serve the dashboard."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from sensorsift.app.cli.commands import app, command
from sensorsift.app.cli.output import note

if TYPE_CHECKING:
    from sensorsift.app.workflows.workspace import Workspace

Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")]


@command("serve")
def serve(
    workspace: "Workspace",
    host: Annotated[str, Option(help="Any but a loopback address needs an account.")] = "127.0.0.1",
    port: Port = 8050,
    public_url: Annotated[
        str,
        Option(metavar="URL", envvar="SENSORSIFT_PUBLIC_URL", help="The address of a proxy in front of it."),
    ] = "",
) -> None:
    """Serve the dashboard."""
    from sensorsift.app.server import run

    run(workspace, host, port, lambda address: note(f"Serving {workspace.db.name} at {address}"), public_url)


@app.command()
def demo(
    port: Port = 8050,
    browser: Annotated[bool, Option(help="Open the dashboard in a browser.")] = True,
    live: Annotated[bool, Option(help="Add a reading to each sensor every minute.")] = True,
    db: Annotated[str | None, Option(metavar="URL", help="An empty store, if not the demo's own.")] = None,
    tz: Annotated[str | None, Option(metavar="ZONE", envvar="SENSORSIFT_TZ", help="Plant time.")] = None,
) -> None:
    """Serve a simulated plant from a store of its own."""
    note("Preparing the simulated plant...")
    import webbrowser
    from threading import Thread

    from sensorsift.app.demo.feed import Feed
    from sensorsift.app.demo.loading import open_demo
    from sensorsift.app.live.refresher import Schedule
    from sensorsift.app.live.watcher import Watcher
    from sensorsift.app.server import run

    workspace = open_demo(db, tz)
    watcher = Watcher(workspace, Schedule())
    watcher.add_feed("the simulated plant", Feed(workspace).take_in, 2)

    def announce(address: str) -> None:
        if live:
            watcher.start()
        note(f"Serving the simulated plant at {address}")
        if browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    try:
        run(workspace, "127.0.0.1", port, announce)
    finally:
        watcher.stop()
