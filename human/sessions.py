"""Finding sessions in the data folder, and reading them."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from rirl.agents.specs.errors import InputError, RirlError, StorageError
from rirl.agents.specs.files import data_folder
from rirl.agents.specs.tapes import MAX_FRAMES
from rirl.human import events
from rirl.human.lesson import Lesson
from rirl.human.log import SUFFIX, SessionLog, blaming, damaged, read_log
from rirl.human.participation import Participation
from rirl.human.takes import Takes
from rirl.human.viewing import Viewing

Session = Lesson | Takes | Viewing | Participation
S = TypeVar("S", bound=Session)
KINDS = {Lesson: "teaching", Takes: "recording", Viewing: "watching", Participation: "participant"}
GLANCE_SECONDS = 0.5
"""How long a list waits for a locked file."""


def session_paths() -> list[Path]:
    """The data folder's sessions, the one written last first."""
    written = []
    for path in data_folder("sessions").glob(f"*{SUFFIX}"):
        with suppress(OSError):  # it has just gone, or is a link to nothing
            written.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(written, reverse=True)]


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


def opening_event(path: Path, wait: float | None = None) -> events.Event:
    return next(read_log(path, wait=wait)).event


def opened(path: Path, first: events.Event) -> Session:
    match first:
        case events.Teach():
            check_belief(first.prior, first, path)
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
    # Windows cannot remove a file that is still open.
    with closing(read_log(path)) as entries, blaming(path):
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
        for stretch in (getattr(event, "stretch", None), getattr(event, "opening", None)):
            if stretch and stretch.end > MAX_FRAMES:
                raise InputError("it holds a game of over twelve hours")
        if isinstance(state, Lesson):
            state.check(event)
            if isinstance(event, events.Judged | events.Undone):
                check_belief(event.belief, state.setup, path)
        state.apply(event)
    except InputError as error:
        raise damaged(path, error) from error


def check_belief(belief: events.Belief, setup: events.Teach, path: Path) -> None:
    sizes = {len(setup.world.features), len(belief.centre), len(belief.factor)}
    if len(sizes) > 1 or len(set(map(len, belief.factor))) != 1:
        raise damaged(path, "a belief does not fit its world's features")


def read_session(path: Path) -> Session:
    return next(finished_parts(path, split=False))[1]


def reopen(path: Path, kind: type[S]) -> tuple[SessionLog, S]:
    """Claim a session for writing, and only then read it."""
    log = SessionLog(path)
    try:
        if not isinstance(session := read_session(path), kind):
            raise InputError(f"{path.stem} is no {KINDS[kind]} session")
        log.scrub()
    except RirlError:
        log.close()
        raise
    return log, session


def is_watch(path: Path) -> bool:
    """Without reading it all: they are by far the longest sessions."""
    with suppress(StorageError):
        return isinstance(opening_event(path, GLANCE_SECONDS), events.Watch)
    return False
