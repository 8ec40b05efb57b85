"""Finding sessions in the data folder, and reading them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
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
from rirl.human.participation import Participation, owner_of
from rirl.human.takes import Takes
from rirl.human.viewing import Viewing

Session = Lesson | Takes | Viewing | Participation
S = TypeVar("S", bound=Session)
KINDS = {Lesson: "teaching", Takes: "recording", Viewing: "watching", Participation: "participant"}


class Listing(Struct):
    """A session in one line."""

    session: str
    path: str
    kind: str
    """`teaching`, `simulated`, `recording`, `watching`, `participant` or `damaged`."""
    world: str = ""
    started: str = ""
    summary: str = ""
    unfinished: bool = False
    simulated: bool = False
    late_frames: int = 0
    study: str = ""
    participant: str = ""
    step: int | None = None
    """Of the study, from 1, if the session is one of a participant's blocks."""
    condition: str = ""
    practice: bool = False
    block: str = ""
    """The study file's block, by its number and title."""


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
    logged = (entry.event for entry in read_log(path))
    first, state = 1, opened(path, opening := next(logged))
    try:
        for event in logged:
            if isinstance(event, events.Late | events.Closed | events.Resumed):
                if late is not None and isinstance(event, events.Late):
                    late.append(event.frames)
                continue
            if (
                split
                and isinstance(state, Takes | Viewing)
                and (games := state.games_before(event))
            ):
                yield first, state
                first, state = first + games, opened(path, opening)
            if isinstance(state, Lesson):
                state.check(event)
            state.apply(event)
    except InputError as error:
        raise damaged(path, error) from error
    yield first, state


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


def describe(path: Path) -> Listing:
    listing, late, totals = Listing(path.stem, str(path), "damaged"), list[int](), Counter[str]()
    try:
        for _, part in finished_parts(path, late=late):
            summarise(listing, part, totals)
        began = datetime.fromtimestamp(next(read_log(path)).time).astimezone()
    except StorageError as error:
        return Listing(path.stem, str(path), "damaged", summary=str(error))
    listing.started, listing.late_frames = began.isoformat(timespec="seconds"), sum(late)
    if owner := owner_of(path):
        with suppress(StorageError):  # the participant's own line names that
            place_in_study(listing, next(read_log(owner[0])).event, owner[1])
    return listing


def place_in_study(listing: Listing, setup: events.Event, step: int) -> None:
    if isinstance(setup, events.Enrolled) and 0 <= step < len(setup.steps):
        listing.study, listing.participant, listing.step = setup.study, setup.participant, step + 1
        listing.condition, listing.practice = (
            setup.steps[step].condition,
            setup.steps[step].practice,
        )
        listing.simulated, listing.block = setup.simulated, setup.steps[step].label


def summarise(listing: Listing, part: Session, totals: Counter[str]) -> None:
    """Bring `listing` up to date with one more part. `totals` counts over the parts."""
    listing.kind = KINDS[type(part)]
    match part:
        case Takes():
            totals.update(games=len(part.lengths), frames=sum(part.lengths))
            minutes = round(totals["frames"] / FRAME_RATE / 60, 2)
            listing.summary = f"{counted(totals['games'], 'game')}, {minutes:g} min"
            listing.world, listing.unfinished = part.setup.cartridge.game, bool(part.open)
        case Viewing():
            totals.update(flag=len(part.flags), takeover=len(part.corrections))
            names = " and ".join(dict.fromkeys(seat.name for seat in part.setup.seats))
            listing.summary = ", ".join([names, *(counted(n, noun) for noun, n in totals.items())])
            listing.world = part.setup.cartridge.game
        case Participation(setup=setup):
            listing.summary = f"{part.step} of {counted(len(setup.steps), 'step')} of {setup.study}"
            listing.study, listing.participant = setup.study, setup.participant
            listing.simulated, listing.unfinished = setup.simulated, not part.finished
            listing.condition = setup.steps[0].condition * (setup.design["compare"] == "between")
        case Lesson():
            done, world = f"{len(part.rounds)} of {counted(part.tasks, 'task')}", part.setup.world
            place = f", on {world.title}" if world.key == "grid" and world.maps else ""
            listing.summary = f"{done}, {counted(part.corrections, 'correction')}{place}"
            listing.simulated = part.setup.teacher == "simulated"
            listing.kind = "simulated" if listing.simulated else listing.kind
            listing.world, listing.unfinished = world.key, part.phase is not Phase.FINISHED


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
