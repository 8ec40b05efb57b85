"""Every event of every session, one JSON object a line."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from rirl.human.events import SESSION_FORMAT
from rirl.human.log import read_log


def write_jsonl(sessions: Sequence[Path], out: Path) -> None:
    with out.open("wb") as file:
        for path in sessions:
            for entry in read_log(path):
                line = {
                    "session": path.stem,
                    "format": SESSION_FORMAT,
                    "number": entry.number,
                    "time": entry.time,
                    **msgspec.to_builtins(entry.event),
                }
                file.write(msgspec.json.encode(line) + b"\n")
