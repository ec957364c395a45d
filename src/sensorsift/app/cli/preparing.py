"""The command that runs a recipe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sensorsift.app.cli.commands import AsJson, command
from sensorsift.app.cli.output import note, print_json, print_table, progress_bar, say
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import iso, show_duration

if TYPE_CHECKING:
    from sensorsift.app.workflows.workspace import Workspace


@command("prepare")
def prepare(
    workspace: "Workspace",
    selection: Selection,
    recipe: Annotated[Path | None, Argument(help="A TOML file, or the name of a ready recipe.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The result: .csv or .parquet.")] = None,
    train: Annotated[
        tuple[str, str] | None, Option(metavar="FROM TO", help="The period to fit on. Else the first 70%.")
    ] = None,
    record: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the recipe, with every period and default filled in."),
    ] = None,
    list_: Annotated[bool, Option("--list", help="List the steps that there are.")] = False,
    as_json: AsJson = False,
) -> None:
    """Clean and align readings by a recipe. Options overrule its [data]."""
    if list_:
        return _list_steps(as_json)
    if recipe is None or out is None:
        raise BadInput("Name a recipe and a result, as in `prepare clean --out clean.csv`, or pass --list.")
    from sensorsift.analytics.preparation.recipes import recipe_text
    from sensorsift.app.workflows import preparing
    from sensorsift.store.files.writing import draft_of

    snapshot, written, asked = workspace.snapshot(), preparing.read_recipe(recipe), selection.as_query()
    asked |= {"train_from": [train[0]], "train_to": [train[1]]} if train else {}
    plan = preparing.plan(snapshot, written.on(asked))
    note(
        f"{len(plan.sensors):,} sensors, {plan.period.describe(snapshot.zone)}, "
        f"in steps of {show_duration(plan.step)}. Fitted on {plan.training.describe(snapshot.zone)}."
    )
    with progress_bar() as progress:
        result = preparing.write_prepared(snapshot, plan, out, False, progress)
    if record:
        with draft_of(record) as draft:
            draft.write_text(recipe_text(plan.recipe), "utf-8")
    done = list(zip(written.checked_steps(), result.changes, strict=True))
    if as_json:
        steps = [
            {"name": s.method.name, "causal": s.causal, "changed": c.changed, **c.counts} for s, c in done
        ]
        times = {
            "start": plan.period.start,
            "end": plan.period.end,
            "train_from": plan.training.start,
            "train_to": plan.training.end,
        }
        return print_json(
            {
                "rows": result.rows,
                "columns": result.columns,
                **{k: iso(t) for k, t in times.items()},
                "steps": steps,
            }
        )
    print_table(
        ("step", "causal", "changes"), [(s.method.name, "yes" if s.causal else "no", str(c)) for s, c in done]
    )
    return say(f"Wrote {result.rows:,} rows of {len(result.columns):,} columns to {out}.")


def _list_steps(as_json: bool) -> None:
    from sensorsift.analytics.preparation.steps import METHODS

    if as_json:
        steps = [
            {"name": m.name, "stage": m.stage, "causal": m.causal, "meaning": m.meaning, "fields": m.fields}
            for m in METHODS.values()
        ]
        return print_json({"steps": steps})
    rows = [
        (m.name, m.stage, "yes" if m.causal else "no", m.describe_fields(), m.meaning)
        for m in METHODS.values()
    ]
    return print_table(("step", "stage", "causal", "fields", "does"), rows)
