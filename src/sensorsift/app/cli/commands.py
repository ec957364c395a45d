"""Register commands, with the options that they share."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer import Option

from sensorsift.plant.selection import Selection

app = typer.Typer(
    help="Triage hundreds of plant sensors. Start with `sensorsift demo`.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

AsJson = Annotated[bool, Option("--json", help="Print one JSON document.")]
Scheduler = Annotated[
    str, Option(metavar="ADDRESS", envvar="SENSORSIFT_SCHEDULER", help="Run on this Dask cluster.")
]

_STORE = {
    "db": (str, Option(metavar="URL", envvar="SENSORSIFT_DB", help="sqlite:///file or postgresql://...")),
    "tz": (str, Option(metavar="ZONE", envvar="SENSORSIFT_TZ", help="Plant time, if not the store's.")),
}
_SELECTION = {
    "sensors": (list[str], Option(metavar="GLOB", help="Sensors by name. Can be repeated.")),
    "group": (str, Option(metavar="NAME", help="One group of comparable sensors.")),
    "asset": (list[str], Option(metavar="NAME", help="The sensors of an asset. Can be repeated.")),
    "from_": (str, Option("--from", metavar="TIME", help="ISO 8601; plant time without an offset.")),
    "to": (str, Option(metavar="TIME", help="The end of the period, itself left out.")),
    "last": (str, Option(metavar="DURATION", help="Such as 7d, or shift: up to the newest reading.")),
    "step": (str, Option(metavar="DURATION", help="The grid's step, such as 1min.")),
}


def command(name: str, parent: typer.Typer = app) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """A `workspace` parameter becomes --db and --tz, and a `selection` parameter the selection's options.

    A command that seldom needs the store takes `open_workspace` instead, and calls it if it does.
    """

    def register(function: Callable[..., None]) -> Callable[..., None]:
        own = dict(inspect.signature(function).parameters)
        selects = own.pop("selection", None) is not None
        opens_later = own.pop("open_workspace", None) is not None
        own.pop("workspace", None)

        def run(db: str | None, tz: str | None, **arguments: Any) -> None:
            from sensorsift.app.workflows.workspace import Workspace

            if opens_later:
                return function(open_workspace=lambda: Workspace(db, tz), **arguments)
            workspace = Workspace(db, tz)
            if selects:
                given = {key.rstrip("_"): arguments.pop(key) or [] for key in _SELECTION}
                query = {key: [value] if isinstance(value, str) else value for key, value in given.items()}
                arguments["selection"] = Selection.parse(query, workspace.zone)
            return function(workspace=workspace, **arguments)

        shared = [
            inspect.Parameter(
                key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
            )
            for key, (kind, option) in ((_SELECTION if selects else {}) | _STORE).items()
        ]
        parameters = [*own.values(), *shared]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        parent.command(name, help=function.__doc__)(run)
        return function

    return register
