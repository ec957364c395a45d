"""Users' text where it could be taken for something else."""

import re
from typing import Any


def safe_cell(cell: Any) -> Any:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def plain_cell(cell: str) -> str:
    """The text that `safe_cell` was given, for a download that comes back."""
    return re.sub(r"^'(?=[=+@-])", "", cell)
