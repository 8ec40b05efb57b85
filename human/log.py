"""The session log: one append-only SQLite file."""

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
from rirl.agents.specs.files import data_folder, storing, whole
from rirl.human.events import SESSION_FORMAT, Event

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
DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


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
        self._pending: list[tuple[float, str]] = []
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
        self._thread.submit(self._commit, [row(event)]).result()

    def append_soon(self, event: Event) -> None:
        """Return at once. If the write fails, set `failure` and try again with the next one."""
        self._pending.append(row(event))
        self._thread.submit(self._try_commit)

    def flush(self) -> None:
        self._thread.submit(self._commit, []).result()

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

    def _commit(self, rows: list[tuple[float, str]]) -> None:
        """Write all that waits in one transaction: a commit costs far more than a row."""
        waiting = self._pending[:]
        if waiting or rows:
            with writing(self.path), self._database:
                self._database.executemany(INSERT, waiting + rows)
        del self._pending[: len(waiting)]
        self.failure = None


def new_path(name: str) -> Path:
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{name}-{secrets.token_hex(3)}"
    return data_folder("sessions") / f"{stem}{SUFFIX}"


def write_database(path: Path, timed: Iterable[tuple[float, Event]]) -> None:
    with writing(path), closing(sqlite3.connect(path)) as database:
        database.executescript(SCHEMA)
        with database:
            database.executemany(INSERT, (row(event, moment) for moment, event in timed))


def row(event: Event, moment: float | None = None) -> tuple[float, str]:
    return time.time() if moment is None else moment, msgspec.json.encode(event).decode()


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


def read_log(path: Path, after: int = 0) -> Generator[Entry, None, None]:
    """Stream a session's events, in short reads so that its writer is never held up."""
    try:
        # Not read-only: after a crash, SQLite has to roll back the unfinished write.
        uri = f"file:{quote(bytes(path), safe='')}?mode=rw"  # `as_uri` fails on network drives
        with closing(sqlite3.connect(uri, uri=True)) as database:
            check_format(path, database)
            count, query = after, "SELECT * FROM events WHERE number > ? ORDER BY number LIMIT 500"
            while rows := database.execute(query, (count,)).fetchall():
                for number, moment, body in rows:
                    count += 1
                    if number != count:
                        raise damaged(path, f"event {count} is missing")
                    yield Entry(number, float(moment), DECODER.decode(body))
    except (sqlite3.Error, msgspec.DecodeError, TypeError, ValueError) as error:
        raise damaged(path, error) from error
    if not count:
        raise damaged(path, "it holds no events")


def check_format(path: Path, database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise damaged(path, "it lacks rirl's mark")
    found = database.execute("PRAGMA user_version").fetchone()[0]
    if found != SESSION_FORMAT:
        raise StorageError(f"{path} has session format {found}; it needs a newer rirl")
