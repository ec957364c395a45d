"""What a step did, in counts."""

from dataclasses import dataclass

import numpy as np

from sensorsift.analytics.preparation.results import OUTLIER, UNJUDGED
from sensorsift.analytics.preparation.running import Prepared


@dataclass(frozen=True)
class Changes:
    counts: dict[str, int]
    """Such as `filled` or `rows_dropped`. None is zero."""
    changed: int
    """The values that it removed, filled, altered or flagged."""
    column: str
    """The one that shows best what happened."""

    def __str__(self) -> str:
        return ", ".join(f"{n:,} {what.replace('_', ' ')}" for what, n in self.counts.items()) or "no change"


def count_changes(earlier: Prepared, later: Prepared) -> Changes:
    before, after = earlier.real, later.real
    places = {name: place for place, name in enumerate(before.names)}
    new = [name for name in after.names if name not in places]
    after = after.columns([name in places for name in after.names])
    lost = len(before.names) - len(after.names)
    before = before.columns([places[name] for name in after.names])
    cells, counts = {}, {}
    if before.step == after.step:
        had, has = ~np.isnan(before.values), ~np.isnan(after.values)
        fresh = after.marks & ~before.marks
        cells = {
            "removed": had & ~has,
            "filled": ~had & has,
            "altered": had & has & (before.values != after.values),
            "flagged": has & (fresh & OUTLIER > 0),
        }
        counts["rows_flagged"] = cells["flagged"].any(axis=1).sum()
        counts["rows_not_judged"] = ((fresh & UNJUDGED).any(axis=1) & after.kept).sum()
    by_column = {what: mask.sum(axis=0) for what, mask in cells.items()}
    rows = int(after.kept.sum()) - int(before.kept.sum())
    counts = (
        {f"values_{what}": own.sum() for what, own in by_column.items()}
        | counts
        | {
            "rows_added" if rows > 0 else "rows_dropped": abs(rows),
            "columns_added": len(new),
            "columns_dropped": lost,
            "synthetic_rows": sum(copy.kept.sum() for copy in later.copies[len(earlier.copies) :]),
        }
    )
    totals = sum(by_column.values(), np.zeros(len(after.names), int))
    column = new[0] if new else after.names[int(totals.argmax())]
    return Changes({what: int(count) for what, count in counts.items() if count}, int(totals.sum()), column)
