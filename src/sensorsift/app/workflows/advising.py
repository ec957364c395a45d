"""The first pass over a triage: what to exclude, what to look at, and where each asset has been."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from sensorsift.analytics.findings.results import Verdict
from sensorsift.analytics.grid.results import Status
from sensorsift.analytics.space import advice
from sensorsift.app.workflows.finding import survey
from sensorsift.app.workflows.fleet import load_fleet
from sensorsift.app.workflows.reviewing import with_reviews
from sensorsift.app.workflows.running import placed
from sensorsift.app.workflows.triage import Triage
from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Selection

SHIFTS_BACK = 4
MOST_SIMILAR = 20


def _pinned(result: Triage) -> Selection:
    fleet = result.fleet
    return replace(
        result.request.selection, group=fleet.group, start=fleet.period.start, end=fleet.period.end, last=""
    )


def suggested_exclusions(snapshot: Snapshot, result: Triage) -> dict[str, str]:
    """With the reason: the faulty sensors that are still in, else those that stretch the plane.

    What the process does is what the triage is there to show, so those sensors are never suggested.
    """
    findings = with_reviews(snapshot, survey(snapshot, _pinned(result)).findings, result.fleet.period.end)
    faulty: dict[str, str] = {}
    real: set[str] = set()
    for own in findings:
        if own.verdict is Verdict.PROCESS or own.is_dismissed or own.finding.event:
            real.update(own.finding.sensors)
        elif own.verdict is Verdict.INSTRUMENT:
            faulty |= dict.fromkeys(own.finding.sensors, own.finding.kind)
    for suggestions in (faulty, dict.fromkeys(advice.far_out(result.plane), "far out")):
        still_in = {
            name: why
            for name, why in suggestions.items()
            if result.statuses.get(name) is Status.ANALYSED and name not in real
        }
        if 0 < len(still_in) <= len(result.plane.scores) - 3:
            return still_in
    return {}


def recommended_features(result: Triage) -> list[str]:
    return advice.recommend_features(result.fleet.features.loc[result.plane.scores.index])


def similar_traces(result: Triage, name: str) -> dict[str, float]:
    """The most alike first, among all that vary, excluded ones too."""
    rows = result.fleet.grid.rows(Status.ANALYSED)
    names = [result.fleet.sensors[row].name for row in rows]
    if name not in names:
        raise BadInput(f"{name} has no varying trace in this period to compare.")
    alike = advice.similarity(result.fleet.grid.values[rows], names.index(name))
    return {
        names[row]: float(alike[row]) for row in np.argsort(-alike)[: MOST_SIMILAR + 1] if names[row] != name
    }


@remembered
def _earlier_features(snapshot: Snapshot, selection: Selection, window: int) -> pd.DataFrame:
    return load_fleet(snapshot, selection, window).features


def asset_paths(snapshot: Snapshot, result: Triage) -> pd.DataFrame:
    """`asset`, `end`, `pc1`, `pc2`: the mean of its sensors that are still in, in this round's plane.

    The features depend on a period's length, so each earlier point is of an equally long period, ending with a shift.
    What the whole fleet moved is taken out.
    """
    fleet, plane = result.fleet, result.plane
    assets = pd.Series({name: placed(snapshot)[name].asset for name in plane.scores.index}, name="asset")
    places, end = {fleet.period.end: plane.scores}, fleet.period.end
    for _ in range(SHIFTS_BACK):
        end = snapshot.shifts.last(end - 1).end
        earlier = replace(_pinned(result), start=end - fleet.period.length, end=end, step=fleet.grid.step)
        with suppress(BadInput):
            places[end] = advice.project(
                plane, fleet.features, _earlier_features(snapshot, earlier, fleet.window)
            )
    places = {end: own - own.median() + plane.scores.median() for end, own in places.items()}
    means = {end: own.groupby(assets[assets != ""]).mean() for end, own in sorted(places.items())}
    return pd.concat(means, names=["end"]).reset_index()
