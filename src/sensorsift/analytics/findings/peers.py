"""Judge comparable sensors against each other, and tell the sensor from the process by its neighbours."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sensorsift.analytics.findings import shapes
from sensorsift.analytics.findings.common import remove_common_movement
from sensorsift.analytics.findings.measures import (
    DEPARTURE,
    SCATTER,
    despiked,
    measure,
    thresholds,
    usual_scatter,
)
from sensorsift.analytics.findings.results import Finding, Verdict
from sensorsift.analytics.findings.suspects import RESTLESS, Suspect, suspect
from sensorsift.analytics.findings.wording import Frame, listing
from sensorsift.analytics.noise import robust_sd
from sensorsift.plant.arrays import BoolArray, FloatArray, IntArray
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.units import is_temperature, show_value

FEWEST_PEERS = 5
# A few sensors of mixed scales are more likely different quantities than peers.
FEWEST_MIXED = 30
# Beyond this spread of the noise's logarithm, the group mixes scales and each sensor is measured in its own.
MIXED_SCALES = 0.7
FAR_LEVEL = 8.0
# Assets are few and are judged every minute, so now and then a healthy one touches the threshold.
SURE_OF_AN_ASSET = 1.15
# In standard deviations of what healthy sensors show of the same course. One beside it needs less.
JOINS, JOINS_BESIDE, MAY_JOIN = 3.8, 2.3, 1.5


def levels_and_noise(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    ordered = np.sort(values[:, :: values.shape[1] // 200 + 1], axis=1)
    levels = ordered[np.arange(len(values)), np.isfinite(ordered).sum(axis=1) // 2 % ordered.shape[1]]
    return np.nan_to_num(levels), usual_scatter(values)


def is_mixed(noise: FloatArray) -> bool:
    return robust_sd(np.log(noise / np.median(noise))) > MIXED_SCALES


def strangers(levels: FloatArray, noise: FloatArray) -> BoolArray:
    """Those that differ from the rest in both level and noise, as another quantity would."""
    apart = np.abs(levels - np.median(levels)) > FAR_LEVEL * robust_sd(levels - np.median(levels))
    return apart & (np.abs(np.log(noise / np.median(noise))) > np.log(4)) & (not is_mixed(noise))


class Peers:
    """Sensors stand in natural order, so that those of an asset lie beside their neighbours."""

    def __init__(
        self,
        sensors: Sequence[Sensor],
        values: FloatArray,
        levels: FloatArray,
        noise: FloatArray,
        frame: Frame,
    ) -> None:
        """`values` is changed in place."""
        self.sensors, self.frame, self.levels = sensors, frame, levels
        ratios = noise / np.median(noise)
        self.is_mixed = is_mixed(noise)
        self.scales = ratios if self.is_mixed else np.ones(len(ratios))
        by_asset = defaultdict(list)
        for row, sensor in enumerate(sensors):
            by_asset[sensor.asset].append(row)
        self.assets = [np.array(rows) for rows in by_asset.values()]
        values -= levels[:, None]
        values /= self.scales[:, None]
        self.residuals = remove_common_movement(values, self.assets)
        self._neighbours = {int(row): rows for rows in self.assets for row in rows}
        self.courses: dict[int, FloatArray] = {}
        self.suspects: dict[int, Suspect] = {}
        for row, excess in _standing_out(self.residuals.own, is_mixed=self.is_mixed).items():
            if self.is_mixed and max(excess[:SCATTER].max(), excess[SCATTER:].max() / 2) <= 1:
                continue
            self.courses[row] = shapes.restored(self.residuals.own[row], self._basis(row))
            self.suspects[row] = suspect(self.courses[row], excess)

    def _basis(self, row: int) -> FloatArray:
        rows = self._neighbours[row]
        return self.residuals.basis(rows[rows != row] if len(self.assets) > 1 else None)

    def findings(self, loaded_assets: set[str]) -> Iterator[Finding]:
        """An asset with a load of its own may leave the others as a whole."""
        free = [
            index
            for index in self.residuals.assets
            if self.sensors[self.assets[index][0]].asset not in {"", *loaded_assets}
        ]
        moved: dict[int, FloatArray] = {}
        # Fitted gains can take up a departure that happens to run with the fleet, so it is sought without them too.
        for movements in (self.residuals.assets, self.residuals.unfitted) if len(free) >= 3 else ():
            for row, excess in _standing_out(np.array([movements[index] for index in free])).items():
                moved[free[row]] = np.maximum(excess, moved.get(free[row], 0))
        told: set[int] = set()
        for index, rows in enumerate(self.assets):
            if index in moved:
                course = shapes.restored(self.residuals.assets[index], self.residuals.basis())
                if not self._is_a_minority(rows, odd := suspect(course, moved[index])):
                    yield self._whole_asset(rows, course, odd, told)
            for row in sorted(
                self.suspects.keys() & set(rows.tolist()), key=lambda row: -self.suspects[row].strength
            ):
                if row not in told and not self._only_mirrors(row):
                    yield self._around(row, rows, told)
        yield from self._far_levels(told)

    def _follows(
        self, course: FloatArray, odd: Suspect, table: FloatArray, rows: IntArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """For each row: how much of the course it shows, that in standard deviations of the fleet's, and its r."""
        basis = self.residuals.basis()

        def prepared(values: FloatArray) -> FloatArray:
            known = ~np.isnan(values)
            values = np.where(known, values, 0)
            values = known * (
                values - values.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
            )
            values -= (values @ basis.T) @ basis
            return values[:, odd.onset : odd.end] if odd.kind in RESTLESS else values

        shape, own = prepared(course[None])[0], prepared(table[rows])
        usual = prepared(table[:: len(table) // 150 + 1]) @ shape
        products, energy = own @ shape, max(shape @ shape, 1e-300)
        r = products / np.maximum(np.linalg.norm(own, axis=1) * np.sqrt(energy), 1e-300)
        return products / energy, products / max(robust_sd(usual), 1e-300), r

    def _goes_with(self, row: int, leader: int, *, beside: bool) -> bool:
        """Is the row no suspect, or one for the same cause? Two faults on one asset can look alike by chance."""
        odd, other = self.suspects[leader], self.suspects.get(row)
        if other is None:
            return True
        if (odd.kind in RESTLESS) != (other.kind in RESTLESS):
            return False
        if "step" in (other.kind, odd.kind):
            return abs(other.onset - odd.onset) <= 3
        r = np.corrcoef(shapes.filled(self.courses[row]), shapes.filled(self.courses[leader]))[0, 1]
        together = abs(other.onset - odd.onset) <= max(
            len(self.courses[row]) / (144 if odd.kind == "detached" else 16), 2
        )
        return bool(
            odd.kind in RESTLESS
            or (r > 0.5 if beside and odd.size > 0 else r > 0.8 if beside else together and r > 0.97)
        )

    def _only_mirrors(self, row: int) -> bool:
        """Has it stayed with the fleet, while odd neighbours pulled its asset's middle away from it?"""
        odd, rows = self.suspects[row], self._neighbours[row]
        stronger = [
            other
            for other in rows.tolist()
            if other in self.suspects and self.suspects[other].strength > odd.strength
        ]
        return len(stronger) >= (1 if odd.kind in RESTLESS else 2) and self._stays_with_fleet(row)

    def _stays_with_fleet(self, row: int) -> bool:
        shares = self._follows(
            self.courses[row], self.suspects[row], self.residuals.from_fleet, np.array([row])
        )[0]
        return bool(shares[0] < 0.4)

    def _is_a_minority(self, rows: IntArray, odd: Suspect) -> bool:
        """Have a few of its sensors moved far more than the asset has? Then they have only pulled it along."""
        others = [self.suspects[row] for row in rows.tolist() if row in self.suspects]
        greater = [
            o
            for o in others
            if o.kind != "step" and (abs(o.size) > 3 * abs(odd.size) or o.strength > 3 * odd.strength)
        ]
        return len(greater) > (odd.kind != "noisy")

    def _whole_asset(self, rows: IntArray, course: FloatArray, odd: Suspect, told: set[int]) -> Finding:
        shares, _, r = self._follows(course, odd, self.residuals.from_fleet, rows)
        _, _, own_r = self._follows(course, odd, self.residuals.own, rows)
        slow = [
            row
            for row, other in self.suspects.items()
            if other.kind in ("drift", "excursion", "oscillation", odd.kind)
        ]
        taken = [
            i for i, row in enumerate(rows) if row not in self.suspects or row in slow or abs(own_r[i]) > 0.6
        ]
        told.update(rows[taken].tolist())
        members = sorted((i for i in taken if shares[i] > 0.3 and r[i] > 0.3), key=lambda i: -shares[i]) or [
            int(shares.argmax())
        ]
        finding = self._process(
            rows[members].tolist(), replace(odd, size=odd.size * shares[members[0]]), len(rows)
        )
        return finding if odd.strength >= SURE_OF_AN_ASSET else replace(finding, verdict=Verdict.UNCLEAR)

    def _around(self, leader: int, rows: IntArray, told: set[int]) -> Finding:
        """The leader's finding, with the neighbours that went with it."""
        odd, sensor = self.suspects[leader], self.sensors[leader]
        course = self.courses[leader]
        course = course if odd.kind in RESTLESS else despiked(course[None])[0]
        # A restless sensor shakes its asset's middle, which the others must not be judged against.
        shares, z, r = self._follows(
            course, odd, self.residuals.from_fleet if odd.kind == "noisy" else self.residuals.own, rows
        )
        # Noise is a sensor's own, so what shares it must do so clearly. So must sensors not known to be near.
        least_r = (
            0.9
            if not sensor.asset or odd.kind == "noisy"
            else 0.75
            if odd.kind in ("oscillation", "step")
            else 0.5
        )
        is_slow = bool(sensor.asset) and odd.kind not in (*RESTLESS, "step")
        is_suspect, untold = np.isin(rows, list(self.suspects)), ~np.isin(rows, list(told))

        def alike(which: BoolArray, *, beside: bool) -> BoolArray:
            return np.array(
                [
                    own and self._goes_with(row, leader, beside=beside)
                    for row, own in zip(rows, which & untold, strict=True)
                ]
            )

        clear = (
            (z > JOINS)
            & (r > least_r)
            & (shares > (0.25 if odd.kind in RESTLESS else 0.05))
            & (is_suspect | bool(sensor.asset))
        )
        joined = (rows == leader) | alike(clear, beside=False)
        if odd.kind == "oscillation" and sensor.asset:  # neighbours can swing out of phase
            beats = [self.suspects.get(row) for row in rows]
            joined |= untold & np.array(
                [bool(o and o.kind == odd.kind and 0.8 < o.length / odd.length < 1.25) for o in beats]
            )
        while True:
            beside = (np.roll(joined, 1) | np.roll(joined, -1)) & ~joined & (shares > 0.1) & is_slow
            if not (
                more := alike(beside & (((z > JOINS_BESIDE) & (r > 0.4)) | is_suspect), beside=True)
            ).any():
                break
            joined |= more
        members = rows[joined][np.argsort(-shares[joined])].tolist()
        told.update(members)
        if len(rows) < 12 or len(members) > 1:
            told.update(self._echoes(rows, odd, r, shares))
        if len(members) > 1:
            return self._process(members, odd, len(rows))
        has_neighbours = bool(sensor.asset) and len(rows) > 2
        is_young = odd.length < len(course) / 5  # a hot spot can take hours to reach its neighbours
        might_be_real = odd.size > 0 and (
            odd.kind == "detached" or is_young or not has_neighbours or (beside & (z > MAY_JOIN)).any()
        )
        is_clear = odd.kind in ("step", "noisy") or (odd.kind in ("detached", "drift") and not might_be_real)
        others = (
            f"the other {len(rows) - 1} on {sensor.asset}"
            if has_neighbours
            else f"its {len(self.sensors) - 1:,} peers"
        )
        reason = f"{self.frame.describe(odd, self.scales[leader], sensor.unit)} while {others} did not."
        return self._finding(
            [leader], Verdict.INSTRUMENT if is_clear else Verdict.UNCLEAR, odd.kind, odd, reason
        )

    def _echoes(self, rows: IntArray, odd: Suspect, r: FloatArray, shares: FloatArray) -> list[int]:
        """Odd sensors pull their asset's middle along, and against that the healthy ones seem to move a little."""
        return [
            row
            for row, own_r, share in zip(rows.tolist(), r, shares, strict=True)
            if (other := self.suspects.get(row))
            and (other.kind != "step" or odd.kind == "step")
            and abs(other.size) < 0.3 * abs(odd.size)
            and (other.strength < 2.5 or self._stays_with_fleet(row))
            and (own_r < -0.5 or other.kind in ("excursion", "oscillation") or (own_r > 0.7 and share < 0.3))
        ]

    def _process(self, members: list[int], odd: Suspect, neighbours: int) -> Finding:
        first = self.sensors[members[0]]
        kinds = ("hot spot", "cooling") if is_temperature(first.unit) or not first.unit else ("rise", "fall")
        kind = "oscillation" if odd.kind in RESTLESS else kinds[int(odd.size < 0)]
        who = (
            f"{len(members)} of the {neighbours} on {first.asset}"
            if first.asset
            else listing([self.sensors[row].name for row in members])
        )
        what = self.frame.describe(odd, self.scales[members[0]], first.unit).rstrip(",")
        reason = f"{who} left the fleet together. {first.name} {what[0].lower()}{what[1:]}."
        return self._finding(
            members,
            Verdict.PROCESS if first.asset or odd.kind != "step" else Verdict.UNCLEAR,
            kind,
            odd,
            reason,
        )

    def _finding(self, rows: list[int], verdict: Verdict, kind: str, odd: Suspect, reason: str) -> Finding:
        until = None if odd.end is None else self.frame.time(odd.end)
        return Finding(
            tuple(self.sensors[row].name for row in rows),
            verdict,
            kind,
            self.frame.time(odd.onset),
            until,
            odd.strength,
            reason,
        )

    def _far_levels(self, told: set[int]) -> Iterator[Finding]:
        """What left its peers before the period began shows only in its level."""
        middle = np.median(self.levels)
        apart = self.levels - middle
        spread = max(robust_sd(apart), np.quantile(np.abs(apart), 0.9, method="lower") / 1.64)
        if self.is_mixed or len(apart) < 12 or not spread:
            return
        far = np.abs(apart) > FAR_LEVEL * spread
        for rows in self.assets:
            left = [row for row in rows[far[rows]].tolist() if row not in told]
            for own in filter(None, [left] if self.sensors[rows[0]].asset else [[row] for row in left]):
                unit = self.sensors[own[0]].unit
                level, usual = (show_value(value, unit) for value in (self.levels[own[0]], middle))
                reason = f"Stays near {level}, and its peers near {usual}."
                odd = Suspect("offset", abs(apart[own[0]]) / (FAR_LEVEL * spread), 0, None, 0)
                yield self._finding(own, Verdict.UNCLEAR, odd.kind, odd, reason)


def _standing_out(residuals: FloatArray, *, is_mixed: bool = False) -> dict[int, FloatArray]:
    """The rows that do, each with its measures over their thresholds."""
    usual = usual_scatter(residuals)
    sizes = measure(residuals, usual)
    # A sensor that always was somewhat livelier than its peers is allowed to move more.
    allowance = np.fmax(usual / (1.5 * np.nanmedian(usual)), 1) if np.isfinite(usual).any() else usual
    # Where peers differ much in how they move, a departure shows better beside the sensor's own first quarter.
    start = np.ma.masked_invalid(residuals[:, : residuals.shape[1] // 4])
    breaks = sizes[:, [DEPARTURE]] / np.fmax(start.std(axis=1).filled(np.inf), usual)[:, None]
    sizes[:, :SCATTER] /= allowance[:, None]
    excess = np.nan_to_num(sizes / thresholds(sizes))
    is_large = is_mixed | (sizes[:, DEPARTURE] > 2 * np.ma.median(np.ma.masked_invalid(sizes[:, DEPARTURE])))
    excess[:, DEPARTURE] = np.fmax(excess[:, DEPARTURE], is_large * (breaks / thresholds(breaks, 4.0))[:, 0])
    return {int(row): excess[row] for row in np.flatnonzero(excess.max(axis=1) > 1)}
