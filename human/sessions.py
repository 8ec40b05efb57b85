"""Finding sessions in the data folder, and reading them."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from rirl.agents.specs.errors import InputError, RirlError, StorageError
from rirl.agents.specs.files import data_folder
from rirl.human import events
from rirl.human.lesson import Lesson
from rirl.human.log import SUFFIX, SessionLog, damaged, read_log
from rirl.human.participation import Participation
from rirl.human.takes import Takes
from rirl.human.viewing import Viewing

Session = Lesson | Takes | Viewing | Participation
S = TypeVar("S", bound=Session)
KINDS = {Lesson: "teaching", Takes: "recording", Viewing: "watching", Participation: "participant"}


def session_paths() -> list[Path]:
    """The data folder's sessions, the one written last first."""
    paths = data_folder("sessions").glob(f"*{SUFFIX}")
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path.name), reverse=True)


def find_session(name: str) -> Path:
    """`name` is a file, a session's name or a part that only it has, or `last`."""
    if Path(name).is_file():
        return Path(name)
    paths = session_paths()
    matches = paths[:1] if name == "last" else [path for path in paths if name in path.stem]
    matches = [path for path in matches if path.stem == name] or matches
    if len(matches) > 1:
        raise InputError(f"{name!r} fits {len(matches)} sessions; give more of the name")
    if not matches:
        raise InputError(f"there is no session {name!r}; `rirl sessions` lists them")
    return matches[0]


def opening_event(path: Path) -> events.Event:
    return next(read_log(path)).event


def opened(path: Path, first: events.Event) -> Session:
    match first:
        case events.Teach():
            return Lesson(first)
        case events.Record():
            return Takes(first)
        case events.Watch():
            return Viewing(first)
        case events.Enrolled():
            return Participation(first)
    raise damaged(path, "its opening event is missing")


def finished_parts(
    path: Path, *, split: bool = True, late: list[int] | None = None
) -> Iterator[tuple[int, Session]]:
    """A session's state, with the number of the first game in it.

    Recordings and watches come game by game, so that a long one needs no more memory than a short.
    `late` gains the log's counts of late frames.
    """
    with closing(read_log(path)) as entries:  # Windows cannot remove a file that is still open
        first, state = 1, opened(path, opening := next(entries).event)
        for event in (entry.event for entry in entries):
            if late is not None and isinstance(event, events.Late):
                late.append(event.frames)
            if isinstance(event, events.Aside):
                continue
            games = state.games_before(event) if isinstance(state, Takes | Viewing) else 0
            if split and games:
                yield first, state
                first, state = first + games, opened(path, opening)
            advance(state, event, path)
    yield first, state


def advance(state: Session, event: events.Event, path: Path) -> None:
    try:
        if isinstance(state, Lesson):
            state.check(event)
        state.apply(event)
    except InputError as error:
        raise damaged(path, error) from error


def read_session(path: Path) -> Session:
    return next(finished_parts(path, split=False))[1]


def reopen(path: Path, kind: type[S]) -> tuple[SessionLog, S]:
    """Claim a session for writing, and only then read it."""
    log = SessionLog(path)
    try:
        if not isinstance(session := read_session(path), kind):
            raise InputError(f"{path.stem} is no {KINDS[kind]} session")
    except RirlError:
        log.close()
        raise
    return log, session


def is_watch(path: Path) -> bool:
    """Without reading it all: they are by far the longest sessions."""
    with suppress(StorageError):
        return isinstance(opening_event(path), events.Watch)
    return False
