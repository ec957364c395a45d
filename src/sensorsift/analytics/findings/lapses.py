"""Findings from lapses and spikes: of the feed where many sensors share them, else of one sensor."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from sensorsift.analytics.findings.inspection import IMPOSSIBLE, SPIKE, Inspection, Lapse, Trouble
from sensorsift.analytics.findings.measures import thresholds
from sensorsift.analytics.findings.results import Finding, Verdict
from sensorsift.analytics.findings.wording import Frame, listing
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, show_length
from sensorsift.plant.units import is_temperature, show_value

IsHabit = Callable[[Sensor, Lapse], bool]
"""Does the sensor have this lapse every day or week?"""
Shared = list[tuple[Inspection, Lapse]]

# In readings missed.
BRIEF, LONG = 4, 15
# A single sensor that fell silent longer ago than this is no news. It stays listed as having no data.
NEWS = 7 * DAY
_VERBS = {
    Trouble.SILENT: "stopped sending",
    Trouble.BAD: "turned bad",
    Trouble.ZERO: "fell to zero",
    Trouble.FLAT: "froze",
}


def shared_lapses(inspections: Sequence[Inspection]) -> list[Shared]:
    """Lapses that began together on too many sensors for chance."""
    sizes, found = Counter(own.sensor.asset for own in inspections), []
    for frozen in (False, True):
        lapses = [
            (own, lapse)
            for own in inspections
            for lapse in own.lapses
            if (lapse.trouble is Trouble.FLAT) is frozen
        ]
        crowds: list[Shared] = []
        for own, lapse in sorted(lapses, key=lambda pair: pair[1].start):
            if not crowds or lapse.start - crowds[-1][0][1].start > (5 if frozen else 2) * max(
                own.spacing, crowds[-1][0][0].spacing
            ):
                crowds.append([])
            crowds[-1].append((own, lapse))
        for crowd in crowds:
            is_everything = len(crowd) == len(inspections) and crowd[0][1].trouble is Trouble.SILENT
            if len(crowd) == 1 and not is_everything:
                continue
            long = [(own, lapse) for own, lapse in crowd if lapse.end - lapse.start >= LONG * own.spacing]
            assets = Counter(own.sensor.asset for own, _ in crowd)
            whole = {
                asset
                for asset, count in assets.items()
                if count >= min(max(3, sizes[asset] / 2), max(sizes[asset], 2))
            }
            strays = sum(count for asset, count in assets.items() if asset not in whole)
            if whole and (strays < 3 or not long) and len(crowd) < len(inspections) / 2:
                found.append([pair for pair in crowd if pair[0].sensor.asset in whole])
            elif len(long) >= max(3, len(inspections) // 500) and 2 * len(long) > len(crowd):
                found.append(long)
            elif len(crowd) >= max(3, len(inspections) / 10) or (long and is_everything):
                found.append(crowd)
    return found


def feed_findings(
    crowds: Sequence[Shared], everyone: int, frame: Frame, is_habit: IsHabit
) -> Iterator[Finding]:
    """One for each set of sensors, however often it lapsed."""
    repeats: dict[tuple[frozenset[str], bool], list[Shared]] = defaultdict(list)
    for crowd in crowds:
        key = frozenset(own.sensor.name for own, _ in crowd)
        frozen = crowd[0][1].trouble is Trouble.FLAT
        like = (
            other
            for other in repeats
            if other[1] is frozen and len(other[0] & key) > 0.8 * len(other[0] | key)
        )
        repeats[next(like, (key, frozen))].append(crowd)
    for (names, frozen), spells in repeats.items():
        spans = [(crowd[0][0], _usual(crowd)) for crowd in spells]
        sensor, spacing = spans[0][0].sensor, spans[0][0].spacing
        # Flows and vibrations that fall to zero together are a machine that stopped. Temperatures cannot do that.
        is_stop = spans[0][1].trouble is Trouble.ZERO and sensor.unit and not is_temperature(sensor.unit)
        lapses = [lapse for own, lapse in spans[-20:] if not is_habit(own.sensor, lapse)]
        total = sum(lapse.end - lapse.start for lapse in lapses)
        if is_stop or not lapses or total < BRIEF * spacing:
            continue
        first, until = lapses[0], frame.until(lapses[-1].end, 2 * spacing)
        members = [own.sensor for own, _ in spells[0]]
        assets = list(dict.fromkeys(member.asset for member in members))
        place = f" on {listing(assets)}" if all(assets) else ""
        times = (
            f" {len(lapses)} times from" if len(lapses) > 1 else " at" if spans[0][0].has_usable else " by"
        )
        ending = "and are not back" if until is None else f"for {show_length(total)}"
        verbs = " or ".join(_VERBS[trouble] for trouble in sorted({lapse.trouble for _, lapse in spells[0]}))
        reason = f"{len(names):,} sensors{place} {verbs}{times} {frame.clock(first.start)}, {ending}."
        is_stale = (
            until is None
            and first.trouble is Trouble.SILENT
            and (len(names) > 0.9 * everyone or first.start < frame.period.start)
        )
        kind = "frozen" if frozen else "stale" if is_stale else "outage"
        yield Finding(
            tuple(dict.fromkeys(member.name for member in members)),
            Verdict.FEED,
            kind,
            first.start,
            until,
            len(names),
            reason,
        )


def _usual(crowd: Shared) -> Lapse:
    return sorted((lapse for _, lapse in crowd), key=lambda lapse: lapse.end)[len(crowd) // 2]


def amounts(own: Inspection, frame: Frame) -> tuple[float, ...]:
    """The time absent, at zero and flat, and the largest spike beside the range and beside the noise."""
    lengths = [0.0] * len(Trouble)
    for lapse in own.lapses:
        lengths[lapse.trouble] += lapse.end - max(lapse.start, frame.period.start - frame.period.length)
    return (
        lengths[Trouble.SILENT] + lengths[Trouble.BAD],
        lengths[Trouble.ZERO],
        lengths[Trouble.FLAT],
        own.spikes.ranges,
        own.spikes.strength,
    )


def usual_among_peers(peers: Sequence[Inspection], frame: Frame) -> np.ndarray:
    """The amounts beyond which a sensor stands out. In some plants gaps and spikes are the way of things."""
    table = np.array([amounts(own, frame) for own in peers])
    limits = 3 * np.quantile(table, 0.8, axis=0, method="lower")
    limits[-1] = thresholds(np.maximum(table[:, -1:], 4), 2.0, many=45)[0]
    if len(peers) < 20 and (middle := np.median(table[:, -1])) < SPIKE:  # two spiky ones are no spread
        limits[-1] = min(limits[-1], 3 * max(middle, 4))
    return limits


def own_finding(own: Inspection, usual: np.ndarray, frame: Frame, is_habit: IsHabit) -> Finding | None:
    """Of the lapses that it shares with no others, and its spikes."""
    sensor, spacing = own.sensor, max(own.spacing, 1)
    is_odd = np.array(amounts(own, frame)) > usual

    def found(kind: str, since: int, until: int | None, strength: float, reason: str) -> Finding:
        # With no neighbours to have missed it, one spike may as well be real.
        is_open = kind == "spikes" and len(own.spikes.times) == 1 and not sensor.asset
        return Finding(
            (sensor.name,),
            Verdict.UNCLEAR if is_open else Verdict.INSTRUMENT,
            kind,
            since,
            until,
            strength,
            reason,
        )

    kinds = {Trouble.SILENT: 0, Trouble.BAD: 0, Trouble.ZERO: 1, Trouble.FLAT: 2}
    lapses = sorted(
        (lapse for lapse in own.lapses if is_odd[kinds[lapse.trouble]]), key=lambda lapse: lapse.start
    )
    lapses = [
        lapse
        for lapse in lapses
        if lapse.trouble >= Trouble.ZERO or lapse.start > min(frame.period.start, frame.period.end - NEWS)
    ]
    worst = max(lapses, key=lambda lapse: lapse.end - lapse.start, default=None)
    if worst and own.has_usable and not is_habit(sensor, worst):
        length, until = worst.end - worst.start, frame.until(worst.end, 2 * spacing)
        start, lasting = (
            frame.clock(worst.start),
            "since then" if until is None else f"for {show_length(length)}",
        )
        is_lasting = length >= max(LONG * spacing, frame.period.length / 12) or (
            until is None and length >= LONG * spacing
        )
        if worst.trouble is Trouble.FLAT or (
            worst.trouble is Trouble.ZERO and is_lasting and len(lapses) < 3
        ):
            value, pinned = show_value(worst.value, sensor.unit, 4), worst.jump > IMPOSSIBLE
            reason = (
                f"Jumped to {value} at {start}, and has stayed pinned there {lasting}."
                if pinned
                else f"Stopped moving at {start}, and has repeated {value} {lasting}."
            )
            return found(
                "range" if pinned else "stuck", worst.start, until, length / (LONG * spacing), reason
            )
        total = sum(lapse.end - lapse.start for lapse in lapses)
        if worst.trouble is Trouble.ZERO or len(lapses) >= 3 or length >= LONG * spacing:
            verb = _VERBS[worst.trouble].capitalize()
            if len(lapses) == 1:
                back = "is not back" if until is None else f"was back after {show_length(length)}"
                return found(
                    "dropouts", worst.start, until, total / spacing / BRIEF, f"{verb} at {start}, and {back}."
                )
            reason = f"{verb} {len(lapses)} times from {frame.clock(lapses[0].start)}, for {show_length(total)} in all."
            return found(
                "dropouts",
                lapses[0].start,
                frame.until(lapses[-1].end, frame.period.length // 3),
                len(lapses),
                reason,
            )
    times = own.spikes.times
    excess = max(
        own.spikes.strength / usual[-1],
        own.spikes.ranges / max(usual[-2], 2) * (own.spikes.strength > 2 * SPIKE),
    )
    if len(times) and excess > (2 if len(times) == 1 else 1):
        size, usual_size = (
            show_value(abs(own.spikes.size) / over, sensor.unit, 2) for over in (1, own.spikes.strength)
        )
        what = f"{len(times)} spikes of up to {size} from" if len(times) > 1 else f"A spike of {size} at"
        reason = f"{what} {frame.clock(int(times[0]))}, against noise of {usual_size}."
        return found(
            "spikes",
            int(times[0]),
            frame.until(int(times[-1]), frame.period.length // 3),
            excess,
            reason,
        )
    return None


def shared_spikes(inspections: Sequence[Inspection]) -> set[str]:
    """The sensors whose largest spike is that of several others too, which makes it the process's or the feed's."""
    spiky = [own for own in inspections if own.spikes.strength > SPIKE / 2]
    crowds = Counter((own.spikes.time, own.sensor.asset) for own in spiky)
    moments = Counter(own.spikes.time for own in spiky)
    least = max(4, len(inspections) // 20)
    return {
        own.sensor.name
        for own in spiky
        if crowds[own.spikes.time, own.sensor.asset] >= (2 if own.sensor.asset else 3)
        or moments[own.spikes.time] >= least
    }


def with_bursts_joined(findings: Sequence[Finding], sensors: int, spacing: int) -> list[Finding]:
    """Many sensors do not begin to spike within a few readings by chance, so none of them is blamed."""
    spikes = sorted((own for own in findings if own.kind == "spikes"), key=lambda own: own.since)
    for first in spikes:
        crowd = [own for own in spikes if 0 <= own.since - first.since <= LONG * spacing]
        if len(crowd) >= max(3, sensors / 20):
            names = tuple(own.sensors[0] for own in crowd)
            reason = (
                f"{listing(list(names))} spiked at about the same time, so it may be the process. "
                f"{names[0]}: {first.reason}"
            )
            until = None if any(own.until is None for own in crowd) else max(own.until or 0 for own in crowd)
            joined = replace(first, sensors=names, verdict=Verdict.UNCLEAR, until=until, reason=reason)
            return [
                joined,
                *with_bursts_joined([own for own in findings if own not in crowd], sensors, spacing),
            ]
    return list(findings)
