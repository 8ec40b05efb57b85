"""Exports are functions of the log. A new format is a file, and a line in `FORMATS`."""

from collections.abc import Callable, Sequence
from pathlib import Path

from rirl.agents.specs.errors import unknown
from rirl.agents.specs.files import whole
from rirl.human.exports.jsonl import write_jsonl
from rirl.human.exports.tables import write_tables

FORMATS: dict[str, Callable[[Sequence[Path], Path], None]] = {
    "jsonl": write_jsonl,
    "csv": write_tables,
}


def export(sessions: Sequence[Path], kind: str, out: Path) -> None:
    """Write `sessions` to `out`, which must not exist, and which appears only once complete."""
    if kind.lower() not in FORMATS:
        raise unknown("export format", kind, FORMATS)
    with whole(out) as draft:
        FORMATS[kind.lower()](list(dict.fromkeys(sessions)), draft)
