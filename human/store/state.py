"""A session's state is a function of its events. This reads a log into one."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import ClassVar, TypeVar

from rirl.agents.specs.errors import InputError, RirlError, StorageError
from rirl.agents.specs.tapes import MAX_FRAMES
from rirl.human import events
from rirl.human.store.log import SessionLog, blaming, damaged, read_log

GLANCE_SECONDS = 0.5
"""How long a list waits for a locked file."""
OPENINGS = events.Teach, events.Record, events.Watch, events.Enrolled


class SessionState:
    """Each activity has one. It is made from the event that opens its session."""

    opening: ClassVar[type[events.Event]]
    kind: ClassVar[str]
    """As lists of sessions name it."""

    def __init__(self, setup: events.Event, /) -> None:
        raise NotImplementedError

    def check(self, event: events.Event) -> None:
        """Refuse an event that cannot come next, unless `apply` does."""

    def apply(self, event: events.Event) -> None:
        raise NotImplementedError

    def games_before(self, event: events.Event) -> int:
        """How many games are finished, if `event` begins another."""
        return 0


S = TypeVar("S", bound=SessionState)


def opening_event(path: Path, wait: float | None = None) -> events.Event:
    return next(read_log(path, wait=wait)).event


def opened(path: Path, first: events.Event, kinds: Sequence[type[S]]) -> S:
    for kind in kinds:
        if isinstance(first, kind.opening):
            try:
                return kind(first)
            except InputError as error:
                raise damaged(path, error) from error
    if isinstance(first, OPENINGS):
        raise InputError(f"{path.stem} is no {kinds[0].kind} session")
    raise damaged(path, "its opening event is missing")


def states_in(
    path: Path, kinds: Sequence[type[S]], *, split: bool = True, late: list[int] | None = None
) -> Iterator[tuple[int, S]]:
    """The state of a session of one of these `kinds`, with the number of the first game in it.

    Recordings and watches come game by game, so that a long one needs no more memory than a short.
    `late` gains the log's counts of late frames.
    """
    # Windows cannot remove a file that is still open.
    with closing(read_log(path)) as entries, blaming(path):
        first, state = 1, opened(path, opening := next(entries).event, kinds)
        for event in (entry.event for entry in entries):
            if late is not None and isinstance(event, events.Late):
                late.append(event.frames)
            if isinstance(event, events.Aside):
                continue
            if split and (games := state.games_before(event)):
                yield first, state
                first, state = first + games, opened(path, opening, kinds)
            advance(state, event, path)
    yield first, state


def advance(state: SessionState, event: events.Event, path: Path) -> None:
    try:
        for stretch in (getattr(event, "stretch", None), getattr(event, "opening", None)):
            if stretch and stretch.end > MAX_FRAMES:
                raise InputError("it holds a game of over twelve hours")
        state.check(event)
        state.apply(event)
    except InputError as error:
        raise damaged(path, error) from error


def read_state(path: Path, kind: type[S]) -> S:
    return next(states_in(path, [kind], split=False))[1]


def reopen(path: Path, kind: type[S]) -> tuple[SessionLog, S]:
    """Claim a session for writing, and only then read it."""
    log = SessionLog(path)
    try:
        state = read_state(path, kind)
        log.scrub()
    except RirlError:
        log.close()
        raise
    return log, state


def is_watch(path: Path) -> bool:
    """Without reading it all: they are by far the longest sessions."""
    with suppress(StorageError):
        return isinstance(opening_event(path, GLANCE_SECONDS), events.Watch)
    return False
