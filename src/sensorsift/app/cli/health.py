"""The command that compares a machine with its own healthy past."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from sensorsift.app.cli.commands import AsJson, command
from sensorsift.app.cli.output import note, print_json, print_table, say
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import Period, iso, parse_time, show_duration

if TYPE_CHECKING:
    from sensorsift.app.workflows.workspace import Workspace


@command("health")
def health(
    workspace: "Workspace",
    selection: Selection,
    baseline: Annotated[
        tuple[str, str] | None, Option(metavar="FROM TO", help="A healthy period. Else one is proposed.")
    ] = None,
    method: Annotated[str, Option(help="density or pca.")] = "density",
    as_json: AsJson = False,
) -> None:
    """Score each step from 0 to 1 by how unlike the baseline it is. The threshold is 0.5."""
    from sensorsift.app.workflows import baselining
    from sensorsift.app.workflows import health as workflow

    snapshot = workspace.snapshot()
    healthy = (
        Period(*(parse_time(edge, snapshot.zone) for edge in baseline))
        if baseline
        else baselining.propose_baseline(snapshot, selection)
    )
    fitted = baselining.fit_baseline(snapshot, selection, healthy, method)
    result = workflow.assess_selection(snapshot, selection, fitted)
    note(
        f"Baseline {fitted.period.describe(snapshot.zone)}, in steps of {show_duration(fitted.step)}. "
        f"Scored {result.period.describe(snapshot.zone)}."
    )
    for warning in fitted.warnings:
        note(warning)
    states = [workflow.STATES[code] for code in result.codes]
    if as_json:
        points = [
            {"time": iso(time), "index": index, "state": state}
            for time, index, state in zip(result.times.tolist(), result.index.tolist(), states, strict=True)
        ]
        count = len(fitted.model.density.weights) if fitted.model.density else None
        about = {"threshold": 0.5, "warnings": fitted.warnings, "outlook": workflow.outlook(result)}
        return print_json({"support_vectors": count, **about, "points": points})
    say(f"At the end it is {states[-1]}. {workflow.outlook(result)}")
    return print_table(("state", "steps"), [(state, f"{states.count(state):,}") for state in workflow.STATES])
