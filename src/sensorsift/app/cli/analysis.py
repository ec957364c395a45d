"""Commands that compare the sensors of a group."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

from typer import Option

from sensorsift.app.cli.commands import AsJson, Scheduler, command
from sensorsift.app.cli.output import note, print_csv, print_json, print_table, say
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import iso, show_duration

if TYPE_CHECKING:
    from sensorsift.app.workflows.fleet import Fleet
    from sensorsift.app.workflows.workspace import Workspace

Window = Annotated[int | None, Option("--period", metavar="N", help="The features' window, in steps.")]
ROWS_SHOWN = 20


def describe(fleet: "Fleet", zone: ZoneInfo) -> str:
    return (
        f"{fleet.group}: {fleet.period.describe(zone)}, steps of {show_duration(fleet.grid.step)}, "
        f"a window of {fleet.window} steps."
    )


@command("features")
def features(
    workspace: "Workspace",
    selection: Selection,
    window: Window = None,
    scheduler: Scheduler = "",
    as_json: AsJson = False,
) -> None:
    """Print each analysed sensor's features as CSV. Temperatures are in kelvin."""
    import pandas as pd

    from sensorsift.app.cluster import on_cluster
    from sensorsift.app.workflows.fleet import each_fleet

    tables = []
    with on_cluster(workspace.snapshot(), scheduler) as snapshot:
        for fleet in each_fleet(snapshot, selection, window):
            if isinstance(fleet, str):
                note(fleet)
                continue
            counts = ", ".join(f"{n:,} {status}" for status, n in Counter(fleet.statuses.values()).items())
            note(" ".join([describe(fleet, snapshot.zone), f"Sensors: {counts}.", *fleet.notes]))
            tables.append(fleet.features)
    table = pd.concat(tables).reset_index()
    if as_json:
        print_json({"sensors": table.to_dict("records")})
    else:
        print_csv(list(table), table.to_numpy().tolist())


@command("triage")
def triage(
    workspace: "Workspace",
    selection: Selection,
    window: Window = None,
    features: Annotated[str, Option(metavar="A,B", help="The features to use, if not all.")] = "",
    exclude: Annotated[
        list[str] | None, Option(metavar="NAME", help="Refit without it. Can be repeated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Place a group's sensors on the plane of their features' first two principal components."""
    from sensorsift.analytics.grid.results import Status
    from sensorsift.app.workflows import triage as workflow
    from sensorsift.app.workflows.fleet import group_selections

    snapshot = workspace.snapshot()
    chosen = tuple(features.replace(",", " ").split())
    request = workflow.Request(selection, chosen, window, workflow.exclusions_from(snapshot, exclude or []))
    result = workflow.triage(snapshot, request)
    fleet, plane = result.fleet, result.plane
    others = [part.group for part in group_selections(snapshot, selection)[1:]]
    note("\n".join([describe(fleet, snapshot.zone), *result.notes]))
    if others:
        note(f"Other groups, for --group: {', '.join(others)}.")
    counts = {status.value: len(result.names(status)) for status in Status}
    places = dict(zip(plane.scores.index, plane.scores.to_dict("records"), strict=True))
    if as_json:
        nowhere = {"pc1": None, "pc2": None}
        sensors = [{"sensor": n, "status": s, **places.get(n, nowhere)} for n, s in result.statuses.items()]
        period = {"start": iso(fleet.period.start), "end": iso(fleet.period.end)}
        about = {
            "group": fleet.group,
            "other_groups": others,
            "set_aside": fleet.set_aside,
            "features": list(plane.loadings.index),
            **period,
        }
        return print_json(
            {"counts": counts, "explained_variance": plane.explained_variance, **about, "sensors": sensors}
        )
    say(", ".join(f"{count:,} {status.replace('_', ' ')}" for status, count in counts.items()))
    say("PC1 explains {:.0%} and PC2 {:.0%}. The most unusual:\n".format(*plane.explained_variance))
    rows = [
        (
            name,
            f"{places[name]['pc1']:7.2f}",
            f"{places[name]['pc2']:7.2f}",
            plane.z_scores.loc[name].abs().idxmax(),
        )
        for name in plane.distances.nlargest(ROWS_SHOWN).index
    ]
    return print_table(("sensor", "    pc1", "    pc2", "stands out by"), rows)


@command("findings")
def findings(
    workspace: "Workspace", selection: Selection, scheduler: Scheduler = "", as_json: AsJson = False
) -> None:
    """Say what is odd, why, and whether it is the sensor or the process. The most urgent comes first."""
    from sensorsift.analytics.grid.results import Status
    from sensorsift.app.cluster import on_cluster
    from sensorsift.app.workflows.excluding import in_force
    from sensorsift.app.workflows.finding import survey
    from sensorsift.app.workflows.reviewing import to_list

    with on_cluster(workspace.snapshot(), scheduler) as snapshot:
        result = survey(snapshot, selection)
    period, excluded = result.period, in_force(snapshot, result.period.end)
    listed = to_list(snapshot, result.findings, period.end)
    statuses = Counter(
        Status.EXCLUDED if name in excluded else status for name, status in result.statuses.items()
    )
    counts = {status.value: statuses[status] for status in Status}
    note(
        f"{period.describe(snapshot.zone)}: "
        + ", ".join(f"{n:,} {status.replace('_', ' ')}" for status, n in counts.items())
    )
    if as_json:
        about = {
            "start": iso(period.start),
            "end": iso(period.end),
            "counts": counts,
            "set_aside": result.set_aside,
        }
        return print_json({"findings": [own.as_json() for own in listed], **about})
    if not listed:
        return say(f"No findings among the {counts['analysed']:,} sensors that were analysed.")
    rows = [
        (
            own.finding.sensors[0] + f" +{len(own.finding.sensors) - 1}" * (len(own.finding.sensors) > 1),
            own.verdict,
            own.finding.kind,
            own.finding.reason,
        )
        for own in listed
    ]
    return print_table(("sensors", "verdict", "kind", "reason"), rows)
