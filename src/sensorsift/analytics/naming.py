"""Suggest assets and groups from sensors' names. They are only ever suggestions."""

import re
from collections import Counter
from collections.abc import Sequence

from sensorsift.plant.sensors import Sensor
from sensorsift.plant.units import standard_unit

FEWEST_IN_A_GROUP = 3


def suggest_places(sensors: Sequence[Sensor]) -> dict[str, dict[str, str]]:
    """For each sensor that lacks an asset or a group and whose name suggests one, those fields.

    In `Cell12.TC3` the asset is the shortest beginning that other names share, before an ending that they
    share too. The group is that ending without its numbers, within one unit.
    """
    splits = {
        s.name: [
            (s.name[: m.start()], s.name[m.end() :]) for m in re.finditer(r"(?<=.)[._/:\\ -]+(?=.)", s.name)
        ]
        for s in sensors
    }
    heads, tails = (Counter(pair[side] for pairs in splits.values() for pair in pairs) for side in (0, 1))
    parts = {}
    for sensor in sensors:
        shared = [(head, tail) for head, tail in splits[sensor.name] if heads[head] > 1]
        numbered = [(head, tail) for head, tail in shared if re.search(r"\d", head)]
        parts[sensor] = next(
            iter([pair for pair in shared if tails[pair[1]] > 1] or numbered[-1:]), ("", sensor.name)
        )
    if _asset_comes_last([pair for pair in parts.values() if pair[0]]):
        parts = {sensor: (tail, head) if head else (head, tail) for sensor, (head, tail) in parts.items()}
    places = {}
    for sensor, (head, tail) in parts.items():
        stem = _without_numbers(tail) or _without_numbers(head)
        places[sensor] = head, f"{stem} ({standard_unit(sensor.unit)})" if stem and sensor.unit else stem
    sizes = Counter(group for _, group in places.values())
    suggestions = {
        sensor.name: {
            **({"asset": asset} if asset and not sensor.asset else {}),
            **({"group": group} if group and not sensor.group and sizes[group] >= FEWEST_IN_A_GROUP else {}),
        }
        for sensor, (asset, group) in places.items()
    }
    return {name: fields for name, fields in suggestions.items() if fields}


def _asset_comes_last(pairs: list[tuple[str, str]]) -> bool:
    """As in `Temp3_LineA` and `Flow1_LineB`: numbered words of several sorts, before endings of one sort."""
    heads, tails = (Counter(_without_numbers(pair[side])[:3] for pair in pairs) for side in (0, 1))
    numbered = sum(bool(re.search(r"\d", head)) for head, _ in pairs)
    return len(heads) > 2 * len(tails) and 2 * numbered > len(pairs)


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text).strip("._/:\\ -")


def odd_units(sensors: Sequence[Sensor]) -> dict[str, str]:
    """For each sensor whose unit is not its group's usual one, that unit."""
    counts = Counter((sensor.group, standard_unit(sensor.unit)) for sensor in sensors if sensor.group)
    usual = {group: unit for (group, unit), _ in reversed(counts.most_common())}
    return {s.name: usual[s.group] for s in sensors if s.group and standard_unit(s.unit) != usual[s.group]}
