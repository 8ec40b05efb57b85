"""Exports are functions of the log. A new format is a file, and a line in `FORMATS`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from rirl.agents.atari.emulator import View
from rirl.agents.specs.errors import needing_extra, unknown
from rirl.agents.system.files import whole

FORMATS = {
    "jsonl": ".jsonl",
    "csv": ".tables",
    "npz": ".arrays",
    "minari": ".dataset",
    "video": ".video",
    "html": ".report",
}
"""The module whose `write` makes each. It is loaded only then, as some need an extra."""


@dataclass(frozen=True)
class ExportRequest:
    sessions: Sequence[Path]
    out: Path
    """The file or folder, once it is complete."""
    view: View = "rgb"
    clip: tuple[int, int, int] | None = None
    """For video: one game or task, and its first and last frame."""

    @property
    def name(self) -> str:
        return self.out.name


def export(
    sessions: Sequence[Path],
    kind: str,
    out: Path,
    view: View = "rgb",
    clip: tuple[int, int, int] | None = None,
) -> Path:
    """Write `sessions` to `out`, which must not exist, and which appears only once complete.

    Return where they went, as a format with a `destination` may amend the name.
    """
    if (kind := kind.lower()) not in FORMATS:
        raise unknown("export format", kind, FORMATS)
    with needing_extra(kind, f"the {kind} export"):
        writer = import_module(FORMATS[kind], __name__)
    if hasattr(writer, "destination"):
        out = writer.destination(out)
    with whole(out) as draft:
        writer.write(ExportRequest(list(dict.fromkeys(sessions)), out, view, clip), draft)
    return out
