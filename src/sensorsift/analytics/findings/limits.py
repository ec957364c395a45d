"""Bring crossed hard limits into the findings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sensorsift.analytics.findings.inspection import Breach, Inspection
from sensorsift.analytics.findings.results import Finding, Verdict
from sensorsift.analytics.findings.wording import Frame
from sensorsift.plant.units import show_value


def _words(own: Inspection, breach: Breach, frame: Frame) -> str:
    side, unit = "above" if breach.extreme > breach.limit else "below", own.sensor.unit
    limit, extreme = (show_value(value, unit, 4) for value in (breach.limit, breach.extreme))
    return f"went {side} its limit of {limit} at {frame.clock(breach.first)}, to {extreme}"


def with_limits(
    findings: Sequence[Finding], inspections: Sequence[Inspection], frame: Frame
) -> list[Finding]:
    """`range` wins over a sensor's other kinds, but a hot spot that crosses a limit is still a hot spot."""
    breaches = {own.sensor.name: (own, own.breach) for own in inspections if own.breach}
    result = []
    for finding in findings:
        is_its_cause = finding.verdict is not Verdict.FEED
        crossed = [breaches.pop(name) for name in finding.sensors if name in breaches and is_its_cause]
        if crossed:
            own, breach = crossed[0]
            who = own.sensor.name if len(finding.sensors) > 1 else "It"
            finding = replace(
                finding,
                kind=finding.kind if finding.verdict is Verdict.PROCESS else "range",
                verdict=Verdict.UNCLEAR
                if finding.kind == "drift" and breach.extreme > breach.limit
                else finding.verdict,
                until=finding.until and frame.until(max(finding.until, breach.last), 2 * own.spacing),
                reason=f"{finding.reason} {who} {_words(own, breach, frame)}.",
                past_limit=True,
            )
        result.append(finding)
    # What an outage does to the readings is the outage's doing.
    zeroed = {name for finding in findings if finding.verdict is Verdict.FEED for name in finding.sensors}
    together = defaultdict(list)
    for name, (own, breach) in breaches.items():
        if breach.extreme or name not in zeroed:
            together[own.sensor.asset or name, breach.extreme > breach.limit].append((own, breach))
    for crossed in together.values():
        crossed.sort(key=lambda pair: pair[1].first)
        own, breach = crossed[0]
        others = f" So did {len(crossed) - 1} more on {own.sensor.asset}." * (len(crossed) > 1)
        words, last = _words(own, breach, frame), max(other.last for _, other in crossed)
        reason = f"{own.sensor.name} {words}.{others}" if others else f"{words[0].upper()}{words[1:]}."
        names, verdict = (
            tuple(other.sensor.name for other, _ in crossed),
            Verdict.PROCESS if others else Verdict.UNCLEAR,
        )
        result.append(
            Finding(
                names,
                verdict,
                "range",
                breach.first,
                frame.until(last, 2 * own.spacing),
                breach.readings,
                reason,
                True,
            )
        )
    return result
