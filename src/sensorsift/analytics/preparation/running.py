"""Fit each step on the training rows, and apply it to all rows."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fnmatch import translate
from typing import Any

import numpy as np

from sensorsift.analytics.conditions.results import Segments
from sensorsift.analytics.preparation.declaring import Apply, Stage
from sensorsift.analytics.preparation.recipes import Step, blamed_on
from sensorsift.analytics.preparation.results import Table, check_size
from sensorsift.errors import BadInput, unknown
from sensorsift.plant.time import Period, parse_duration, show_duration


@dataclass(frozen=True)
class Prepared:
    real: Table
    training: Period
    copies: tuple[Table, ...] = ()
    """Synthetic, and made from training rows alone."""

    @property
    def train(self) -> Table:
        return self.real.within(self.real.wholly(self.training))


def run_step(step: Step, before: Prepared, conditions_of: Callable[[str], Segments]) -> Prepared:
    """`conditions_of` takes a sensor's name."""
    place, real = f"Step {step.number} ({step.method.name})", before.real
    train, settings, targets = before.train, {}, set[str]()
    for field in step.method.fields:
        with blamed_on(f"{place}, field `{field.name}`"):
            settings[field.name] = own = _resolved(
                field.kind, step.settings[field.name], train, conditions_of
            )
            targets |= set(own.names if isinstance(own, Table) else ())
    wanted = settings.pop("sensors", None)
    if wanted is None:
        wanted = set(real.names) - (real.added if step.method.stage is Stage.DERIVE else set())
    chosen = [index for index, name in enumerate(real.names) if name in wanted and name not in targets]
    with (
        blamed_on(place),
        warnings.catch_warnings(action="ignore"),
    ):  # of gaps, constants and slow convergence
        if not chosen or not train.kept.any():
            raise BadInput(f"No {'row of the training period' if chosen else 'column'} is left for it.")
        try:
            return _applied(step, step.method.fit(train.columns(chosen), **settings), chosen, before)
        except (ValueError, IndexError, RuntimeError, np.linalg.LinAlgError) as error:
            raise BadInput(f"It cannot be fitted to these values: {str(error).splitlines()[0]}") from error


def _resolved(kind: str, written: Any, train: Table, conditions_of: Callable[[str], Segments]) -> Any:
    match kind:
        case _ if written is None:
            return None
        case "rows":
            return _rows(written, train.step)
        case "row list":
            return tuple(_rows(span, train.step) for span in written)
        case "duration":
            return parse_duration(written)
        case "column":
            if written not in train.names:
                raise unknown("column", written, train.names)
            return train.columns([train.names.index(written)])
        case "columns":
            wanted = _matching(train.names, written)
            return train.columns([name in wanted for name in train.names])
        case "patterns":
            return _matching(train.names, written)
        case "sensor":
            return conditions_of(written)
    return written


def _rows(span: int | str, step: int) -> int:
    if not (rows := span if isinstance(span, int) else parse_duration(span) // step):
        raise BadInput(f"{span} is shorter than one row, which is {show_duration(step)}.")
    return rows


def _matching(names: Sequence[str], patterns: Sequence[str]) -> set[str]:
    found = set(names).intersection(patterns)
    for pattern in set(patterns) - found:
        if not (own := set(filter(re.compile(translate(pattern)).match, names))):
            raise unknown("column", pattern, names)
        found |= own
    return found


def _applied(step: Step, apply: Apply, chosen: list[int], before: Prepared) -> Prepared:
    def through(table: Table) -> Table:
        result = _joined(table, chosen, apply(table.columns(chosen)), adds=step.method.stage is Stage.DERIVE)
        if not result.names:
            raise BadInput("It leaves no column. Loosen it.")
        return result.tidied()

    if step.method.stage is not Stage.AUGMENT:
        after = replace(before, real=through(before.real), copies=tuple(map(through, before.copies)))
        if not after.real.kept.any():
            raise BadInput("It leaves no row. Loosen it.")
    else:
        train, count = before.train, step.settings["copies"]
        check_size(len(train) * (len(before.copies) + count), len(train.names))
        after = replace(before, copies=(*before.copies, *(through(train) for _ in range(count))))
    check_size(sum(map(len, (after.real, *after.copies))), len(after.real.names))
    return after


def _joined(table: Table, chosen: list[int], result: Table, *, adds: bool) -> Table:
    """The result among the columns that the step did not get. Those that it gives back keep their places."""
    if len(chosen) == len(table.names) and not adds:
        return result
    others = table if adds else table.columns(np.setdiff1d(np.arange(len(table.names)), chosen))
    names = [*others.names, *result.names]
    if len(set(names)) < len(names):
        raise BadInput(f"It would make a second column named {Counter(names).most_common(1)[0][0]}.")
    catalog = {n: own.catalog[n] for own in (others, result) for n in own.names if n in own.catalog}
    values, marks = (
        np.concatenate([getattr(t, part).T for t in (others, result)]).T for part in ("values", "marks")
    )
    places = {name: place for place, name in enumerate(table.names)}
    added = table.added.union(result.names if adds else ())
    joined = replace(result, names=names, values=values, marks=marks, catalog=catalog, added=added)
    return joined.columns(np.argsort([places.get(name, len(places)) for name in names], kind="stable"))
