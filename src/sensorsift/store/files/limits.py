"""Sizes past which a file is refused. All lie far above real use."""

from sensorsift.errors import BadInput

FILE_BYTES = 20 * 10**9
WORKBOOK_BYTES = 10**9
SHEET_CELLS = 50_000_000
UPLOAD_BYTES = 5 * 10**9
COLUMNS = 50_000
SENSORS = 1_000_000
SAMPLE_BYTES = 50 * 10**6


def unpacked_bytes(packed: int) -> int:
    """Readings shrink 5 to 30 times under gzip. Far more than that is no export."""
    return max(200 * packed, 100 * 10**6)


def check(name: str, what: str, count: int, limit: int) -> None:
    if count > limit:
        raise BadInput(f"{name} passes the limit of {limit:,} {what}. Split it into smaller files.")
