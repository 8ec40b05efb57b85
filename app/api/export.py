"""`rirl.export`."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rirl.agents.atari.emulator import VIEWS, View
from rirl.agents.specs.errors import InputError
from rirl.app.api.arguments import PathName, listed, one_of, path_of
from rirl.app.api.results import Displayed, Table
from rirl.app.api.sessions import SessionLike, session_name
from rirl.human import exports
from rirl.human.sessions.selection import sessions_named
from rirl.human.studies.cohorts import Designs
from rirl.human.words import counted

LOG = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class ExportResult(Displayed):
    out: Path
    format: str
    sessions: tuple[str, ...]
    warnings: tuple[str, ...]
    """Of a study's damaged sessions that were left out, and of designs that clash."""

    def __str__(self) -> str:
        return f"{counted(len(self.sessions), 'session')} as {self.format} in {self.out}"

    def _shown(self) -> Table:
        return Table.of({"session": self.sessions})


def export(
    sessions: SessionLike | Iterable[SessionLike],
    *,
    format: str,
    out: PathName,
    view: View = "rgb",
    clip: str | None = None,
) -> ExportResult:
    """Write sessions out for other tools. Warnings are logged, and kept in the result.

    Args:
        sessions: One or more of what `open_sessions` takes or returns.
        format: `jsonl`, `csv`, `npz`, `minari`, `video` or `html`.
        out: A new file, or for `csv` and `minari` a new folder.
        view: The observations of `npz` and `minari`: `rgb`, `grey` or `ram`.
        clip: For video, `N:FIRST-LAST`: those frames of game or task N.
    """
    warnings: list[str] = []

    def warn(text: str) -> None:
        LOG.warning(text)
        warnings.append(text)

    view, frames = one_of("view", view, VIEWS), None if clip is None else clip_in(clip)
    names = map(session_name, listed(sessions))
    if not (paths := sessions_named(names, lambda cause: warn(f"Left out: {cause}"))):
        raise InputError("there is no session to export")
    written = exports.export(paths, str(format), path_of(out), view, frames)
    for clash in Designs(paths).clashes():
        warn(clash)
    return ExportResult(written, format, tuple(path.stem for path in paths), tuple(warnings))


def clip_in(text: str) -> tuple[int, int, int]:
    if not (found := re.fullmatch(r"(\d+):(\d+)-(\d+)", str(text))):
        raise InputError(f"--clip should read like 1:600-1200, not {text!r}")
    return int(found[1]), int(found[2]), int(found[3])
