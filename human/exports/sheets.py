"""A folder of CSV tables, in which text stays text."""

import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

Row = tuple[str, Sequence[object]]
"""A table's name, and a row for it."""


def write_sheets(out: Path, columns: dict[str, str], rows: Iterable[Row]) -> None:
    """`columns` gives each table's, with spaces between them."""
    out.mkdir()
    with ExitStack() as files:
        writers = {}
        for table, names in columns.items():
            # Without the byte order mark, Excel reads UTF-8 in the computer's own code page.
            file = (out / f"{table}.csv").open("w", encoding="utf-8-sig", newline="")
            writers[table] = csv.writer(files.enter_context(file))
            writers[table].writerow(names.split())
        for table, cells in rows:
            writers[table].writerow(map(inert, cells))


def inert(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky and not re.fullmatch(r"[+-]\d+(\.\d+)?", str(cell)) else cell
