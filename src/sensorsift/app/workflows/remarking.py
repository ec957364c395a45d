"""Notes, actions, questions and acknowledgements of a shift."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput
from sensorsift.plant.decisions import checked_note
from sensorsift.plant.handovers import Remark, Said, Signed
from sensorsift.plant.time import Period, show_date, show_time
from sensorsift.store import handovers
from sensorsift.store.database import now


@dataclass(frozen=True)
class Shift:
    period: Period
    signed: Signed | None
    remarks: list[Remark]
    """Its own, after the actions that it took over."""

    def standing(self, kind: Said) -> list[Remark]:
        """Neither closed, answered nor edited since. Two edits of one note both stand."""
        settled = {remark.refers_to for remark in self.remarks}
        return [remark for remark in self.remarks if remark.kind is kind and remark.id not in settled]

    def find(self, remark_id: int | None) -> Remark | None:
        return next((remark for remark in self.remarks if remark.id == remark_id), None)

    @property
    def later(self) -> list[Remark]:
        """What came after signing. A note that raced the signature is here too, as an addendum."""
        frozen = self.signed.remark_ids if self.signed else [remark.id for remark in self.remarks]
        return [
            remark for remark in self.remarks if remark.id not in frozen and remark.shift >= self.period.start
        ]

    def describe(self, remark: Remark, zone: ZoneInfo) -> str:
        by, other = f"{remark.who}, {show_time(remark.at, zone)}", self.find(remark.refers_to)
        match remark.kind:
            case Said.ACTION:
                carried = f", carried since {show_date(remark.shift, zone)}" * (
                    remark.shift < self.period.start
                )
                return f"Action for {remark.subject}: {remark.text} ({by}{carried})"
            case Said.CLOSING:
                return f"Closed: {other.text if other else ''} ({by})"
            case Said.QUESTION:
                return f"Question{' on ' + remark.subject if remark.subject else ''}: {remark.text} ({by})"
            case Said.ANSWER:
                return f"Answer to “{other.text if other else ''}”: {remark.text} ({by})"
            case Said.ACKNOWLEDGEMENT:
                return f"Acknowledged by {by}"
        return f"{'Addendum: ' * (remark in self.later)}{remark.text} ({by})"


def shift_at(snapshot: Snapshot, moment: int) -> Shift:
    """A signed shift keeps its times, whatever the pattern has become."""
    db, signed = snapshot.db, handovers.signed_at(snapshot.db, moment)
    period = Period(signed.start, signed.end) if signed else snapshot.shifts.at(moment)
    if not signed and (before := handovers.signed_at(db, period.start)):
        period = Period(before.end, period.end)
    return Shift(period, signed, handovers.actions_open_at(db, period) + handovers.remarks_of(db, period))


def say(
    snapshot: Snapshot,
    moment: int,
    kind: Said,
    who: str,
    text: str = "",
    subject: str = "",
    refers_to: int | None = None,
) -> None:
    shift, text, subject = shift_at(snapshot, moment), checked_note(text), checked_note(subject)
    other = shift.find(refers_to)
    may_refer = {
        Said.CLOSING: (Said.ACTION, Said.NOTE),
        Said.ANSWER: (Said.QUESTION,),
        Said.NOTE: (Said.NOTE, None),
    }
    if (other and other.kind) not in may_refer.get(kind, (None,)):
        raise BadInput("What this refers to is not in this shift. Load the page again.")
    if not text and kind not in (Said.CLOSING, Said.ACKNOWLEDGEMENT):
        raise BadInput(f"Write the {kind} first.")
    if kind is Said.ACTION and not subject:
        raise BadInput("An action needs an owner.")
    if kind is Said.ACKNOWLEDGEMENT and not shift.signed:
        raise BadInput("A handover is acknowledged after it is signed.")
    if kind is Said.CLOSING and other and other.kind is Said.NOTE and shift.signed:
        raise BadInput("A signed report does not change. Correct it with an addendum.")
    handovers.add_remark(
        snapshot.db,
        Remark(0, shift.period.start, kind, text, subject, other.id if other else None, who, now()),
    )


def search(snapshot: Snapshot, text: str) -> list[tuple[Period, str, bool]]:
    """Signed handovers that hold every word. A sensor is also found under its former names."""
    text = checked_note(text)
    terms = [text] if text in snapshot.known_as else text.split()[:10]
    spellings = [
        (own.name, *own.aliases) if (own := snapshot.known_as.get(term)) else (term,) for term in terms
    ]
    return handovers.search(snapshot.db, spellings, 50)


def unacknowledged(snapshot: Snapshot) -> list[tuple[Period, str, bool]]:
    return handovers.search(snapshot.db, [], 3, unacknowledged=True)
