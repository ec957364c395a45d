"""Commands that tell wear from load."""

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sensorsift.app.cli.commands import AsJson, Scheduler, command
from sensorsift.app.cli.output import note, print_json, print_table, progress_bar, say
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import iso, show_duration

if TYPE_CHECKING:
    from sensorsift.app.workflows.tuning import Tuning
    from sensorsift.app.workflows.workspace import Workspace

Driver = Annotated[str, Option(metavar="NAME", help="The load, or none. Else the catalog's, else suggested.")]
Window = Annotated[str, Option(metavar="DURATION", help="Such as 100min. Else saved or suggested.")]
Rated = Annotated[str, Option(metavar="X", help="The driver's rated value.")]
Eta3 = Annotated[str, Option(metavar="X", help="Fix the threshold between moving and steady.")]
Rules = Annotated[
    list[str] | None, Option(metavar="TEXT", help='Such as "Rough zone: all and load >= 40 and load <= 55".')
]


def _tuning(**options: str | list[str] | None) -> "Tuning":
    from sensorsift.app.workflows.tuning import Tuning

    return Tuning.parse(
        {name: [value] if isinstance(value, str) else value or [] for name, value in options.items()}
    )


@command("segment")
def segment(
    workspace: "Workspace",
    selection: Selection,
    sensor: Annotated[str, Argument()],
    driver: Driver = "",
    window: Window = "",
    rated: Rated = "",
    eta3: Eta3 = "",
    rule: Rules = None,
    method: Annotated[str, Option(help="robust or published.")] = "",
    feedback: Annotated[bool, Option("--feedback", help="Let an LSTM-VAE tune eta3.")] = False,
    as_json: AsJson = False,
) -> None:
    """Sort a sensor's windows into operating conditions."""
    from sensorsift.analytics.conditions.results import CONDITIONS
    from sensorsift.app.workflows.conditions import find_conditions
    from sensorsift.app.workflows.learning import describe_feedback, tune_eta3

    if method == "plain":
        raise BadInput("The plain method has no conditions. Choose robust or published.")
    snapshot = workspace.snapshot()
    asked = _tuning(driver=driver, window=window, rated=rated, eta3=eta3, rule=rule, method=method)
    path = {}
    if feedback:
        if eta3:
            raise BadInput("--eta3 fixes the threshold, and --feedback tunes it. Pass one of them.")
        with progress_bar() as progress:
            tuned = tune_eta3(snapshot, snapshot.sensor(sensor), selection, asked, progress)
        note(describe_feedback(tuned))
        asked, tries = replace(asked, eta3=tuned.after), [own._asdict() for own in tuned.path]
        path = {"feedback": {"before": tuned.before, "moved": len(tuned.moved), "path": tries}}
    found = find_conditions(snapshot, snapshot.sensor(sensor), selection, asked)
    segments, name = found.segments, found.subject.driver.name if found.subject.driver else None
    load = f"driver {name}" if name else "no driver, so stops and load changes are not seen"
    note(f"{segments.period.describe(snapshot.zone)}, windows of {show_duration(segments.window)}, {load}.")
    if as_json:
        names = ("start", "condition", "rule", "r", "slope", "influence", "mean")
        windows = [
            dict(zip(names, row, strict=True))
            for row in zip(*(segments.windows[name].tolist() for name in names), strict=True)
        ]
        for row in windows:
            row.update(
                start=iso(row["start"]),
                end=iso(row["start"] + segments.window),
                condition=row["condition"] or None,
                rule=row["rule"] or None,
            )
        return print_json(
            {"thresholds": vars(segments.thresholds), "driver": name, **path, "windows": windows}
        )
    say(
        ", ".join(
            f"{key} = {value:.3g}" for key, value in vars(segments.thresholds).items() if value is not None
        )
    )
    rows = [
        (
            f"{label} {CONDITIONS.get(label, '')}".strip() or "too few readings",
            f"{count:,}",
            f"{count / len(segments.labels):.0%}",
        )
        for label, count in sorted(Counter(segments.labels).items())
    ]
    return print_table(("condition", "windows", "share"), rows)


@command("trend")
def trend(
    workspace: "Workspace",
    selection: Selection,
    driver: Driver = "",
    covariate: Annotated[
        list[str] | None, Option(metavar="NAME", help="Such as ambient, or none. Can be repeated.")
    ] = None,
    method: Annotated[str, Option(help="robust, published or plain.")] = "",
    window: Window = "",
    rated: Rated = "",
    eta3: Eta3 = "",
    rule: Rules = None,
    scheduler: Scheduler = "",
    as_json: AsJson = False,
) -> None:
    """Say which sensors rise or fall once load and season are removed, the most urgent first."""
    from sensorsift.app.cluster import on_cluster
    from sensorsift.app.workflows import trend_words
    from sensorsift.app.workflows.trending import rank_trends

    snapshot = workspace.snapshot()
    asked = _tuning(
        driver=driver, covariate=covariate, window=window, rated=rated, eta3=eta3, rule=rule, method=method
    )
    with on_cluster(snapshot, scheduler), progress_bar() as progress:
        ranking = rank_trends(snapshot, selection, asked, progress)
    note(f"{ranking.period.describe(snapshot.zone)}.")
    rows = [trend_words.as_json(outcome, snapshot.zone) for outcome in ranking.outcomes]
    if as_json:
        return print_json(
            {"start": iso(ranking.period.start), "end": iso(ranking.period.end), "sensors": rows}
        )
    return print_table(
        ("sensor", "verdict", "reason"), [(row["sensor"], row["verdict"], row["reason"]) for row in rows]
    )


@command("forecast")
def forecast(
    workspace: "Workspace",
    selection: Selection,
    sensor: Annotated[str, Argument()],
    driver: Driver = "",
    method: Annotated[str, Option(help="robust or published.")] = "",
    as_json: AsJson = False,
) -> None:
    """Forecast a sensor's steady-state value, an eighth of the period ahead."""
    from sensorsift.app.workflows.learning import describe_forecast, forecast_sensor

    snapshot = workspace.snapshot()
    entry = snapshot.sensor(sensor)
    with progress_bar() as progress:
        result = forecast_sensor(snapshot, entry, selection, _tuning(driver=driver, method=method), progress)
    if not as_json:
        return say("\n".join(describe_forecast(result, entry.unit)))
    rows = zip(map(iso, result.times.tolist()), result.values, result.low, result.high, strict=True)
    points = [dict(zip(("time", "value", "low", "high"), row, strict=True)) for row in rows]
    return print_json({"error": result.error, "naive_error": result.naive_error, "points": points})
