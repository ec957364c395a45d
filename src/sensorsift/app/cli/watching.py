"""The commands that run the watcher, and ask how it is doing."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sensorsift.app.cli.commands import AsJson, command
from sensorsift.app.cli.data import (
    DayFirst,
    Decimal,
    Encoding,
    Keys,
    MonthFirst,
    QualityOption,
    YearFirst,
    date_order,
)
from sensorsift.app.cli.output import note, print_json, say
from sensorsift.errors import BadInput, require_extra
from sensorsift.plant.time import ALL_TIME, iso, parse_duration
from sensorsift.store.files.options import ReadOptions

if TYPE_CHECKING:
    from sensorsift.app.workflows.workspace import Workspace


@command("watch")
def watch(
    workspace: "Workspace",
    folder: Annotated[
        Path | None, Option(metavar="DIR", help="Import the files that are dropped here.")
    ] = None,
    mqtt: Annotated[
        str,
        Option(
            metavar="URL",
            envvar="SENSORSIFT_MQTT",
            help="mqtt://host or mqtts://user@host. The password is in SENSORSIFT_MQTT_PASSWORD.",
        ),
    ] = "",
    topic: Annotated[
        list[str] | None,
        Option(metavar="T", envvar="SENSORSIFT_TOPIC", help="Such as plant/#. Can be repeated."),
    ] = None,
    ca_file: Annotated[
        Path | None, Option(metavar="FILE", help="The broker's authority, if not a public one.")
    ] = None,
    client_id: Annotated[str, Option(help="The name under which the broker keeps our messages.")] = "",
    webhook: Annotated[
        str, Option(metavar="URL", envvar="SENSORSIFT_WEBHOOK", help="Post each new urgent finding here.")
    ] = "",
    every: Annotated[
        str, Option(metavar="DURATION", help="How often to refresh findings and health.")
    ] = "1min",
    trends_every: Annotated[str, Option(metavar="DURATION", help="How often to refresh trends.")] = "1h",
    cache: Annotated[
        int, Option(metavar="MB", min=0, help="Memory for readings that need no second fetch.")
    ] = 300,
    key: Keys = None,
    dayfirst: DayFirst = False,
    monthfirst: MonthFirst = False,
    yearfirst: YearFirst = False,
    decimal: Decimal = None,
    quality: QualityOption = None,
    encoding: Encoding = None,
) -> None:
    """Take in live readings and keep the findings current, also those of attached tables."""
    from sensorsift.app.live.folder import Folder
    from sensorsift.app.live.refresher import Schedule
    from sensorsift.app.live.watcher import Watcher
    from sensorsift.app.workflows.importing import Request
    from sensorsift.store.settings import identity

    if bool(mqtt) != bool(topic):
        raise BadInput("--mqtt and --topic go together, as in --mqtt mqtt://host --topic 'plant/#'.")
    options = ReadOptions(
        workspace.zone,
        tuple(key or ()),
        date_order(dayfirst, monthfirst, yearfirst),
        decimal,
        quality,
        encoding,
    )
    watcher = Watcher(
        workspace, Schedule(parse_duration(every), parse_duration(trends_every), cache * 10**6, bool(webhook))
    )
    if folder:
        watcher.add_folder(Folder(workspace, folder, Request([], options)))
    if topic:
        require_extra("live", "--mqtt")
        from sensorsift.app.live.broker import Settings

        name, password = (
            client_id or f"sift-{identity(workspace.db)}",
            os.environ.get("SENSORSIFT_MQTT_PASSWORD", ""),
        )
        watcher.add_broker(Settings(mqtt, topic, name, password, ca_file), options)
    if webhook:
        watcher.add_webhook(webhook)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    watcher.start()
    try:
        note(f"Watching {watcher.name} for {workspace.db.name}.")
        watcher.wait()
    except KeyboardInterrupt:
        pass
    finally:
        watcher.stop()


@command("status")
def status(workspace: "Workspace", as_json: AsJson = False) -> None:
    """Say whether a watcher is alive. --json adds its latest results, and what it set aside."""
    from sensorsift.app.workflows.watch_status import watcher_lines

    snapshot = workspace.snapshot()
    if not as_json:
        return say("\n".join(line for line, _ in watcher_lines(snapshot)))
    from sensorsift.app.workflows import overview, refreshing, trend_words
    from sensorsift.store import watching

    surveys, trends = refreshing.SURVEYS.load(snapshot), refreshing.TRENDS.load(snapshot)
    return print_json(
        {
            "watchers": [
                {"name": own.name, "alive": own.is_alive, "at": iso(own.at), "problems": own.problems}
                for own in watching.pulses(snapshot.db)
            ],
            "end": surveys and iso(surveys.end),
            "findings": surveys
            and [
                {"state": state, **own.as_json()} for state, own in overview.overview(snapshot, surveys).items
            ],
            "trends": trends
            and [
                {"state": state, **trend_words.as_json(own, snapshot.zone)} for state, own in trends.outcomes
            ],
            "windows": [
                {
                    "sensor": name,
                    "start": iso(own.start),
                    "end": iso(own.end),
                    "condition": own.condition or None,
                }
                for name, own in (refreshing.CONDITIONS.load(snapshot) or {}).items()
            ],
            "set_aside": [
                {
                    "at": iso(own.at),
                    "source": own.source,
                    "reason": own.reason,
                    "content": own.content.decode(errors="replace"),
                }
                for own in watching.rejects(snapshot.db, ALL_TIME.start, watching.KEPT_REJECTS)[1]
            ],
        }
    )
