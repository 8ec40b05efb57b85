"""`rirl.open_sessions`."""

from typing import Any, TypeAlias

from msgspec.structs import asdict

from rirl.app.api.arguments import PathName, path_of
from rirl.app.api.results import ResultList
from rirl.human import analysis

SessionLike: TypeAlias = PathName | analysis.Session
LISTED = ("session", "kind", "world", "started", "participant", "condition", "summary")


def open_sessions(*names: SessionLike) -> ResultList[analysis.Session]:
    """Open sessions by name, part of a name, file, `last`, `study:NAME` or `pilot:NAME`.

    With no names, it opens every session, newest first. The list's `table` has a row for each.
    """
    return ResultList(analysis.open_sessions(*map(session_name, names)), session_row)


def session_name(session: SessionLike) -> str:
    if isinstance(session, analysis.Session):
        return str(session.path)
    path = path_of(session)
    return str(path) if path.is_file() else str(session)


def session_row(session: analysis.Session) -> dict[str, Any]:
    about = asdict(session.about)
    return {key: about[key] for key in LISTED}
