"""The session log: one SQLite file. Events are appended, and only text is ever taken back."""

import secrets
import sqlite3
import time
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote

import msgspec
from filelock import FileLock, Timeout

from rirl.agents.specs.errors import InputError, StorageError
from rirl.agents.system.files import data_folder, storing, whole
from rirl.human.events import SESSION_FORMAT, Answered, Event, Noted
from rirl.human.store.decoding import decode_event
from rirl.human.store.superseded import revisions

SUFFIX = ".sqlite"
APPLICATION_ID = int.from_bytes(b"rirl")
SCHEMA = f"""
    BEGIN;
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {SESSION_FORMAT};
    CREATE TABLE events (number INTEGER PRIMARY KEY, time REAL NOT NULL, body TEXT NOT NULL);
    COMMIT;
"""
INSERT = "INSERT INTO events (time, body) VALUES (?, ?)"
TEXT_ROWS = """
    SELECT * FROM events
    WHERE instr(body, '"noted"') OR instr(body, '"answered"') OR instr(body, '"begun"')
    ORDER BY number
"""
LOCK_SECONDS = 5.0
"""How long a reader waits for another program to let go of a file."""
LAST_TIME = 2.5e11
"""Nearly the year 10000, where calendars end."""
NONSENSE = (
    ArithmeticError, AttributeError, LookupError, OSError, RecursionError, TypeError, ValueError,
)  # fmt: skip


class LockedError(StorageError):
    """Another program holds a session's file, which may be quite sound."""


@dataclass(frozen=True)
class Entry:
    number: int
    time: float
    """Seconds since 1970."""
    event: Event


class SessionLog:
    """The one writer of a session. It commits on a thread, so a slow disk drops no frame."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.failure: StorageError | None = None
        """Why the events given to `append_soon` are not yet on disk."""
        self._lock = claim(path)
        self._pending: list[tuple[float, Event]] = []
        self._thread = ThreadPoolExecutor(1)
        with writing(path):
            self._database = sqlite3.connect(path, check_same_thread=False)

    @classmethod
    def create(cls, path: Path, *events: Event) -> Self:
        """A new session, which appears with `events` in it or not at all."""
        with whole(path) as draft:
            write_database(draft, ((time.time(), event) for event in events))
        return cls(path)

    def append(self, event: Event) -> None:
        """Return once `event` is on disk. If that fails, raise, and never write it."""
        self._thread.submit(self._commit, [(time.time(), event)]).result()

    def append_soon(self, event: Event) -> None:
        """Return at once. If the write fails, set `failure` and try again with the next one."""
        self._pending.append((time.time(), event))
        self._thread.submit(self._try_commit)

    def flush(self) -> None:
        self._thread.submit(self._commit, []).result()

    def scrub(self) -> None:
        """Rid a log of an earlier release of the text that was taken back."""
        with writing(self.path):
            self._thread.submit(scrub, self._database).result()

    def close(self) -> None:
        """If some events still cannot be written, raise and stay open."""
        self.flush()
        self._thread.shutdown()
        self._database.close()
        self._lock.release()

    def _try_commit(self) -> None:
        try:
            self._commit([])
        except StorageError as error:
            self.failure = error

    def _commit(self, timed: list[tuple[float, Event]]) -> None:
        """Write all that waits in one transaction: a commit costs far more than a row."""
        waiting = self._pending[:]
        if batch := waiting + timed:
            with writing(self.path), self._database:
                insert(self._database, batch)
                if any(isinstance(event, Noted | Answered) for _, event in batch):
                    blank_superseded(self._database)
        del self._pending[: len(waiting)]
        self.failure = None


def new_path(name: str) -> Path:
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{name}-{secrets.token_hex(3)}"
    return data_folder("sessions") / f"{stem}{SUFFIX}"


def write_database(path: Path, timed: Iterable[tuple[float, Event]]) -> None:
    with writing(path), closing(sqlite3.connect(path)) as database:
        database.executescript(SCHEMA)
        with database:
            insert(database, timed)
        scrub(database)


def insert(database: sqlite3.Connection, timed: Iterable[tuple[float, Event]]) -> None:
    database.execute("PRAGMA secure_delete = ON")  # a page that splits must keep no copy of a note
    database.executemany(INSERT, ((moment, encoded(event)) for moment, event in timed))


def encoded(event: Event) -> str:
    return msgspec.json.encode(event).decode()


def revisions_in(database: sqlite3.Connection) -> dict[int, Event]:
    rows = database.execute(TEXT_ROWS).fetchall()
    return revisions((number, moment, decode_event(body)) for number, moment, body in rows)


def blank_superseded(database: sqlite3.Connection) -> bool:
    """Spaces keep each row's size, so that SQLite writes over the very bytes. True if any did."""
    revised = revisions_in(database)
    for number, event in revised.items():
        (old,) = database.execute("SELECT body FROM events WHERE number = ?", (number,)).fetchone()
        body = msgspec.json.encode(event).ljust(len(old.encode())).decode()
        database.execute("UPDATE events SET body = ? WHERE number = ?", (body, number))
    return bool(revised)


def scrub(database: sqlite3.Connection) -> None:
    with database:
        changed = blank_superseded(database)
    if changed:
        database.execute("VACUUM")


def lock_path(path: Path) -> Path:
    return data_folder("locks") / f"{path.stem}.lock"


def claim(path: Path) -> FileLock:
    lock = FileLock(lock_path(path), blocking=False, thread_local=False)
    with storing(lock_path(path)):
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"session {path.stem} is open in another window") from None
    return lock


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        cure = "; free some space, and try again" if "full" in str(error) else ""
        raise StorageError(f"cannot write {path}: {error}{cure}") from error


def is_sqlite(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(6) == b"SQLite"
    return False


def damaged(path: Path, cause: object) -> StorageError:
    return StorageError(f"{path} is damaged or is no rirl session: {cause}")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Around reading a session and making sense of it: a file may hold anything at all."""
    try:
        yield
    except InputError:
        raise
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            cure = "close it there, and try again"
            raise LockedError(f"{path} is locked by another program; {cure}") from error
        raise damaged(path, error) from error
    except NONSENSE as error:
        raise damaged(path, error) from error


def read_log(
    path: Path, after: int = 0, *, wait: float | None = None
) -> Generator[Entry, None, None]:
    """Stream a session's events, in short reads so that its writer is never held up.

    Text that was taken back comes blank, even if the file still holds it.
    """
    # Not read-only: after a crash, SQLite has to roll back the unfinished write.
    uri = f"file:{quote(bytes(path), safe='')}?mode=rw"  # `as_uri` fails on network drives
    with blaming(path):
        if not path.is_file():
            raise damaged(path, "it is not a file" if path.exists() else "the file is not there")
        with closing(sqlite3.connect(uri, wait or LOCK_SECONDS, uri=True)) as database:
            check_format(path, database)
            revised: dict[int, Event] | None = None
            for entry in entries_in(path, database, after):
                if isinstance(entry.event, Noted | Answered):
                    revised = revisions_in(database) if revised is None else revised
                    entry = Entry(entry.number, entry.time, revised.get(entry.number, entry.event))
                yield entry


def entries_in(path: Path, database: sqlite3.Connection, after: int) -> Iterator[Entry]:
    count, query = after, "SELECT * FROM events WHERE number > ? ORDER BY number LIMIT 500"
    while rows := database.execute(query, (count,)).fetchall():
        for number, moment, body in rows:
            count += 1
            if number != count:
                raise damaged(path, f"event {count} is missing")
            if not 0 <= float(moment) < LAST_TIME:
                raise damaged(path, f"event {count} has an impossible time")
            yield Entry(number, float(moment), decode_event(body))
    if not count:
        raise damaged(path, "it holds no events")


def check_format(path: Path, database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise damaged(path, "it lacks rirl's mark")
    found = database.execute("PRAGMA user_version").fetchone()[0]
    if found != SESSION_FORMAT:
        raise StorageError(f"{path} has session format {found}; it needs a newer rirl")
