"""The analyses as data frames. Each method calls the workflow that its command does."""

import os
import warnings
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np
import pandas as pd

from sensorsift.analytics.preparation.listing import as_frames
from sensorsift.analytics.preparation.recipes import Recipe
from sensorsift.app.workflows import baselining, health, preparing, trend_words, triage
from sensorsift.app.workflows.conditions import find_conditions
from sensorsift.app.workflows.finding import survey
from sensorsift.app.workflows.fleet import each_fleet
from sensorsift.app.workflows.reviewing import to_list
from sensorsift.app.workflows.selecting import select_period, select_sensors
from sensorsift.app.workflows.trending import rank_trends
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Snapshot, Workspace, silently
from sensorsift.errors import unknown
from sensorsift.plant.readings import Quality
from sensorsift.plant.selection import Query, Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import ALL_TIME, Period, parse_time

Time = str | date
FINDING_COLUMNS = ("sensors", "verdict", "kind", "since", "until", "score", "reason", "event", "review")


class Choice(TypedDict, total=False):
    """The selection's options. `start` and `end` are `--from` and `--to`."""

    sensors: str | Sequence[str]
    group: str
    asset: str | Sequence[str]
    start: Time
    end: Time
    last: str
    step: str


def _query(choice: Choice) -> Query:
    for name in choice.keys() - Choice.__annotations__.keys():
        raise unknown("option", name, Choice.__annotations__)
    return {
        {"start": "from", "end": "to"}.get(name, name): [str(given)]
        if isinstance(given, str | date)
        else list(given)  # type: ignore[call-overload]
        for name, given in choice.items()
        if given is not None
    }


class Plant:
    """A store, to read from. Times come in plant time, and bad input raises `sensorsift.errors.BadInput`."""

    def __init__(self, db: str | None = None, tz: str | None = None) -> None:
        self._workspace = Workspace(
            db or os.environ.get("SENSORSIFT_DB"), tz or os.environ.get("SENSORSIFT_TZ")
        )

    def __repr__(self) -> str:
        return f"<Plant of {len(self._workspace.snapshot().sensors):,} sensors in {self._workspace.db.name}>"

    def _select(self, choice: Choice) -> tuple[Snapshot, Selection]:
        snapshot = self._workspace.snapshot()
        return snapshot, Selection.parse(_query(choice), snapshot.zone)

    def _timed(self, frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """These columns hold microseconds, or ISO 8601."""
        zone = self._workspace.zone
        for name in columns:
            form = {"unit": "us"} if frame[name].dtype.kind == "i" else {"format": "ISO8601"}
            frame[name] = pd.to_datetime(frame[name], utc=True, **form).dt.tz_convert(zone)
        return frame

    def catalog(self) -> pd.DataFrame:
        rows = [asdict(sensor) for sensor in self._workspace.snapshot().sensors]
        frame = pd.DataFrame(rows, columns=[*Sensor.__annotations__]).drop(columns="id")
        return (
            frame.assign(hold=pd.to_timedelta(frame["hold"], unit="us"))
            .set_index("name")
            .rename_axis("sensor")
        )

    def readings(self, **choice: Unpack[Choice]) -> pd.DataFrame:
        """A row for each, as `export` prints them. Bad ones are there too, with their quality."""
        snapshot, selection = self._select(choice)
        sensors = select_sensors(snapshot, selection)
        stored = list(snapshot.read(sensors, select_period(snapshot, sensors, selection, ALL_TIME.length)))
        times, values, quality = (
            np.concatenate([getattr(own, part) for own in stored]) for part in ("times", "values", "quality")
        )
        owners = np.repeat(np.arange(len(stored)), [len(own) for own in stored])
        columns = {
            "time": times,
            "sensor": pd.Categorical.from_codes(owners, [sensor.name for sensor in sensors]),
            "value": values,
            "quality": pd.Categorical.from_codes(quality, [own.name.lower() for own in Quality]),
        }
        return self._timed(pd.DataFrame(columns), "time")

    def features(self, period: int | None = None, **choice: Unpack[Choice]) -> pd.DataFrame:
        """A row for each analysed sensor. A group that has none to give is left out with a warning."""
        tables = []
        for fleet in each_fleet(*self._select(choice), period):
            if isinstance(fleet, str):
                warnings.warn(fleet, stacklevel=2)
            else:
                tables.append(fleet.features)
        return pd.concat(tables)

    def triage(self, exclude: Sequence[str] = (), **choice: Unpack[Choice]) -> pd.DataFrame:
        """Every sensor's status, and its place on the plane."""
        snapshot, selection = self._select(choice)
        exclusions = triage.exclusions_from(snapshot, [exclude] if isinstance(exclude, str) else exclude)
        result = triage.triage(snapshot, triage.Request(selection, exclusions=exclusions))
        statuses = pd.Series({name: own.value for name, own in result.statuses.items()}, name="status")
        return statuses.to_frame().join(result.plane.scores).rename_axis("sensor")

    def findings(self, **choice: Unpack[Choice]) -> pd.DataFrame:
        snapshot, selection = self._select(choice)
        result = survey(snapshot, selection)
        rows = [own.as_json() for own in to_list(snapshot, result.findings, result.period.end)]
        return self._timed(pd.DataFrame(rows, columns=FINDING_COLUMNS), "since", "until")

    def segment(
        self, sensor: str, driver: str = "", method: str = "", **choice: Unpack[Choice]
    ) -> pd.DataFrame:
        """A row for each window, with its condition and its measures."""
        snapshot, selection = self._select(choice)
        asked = Tuning.parse({"driver": [driver], "method": [method]})
        windows = find_conditions(snapshot, snapshot.sensor(sensor), selection, asked).segments.windows
        return self._timed(pd.DataFrame(windows).drop(columns="why"), "start").set_index("start")

    def trend(
        self, driver: str = "", covariates: Sequence[str] = (), method: str = "", **choice: Unpack[Choice]
    ) -> pd.DataFrame:
        snapshot, selection = self._select(choice)
        asked = Tuning.parse(
            {
                "driver": [driver],
                "covariate": [covariates] if isinstance(covariates, str) else covariates,
                "method": [method],
            }
        )
        rows = [
            trend_words.as_json(own, snapshot.zone)
            for own in rank_trends(snapshot, selection, asked, silently).outcomes
        ]
        return self._timed(pd.DataFrame(rows), "since").set_index("sensor")

    def health(
        self, baseline: tuple[Time, Time], method: str = "density", **choice: Unpack[Choice]
    ) -> pd.DataFrame:
        snapshot, selection = self._select(choice)
        healthy = Period(*(parse_time(str(edge), snapshot.zone) for edge in baseline))
        result = health.assess_selection(
            snapshot, selection, baselining.fit_baseline(snapshot, selection, healthy, method)
        )
        columns = {
            "time": result.times,
            "index": result.index,
            "state": pd.Categorical.from_codes(result.codes, health.STATES),
        }
        return self._timed(pd.DataFrame(columns), "time").set_index("time")

    def prepare(self, recipe: str | Path | None = None, **choice: Unpack[Choice]) -> pd.DataFrame:
        """By a recipe's file or a ready one's name. Without one, the readings aligned: a column for each sensor."""
        snapshot = self._workspace.snapshot()
        written = preparing.read_recipe(Path(recipe)) if recipe else Recipe([])
        (prepared,) = deque(
            preparing.each_step(snapshot, preparing.plan(snapshot, written.on(_query(choice))), silently), 1
        )
        frame = pd.concat(as_frames(prepared))
        return frame.set_index(frame.pop("time").dt.tz_convert(snapshot.zone))
