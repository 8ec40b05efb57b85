"""Finding sessions in the data folder, and reading them."""

from datetime import datetime
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from rirl.agents.specs.errors import InputError, RirlError, StorageError
from rirl.agents.specs.files import data_folder
from rirl.agents.specs.tapes import FRAME_RATE
from rirl.human import events
from rirl.human.lesson import Lesson, Phase
from rirl.human.log import SUFFIX, SessionLog, damaged, read_log
from rirl.human.takes import Takes
from rirl.human.viewing import Viewing

Session = Lesson | Takes | Viewing
KINDS = {Lesson: "teaching", Takes: "recording", Viewing: "watching"}
S = TypeVar("S", bound=Session)


class Listing(Struct, frozen=True):
    """A session in one line."""

    session: str
    path: str
    kind: str
    """`teaching`, `simulated`, `recording`, `watching` or `damaged`."""
    world: str = ""
    started: str = ""
    summary: str = ""
    unfinished: bool = False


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
    if len(matches) > 1:
        raise InputError(f"{name!r} fits {len(matches)} sessions; give more of the name")
    if not matches:
        raise InputError(f"there is no session {name!r}; `rirl sessions` lists them")
    return matches[0]


def read_session(path: Path) -> Session:
    logged = (entry.event for entry in read_log(path))
    try:
        match next(logged):
            case events.Teach() as teach:
                return Lesson.replay(teach, logged)
            case events.Record() as record:
                return Takes.replay(record, logged)
            case events.Watch() as watch:
                return Viewing.replay(watch, logged)
            case _:
                raise damaged(path, "its opening event is missing")
    except InputError as error:
        raise damaged(path, error) from error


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


def describe(path: Path) -> Listing:
    try:
        session, opened = read_session(path), next(read_log(path)).time
    except StorageError as error:
        return Listing(path.stem, str(path), "damaged", summary=str(error))
    started = datetime.fromtimestamp(opened).astimezone().isoformat(timespec="seconds")
    if isinstance(session, Takes):
        tapes = session.tapes
        minutes = sum(tape.play.end for tape in tapes) / FRAME_RATE / 60
        summary = f"{counted(len(tapes), 'game')}, {round(minutes, 2):g} min"
        kind, world, unfinished = "recording", session.setup.cartridge.game, bool(session.open)
    elif isinstance(session, Viewing):
        names = " and ".join(dict.fromkeys(seat.name for seat in session.setup.seats))
        flags, takeovers = len(session.flags), len(session.corrections)
        summary = f"{names}, {counted(flags, 'flag')}, {counted(takeovers, 'takeover')}"
        kind = "watching"
        world, unfinished = session.setup.cartridge.game, False
    else:
        done = f"{len(session.rounds)} of {counted(session.tasks, 'task')}"
        summary = f"{done}, {counted(session.corrections, 'correction')}"
        if session.setup.world.key == "grid" and session.setup.world.maps:
            summary += f", on {session.setup.world.title}"
        kind = "teaching" if session.setup.teacher == "person" else "simulated"
        world, unfinished = session.setup.world.key, session.phase is not Phase.FINISHED
    return Listing(path.stem, str(path), kind, world, started, summary, unfinished)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
