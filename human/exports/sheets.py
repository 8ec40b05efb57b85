"""A folder of CSV tables, in which text stays text."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

Row = tuple[str, Sequence[object]]
"""A table's name, and a row for it."""


@contextmanager
def sheet(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Sequence[object]], object]]:
    """Gives the function that adds a row."""
    # Without the byte order mark, Excel reads UTF-8 in the computer's own code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        (writer := csv.writer(file)).writerow(columns)
        yield lambda cells: writer.writerow(map(inert, cells))


def write_sheets(out: Path, columns: dict[str, str], rows: Iterable[Row]) -> None:
    """`columns` gives each table's, with spaces between them."""
    out.mkdir()
    with ExitStack() as files:
        adders = {
            table: files.enter_context(sheet(out / f"{table}.csv", names.split()))
            for table, names in columns.items()
        }
        for table, cells in rows:
            adders[table](cells)


def inert(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky and not re.fullmatch(r"[+-]\d+(\.\d+)?", str(cell)) else cell
